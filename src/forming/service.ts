// Whatever runs a node's daemon in the background.
import { spawn, type ChildProcess } from "node:child_process";
import { closeSync, openSync, readFileSync, statfsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { packageRoot } from "../runtime/package-root.ts";
import { PRIVATE_FILE } from "../system/private-files.ts";

export interface Service {
  /** From now on the daemon starts at boot, if this kind of service can see to that. */
  enable(): void;
  disable(): void;
  start(): void;
  /** Keeps the daemon from being started again. It may or may not signal it. */
  stop(): void;
  /** If the daemon that `start` launched has ended: why, or where to look. */
  failure(): string | undefined;
}

export function daemonCommand(dir: string): [string, ...string[]] {
  return [process.execPath, join(packageRoot(), "dist", "systole.cjs"), "daemon", "--dir", dir];
}

/** A process in a session of its own, which nothing restarts. */
export class DetachedService implements Service {
  readonly #dir: string;
  readonly #outputPath: string;
  #child: ChildProcess | undefined;

  constructor(dir: string) {
    this.#dir = dir;
    this.#outputPath = join(dir, "console.log");
  }

  readonly enable = (): void => undefined;
  readonly disable = (): void => undefined;
  readonly stop = (): void => undefined;

  start(): void {
    const [file, ...args] = daemonCommand(this.#dir);
    const output = openSync(this.#outputPath, "w", PRIVATE_FILE);
    this.#child = spawn(file, [...args, "--quiet"], {
      cwd: "/",
      env: environmentFor(this.#dir),
      detached: true,
      stdio: ["ignore", output, output],
    });
    closeSync(output);
    this.#child.on("error", () => undefined).unref();
  }

  failure(): string | undefined {
    if (this.#child === undefined || (this.#child.exitCode ?? this.#child.signalCode) === null) return undefined;
    const lastLine = readFileSync(this.#outputPath, "utf8").trim().split("\n").at(-1) ?? "";
    if (lastLine !== "") return lastLine.replace(/^error: /, "");
    const isDiskFull = statfsSync(this.#dir).bavail === 0;
    return isDiskFull ? `The disk that holds ${this.#dir} is full. Free some space.` : "It said nothing.";
  }
}

/** Agents inherit it, and have no business with a token. The store's URL is in the directory by now. */
function environmentFor(dir: string): NodeJS.ProcessEnv {
  const { SYSTOLE_JOIN_TOKEN, SYSTOLE_STORE_URL, SYSTOLE_AGENT_PATH, ...env } = process.env;
  const agentPath = SYSTOLE_AGENT_PATH?.split(delimiter).map((path) => path && resolve(path));
  return { ...env, SYSTOLE_DIR: dir, SYSTOLE_AGENT_PATH: agentPath?.join(delimiter) };
}
