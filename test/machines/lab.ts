// Machines on one network, each in a network namespace of its own. The whole lab lives in private process, mount and
// network namespaces: it adds nothing to this machine's, can signal nothing outside, and vanishes with its first process.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Record } from "./record.ts";

const RIG = join(import.meta.dirname, "rig");

// The lab's first process ends when its input closes, which the kernel sees to even if this process is killed.
const KEEPER = 'unshare --net --mount --ipc --pid --fork --kill-child "$0" "$1"; rm -rf "$1"';
// nsenter pauses along with its child, and nothing in the lab could resume it. So a shell stands between them.
const IN_NAMESPACE = 'ip netns exec "$@"; exit';

/** A machine's name, or "bridge" for the network itself, where no fault reaches. */
export type Place = string;
/** Packets from the first machine to the second. */
export type Path = readonly [from: string, to: string];

export interface Outcome {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly input?: string;
  readonly env?: NodeJS.ProcessEnv;
}

export const BRIDGE_ADDRESS = "10.200.0.254";

export function addressOf(node: string): string {
  return `10.200.0.${node.slice("node".length)}`;
}

export class Lab {
  /** Inside the lab it is also /run/lab. */
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "systole-lab-")));
  readonly record = new Record(join(this.dir, "record"));
  readonly #keeper: ChildProcess;
  readonly #ended: Promise<unknown>;
  #initPid = "";

  static async open(): Promise<Lab> {
    const lab = new Lab();
    const complaints = text(lab.#keeper.stderr);
    const [first] = await Promise.race([once(lab.#keeper.stdout, "data"), lab.#ended.then(() => [""])]);
    lab.#initPid = String(first).trim();
    if (lab.#initPid === "") throw new Error(`The lab could not be built: ${await complaints}`);
    return lab;
  }

  private constructor() {
    this.setFenceDevice("working");
    this.setOwnDirs([]);
    this.#keeper = spawn("sh", ["-c", KEEPER, join(RIG, "init"), this.dir], { detached: true });
    this.#ended = once(this.#keeper, "exit");
  }

  /** Ends every process and removes every file. Safe to repeat. */
  async close(): Promise<void> {
    this.#keeper.stdin.end();
    await this.#ended;
  }

  /** The way from outside to a file as the lab sees it, on the lab's own mounts too. */
  outside(path: string): string {
    return join("/proc", this.#initPid, "root", path);
  }

  async run(place: Place, command: readonly string[], { input = "", env }: RunOptions = {}): Promise<Outcome> {
    if (this.#keeper.exitCode !== null || this.#keeper.stdin.writableEnded) throw new Error("The lab is closed.");
    const enter = ["--target", this.#initPid, "--mount", "--net", "--ipc", "--pid", "--"];
    const within = place === "bridge" ? [] : ["sh", "-c", IN_NAMESPACE, "sh", place, join(RIG, "enter"), place];
    // Extra certificates triple the start-up of every Node process.
    const { NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
    const child = spawn("nsenter", [...enter, ...within, ...command], {
      detached: true,
      env: { ...inherited, SYSTOLE_AGENT_PATH: join(import.meta.dirname, "agents"), ...env },
    });
    child.stdin.on("error", () => undefined).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { code, stdout, stderr };
  }

  /** Gives standard output, and throws unless the command exits 0. */
  async ok(place: Place, command: readonly string[], options?: RunOptions): Promise<string> {
    const { code, stdout, stderr } = await this.run(place, command, options);
    if (code !== 0) throw new Error(`"${command.join(" ")}" on ${place} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** Leaves a program running, with its output in `PLACE.out`. */
  async launch(place: Place, command: readonly string[]): Promise<void> {
    await this.ok(place, ["sh", "-c", 'setsid --fork "$@" >>"$0" 2>&1', join(this.dir, `${place}.out`), ...command]);
  }

  async power(action: "on" | "off" | "freeze" | "thaw", node: string): Promise<void> {
    await this.ok("bridge", [join(RIG, "power"), action, node]);
  }

  /** Signals those of a machine's processes whose command line matches, and says whether there were any. */
  async signal(node: string, signal: string, pattern: string): Promise<boolean> {
    const script = `for pid in $(ip netns pids "$0"); do
      if tr '\\0' ' ' <"/proc/$pid/cmdline" | grep -Eq "$2"; then kill -s "$1" "$pid" && echo "$pid"; fi
    done`;
    return (await this.run("bridge", ["sh", "-c", script, node, signal, pattern])).stdout !== "";
  }

  /** Drops what takes these paths, until `heal`. */
  async cut(paths: readonly Path[]): Promise<void> {
    await this.ok("bridge", ["nft", additionTo("cuts", paths)]);
  }

  async heal(): Promise<void> {
    await this.ok("bridge", ["nft", "flush set bridge lab cuts"]);
  }

  /** Timed inside the lab, so that a busy test process does not lengthen it. */
  async stall(paths: readonly Path[], seconds: number): Promise<void> {
    const script = 'nft "$0" && sleep "$1" && nft flush set bridge lab stalls';
    await this.ok("bridge", ["sh", "-c", script, additionTo("stalls", paths), String(seconds)]);
  }

  /** A lying device confirms, and leaves the power on. */
  setFenceDevice(mood: "working" | "broken" | "lying"): void {
    this.write("fence-device", `${mood}\n`);
  }

  /** From now on each machine has its own of these directories, which must exist in the lab. */
  setOwnDirs(dirs: readonly string[]): void {
    this.write("own-dirs", dirs.map((dir) => `${dir}\n`).join(""));
  }

  /** Replaces a file of the lab in one step. */
  write(name: string, content: string): void {
    writeFileSync(join(this.dir, `${name}.new`), content);
    renameSync(join(this.dir, `${name}.new`), join(this.dir, name));
  }
}

function additionTo(set: "cuts" | "stalls", paths: readonly Path[]): string {
  return `add element bridge lab ${set} { ${paths.map(([from, to]) => `${from} . ${to}`).join(", ")} }`;
}
