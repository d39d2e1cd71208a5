import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { tempDir } from "./temp.ts";
import { until } from "./until.ts";

const AGENTS = fileURLToPath(new URL("../../agents", import.meta.url));

type Variables = Record<string, string | undefined>;

export interface Outcome {
  rc: number | null;
  reason: string;
  output: string;
}

export const OK = { rc: 0, reason: "" };

/** Plays the manager on one node: calls a volume agent as a process, with that node's directories. */
export class VolumeNode {
  readonly dir = tempDir();
  readonly runDir = join(this.dir, "run");
  readonly stateDir = join(this.dir, "state");
  readonly env: Variables;

  constructor(
    private readonly agent: "pv" | "rbd" | "mount" | "provision" | "pod" | "process",
    readonly name: string,
    readonly parameters: Variables,
  ) {
    mkdirSync(this.runDir);
    mkdirSync(this.stateDir);
    this.env = {
      PATH: process.env.PATH,
      HA_RSCTMP: this.runDir,
      OCF_RESOURCE_INSTANCE: "vol",
      OCF_RESKEY_CRM_meta_on_node: name,
      SYSTOLE_CLUSTER_ID: "ours",
      SYSTOLE_STATE_DIR: this.stateDir,
    };
  }

  /** Leaves only what Pacemaker would pass. */
  underPacemaker(parameters: Variables): this {
    Object.assign(this.env, { SYSTOLE_CLUSTER_ID: undefined, SYSTOLE_STATE_DIR: undefined, HA_VARLIB: this.stateDir });
    Object.assign(this.parameters, parameters);
    return this;
  }

  /** Waits for the pipes to close, so an agent that leaves them to a child hangs the test. */
  async run(action: string, env: Variables = {}): Promise<Outcome> {
    const parameters = Object.entries(this.parameters).map(([name, value]) => [`OCF_RESKEY_${name}`, value] as const);
    const child = spawn(join(AGENTS, this.agent), [action], {
      env: { ...this.env, ...Object.fromEntries(parameters), ...env },
      // The holder of pv must let go of any descriptor, not just the usual three.
      stdio: ["ignore", "pipe", "pipe", this.agent === "pv" ? "pipe" : "ignore"],
    });
    let output = "";
    for (const pipe of child.stdio) pipe?.on("data", (chunk: Buffer) => (output += chunk.toString()));
    const [rc] = (await once(child, "close")) as [number | null];
    return { rc, reason: /^ocf-exit-reason:(.*)$/m.exec(output)?.[1] ?? "", output };
  }

  start(generation = "1.1", ...released: string[]) {
    return this.run("start", { SYSTOLE_GENERATION: generation, SYSTOLE_RELEASED_NODES: released.join(" ") });
  }

  stop() {
    return this.run("stop");
  }

  probe() {
    return this.run("monitor", { OCF_RESKEY_CRM_meta_interval: "0" });
  }

  monitor() {
    return this.run("monitor", { OCF_RESKEY_CRM_meta_interval: "10000" });
  }

  /** What this node's agents have left running, known by the run directory in their environment. */
  processes(): number[] {
    const isOurs = (pid: string) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, "latin1").split("\0").includes(`HA_RSCTMP=${this.runDir}`);
      } catch {
        return false;
      }
    };
    return readdirSync("/proc")
      .filter((entry) => /^\d+$/.test(entry) && isOurs(entry))
      .map(Number);
  }

  signal(signal: NodeJS.Signals) {
    for (const pid of this.processes()) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has exited meanwhile.
      }
    }
  }

  async kill() {
    await until(`the processes of ${this.name} to end`, () => {
      this.signal("SIGKILL");
      return this.processes().length === 0;
    });
  }

  async reboot() {
    await this.kill();
    rmSync(this.runDir, { recursive: true });
    mkdirSync(this.runDir);
  }
}
