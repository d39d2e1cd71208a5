// Follows a page as its reader would: in one shell, in an empty directory, as an ordinary user.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../../src/local/process-record.ts";
import { missingNeeds } from "../../support/needs.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { tempDir } from "../../support/temp.ts";
import { ROOT, type Block, type Page } from "./pages.ts";
import { objectionsTo, objectionsToText } from "./refusals.ts";
import { stepsOf, type Step } from "./shell.ts";

const NOBODY = 65534;
const IS_ROOT = process.getuid() === 0;
export const PAGE_TIMEOUT_MS = 180_000;

/** How a reader gets the command from a clone. `install` has done that. */
const INSTALLING = /^(npm run setup|alias systole=\S+)( +#.*)?$/;

/** What a page finds if it uses a cluster before it starts one. The timeout is for a busy machine. */
const GIVEN: Block = {
  at: "the cluster that a page is given",
  language: "sh",
  text: `systole local up - <<'EOF'
primitive db ocf:systole:dummy op monitor interval=10s
property node-timeout=15s
EOF`,
};

/** Copies the built package to where any user can read it, and gives the PATH that finds it. */
export function install(): string {
  execFileSync(process.execPath, [join(ROOT, "scripts/build.mjs")], { stdio: "pipe" });
  const dir = tempDir();
  const bin = join(dir, "bin");
  mkdirSync(bin);
  for (const part of ["package.json", "dist", "agents", "cib", ".cache/redis"]) {
    if (existsSync(join(ROOT, part))) cpSync(join(ROOT, part), join(dir, part), { recursive: true, dereference: true });
  }
  symlinkSync(join(dir, "dist/systole.cjs"), join(bin, "systole"));
  const isNodeHidden = IS_ROOT && spawnSync(process.execPath, ["-v"], { uid: NOBODY, gid: NOBODY }).status !== 0;
  (isNodeHidden ? cpSync : symlinkSync)(process.execPath, join(bin, "node"));
  execFileSync("chmod", ["-R", "a+rX", dir]);
  return [bin, join(dir, "dist/compat"), process.env.PATH].join(":");
}

/** What is typed to follow the page. Throws if any of it may not be run here. */
export function scriptOf({ blocks }: Page): Step[] {
  const wanted = blocks.filter(({ notRun }) => notRun === undefined);
  const commands = wanted.flatMap((block) => (block.file === undefined ? commandsOf(block) : []));
  if (commands.length === 0) return [];
  const objections = [
    ...commands.flatMap((step) => objectionsTo(step, commands).map((why) => `${step.at}: ${why}`)),
    ...wanted.flatMap(({ at, file, text }) => (file ? objectionsToText(text).map((why) => `${at}: ${why}`) : [])),
  ];
  if (objections.length > 0) {
    const remedy = 'Rewrite the example, or put "<!-- not run: REASON -->" before it.';
    throw new Error(["Nothing was run.", ...objections, remedy].join("\n"));
  }
  const [first] = commands.flatMap(({ calls }) => calls).filter((words) => /^(systole|crm|cib|attrd)/.test(words[0]));
  const needsCluster = first !== undefined && first[1] !== "local";
  return [...(needsCluster ? [GIVEN] : []), ...wanted].flatMap((block) =>
    block.file === undefined ? commandsOf(block) : saving(block),
  );
}

function commandsOf(block: Block): Step[] {
  return stepsOf(block).filter(({ text }) => !INSTALLING.test(text));
}

function saving({ at, file, text }: Block): Step {
  return { at, text: `cat >${file} <<'END OF FILE'\n${text}\nEND OF FILE`, calls: [], shown: [] };
}

/** Throws at the first command that fails, or that does not print what the page shows. */
export async function follow(page: Page, path: string): Promise<void> {
  const steps = scriptOf(page);
  const sandbox = createSandbox();
  const [home, tmp, results] = ["home", "tmp", "results"].map((name) => join(sandbox.dir, name));
  try {
    chmodSync(sandbox.dir, 0o755);
    for (const dir of [home, tmp, results]) {
      mkdirSync(dir);
      if (IS_ROOT) chownSync(dir, NOBODY, NOBODY);
    }
    const script = steps.flatMap(({ text, shown }, index) => [
      `{ ${text.replace(/(?<![\w/])\/tmp\//g, `${tmp}/`)}\n} >${results}/${index}.out 2>&1`,
      `code=$?; echo $code >${results}/${index}.code`,
      shown.length > 0 ? "" : "[ $code = 0 ] || exit",
    ]);
    const file = join(sandbox.dir, "page.sh");
    writeFileSync(file, ["set -o pipefail", ...script].join("\n"));
    chmodSync(file, 0o644);
    // With this OCF_ROOT, no stock agent can be found.
    await runAsReader(file, { PATH: path, HOME: home, TMPDIR: tmp, OCF_ROOT: join(tmp, "ocf"), LANG: "C.UTF-8" });
    for (const [index, step] of steps.entries()) {
      const read = (kind: string) => readIfPresent(join(results, `${index}.${kind}`));
      judge(step, read("code")?.trim(), read("out")?.replaceAll(tmp, "/tmp") ?? "");
    }
  } finally {
    await sandbox.remove();
  }
}

async function runAsReader(file: string, env: Record<string, string>): Promise<void> {
  const offline = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const asNobody = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--no-new-privs"];
  const [program, ...args] = [
    ...(missingNeeds("namespaces") === "" ? offline : []),
    ...(IS_ROOT ? asNobody : []),
    ...["bash", file],
  ];
  const shell = spawn(program, args, {
    cwd: env.HOME,
    env,
    detached: true,
    stdio: ["ignore", "ignore", "inherit"],
    timeout: PAGE_TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  await once(shell, "exit");
  try {
    process.kill(-shell.pid, "SIGKILL");
  } catch {
    // It left nothing in the background.
  }
}

/** A command whose output is shown is judged by that, since a page may show a failure. */
function judge({ at, text, shown }: Step, code: string | undefined, printed: string): void {
  const fail = (what: string) => {
    throw new Error(`${at}: ${text}\n${what}. It printed:\n${printed}`);
  };
  if (code === undefined) fail("It did not end");
  if (shown.length === 0 && code !== "0") fail(`It exited with ${code}`);
  const lines = printed.split("\n").map(essenceOf);
  let next = 0;
  for (const line of shown) {
    const pattern = essenceOf(line)
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/ ?… ?/g, ".*");
    if (pattern === ".*") continue;
    next = lines.findIndex((each, index) => index >= next && new RegExp(`^${pattern}$`).test(each)) + 1;
    if (next === 0) fail(`The page shows the line "${line}"`);
  }
}

/** Without what differs from run to run: uids, dates, times, durations, versions and the widths of columns. */
function essenceOf(line: string): string {
  return line
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, "UID")
    .replace(/\b\d{4}-\d\d-\d\dT?|\d\d:\d\d:\d\d(\.\d+)?|\b\d+(\.\d+)? ?(ms|s|m)\b|(?<=version )\d+/g, "N")
    .replace(/\s+/g, " ")
    .trim();
}
