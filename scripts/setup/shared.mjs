import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const COMMAND_TIMEOUT_MS = 10 * 60_000;

/** Its message tells the user what went wrong and what to run. */
export class SetupError extends Error {}

/** The JSON file at this path in the project, or undefined. */
export function manifest(path) {
  const file = join(ROOT, path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

export function isOlder(version, than) {
  return version.localeCompare(than, "en", { numeric: true }) < 0;
}

/** Whether it succeeded. Its output goes to stderr, which keeps stdout for the demo, the tests or the benchmarks. */
export function runAloud(program, args) {
  return spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2], timeout: COMMAND_TIMEOUT_MS }).status === 0;
}

/** Returns the program's output, or throws with the last line of its complaint. */
export function runQuietly(program, args, cwd = ROOT) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, LC_ALL: "C" },
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: COMMAND_TIMEOUT_MS,
  });
  if (status === 0) return stdout;
  if (error?.code === "ENOENT") throw new SetupError(`${program} is not installed`);
  throw new SetupError(`${program} failed: ${error?.message ?? stderr.trim().split("\n").at(-1)}`);
}
