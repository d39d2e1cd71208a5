// A "machine" is a main program and every process that descends from it: a daemon, its store and its services. This file
// starts machines. Only agents/fence_local knows which processes are theirs, so everything else is asked of it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { SystoleError } from "../client/errors.ts";
import { bootId } from "../runtime/host.ts";
import { packageRoot } from "../runtime/package-root.ts";
import { makePrivateDir, PRIVATE_FILE, replacePrivateFile } from "../system/private-files.ts";
import { dropAnchor } from "./anchor.ts";
import type { Program } from "./anchor.ts";
import { readIfPresent, recordedProcess, recordProcess } from "./process-record.ts";
import type { LiveProcess } from "./process-record.ts";

/** `on` outlasts the main program: a machine whose daemon has crashed is still on. */
export type Power = "on" | "fenced" | "off";

const LAST_WORDS_LINES = 10;

export class Machine {
  readonly name: string;
  readonly dir: string;

  /** `clusterDir` is a real path. */
  constructor(clusterDir: string, name: string) {
    this.name = name;
    this.dir = join(clusterDir, name);
  }

  /** Makes it known to fence_local. Safe to repeat. */
  create(): void {
    makePrivateDir(this.#path("anchors"));
    if (readIfPresent(this.#path("machine")) !== `${this.dir}\n`) this.#write("machine", `${this.dir}\n`);
  }

  power(): Power {
    const power = readIfPresent(this.#path("power"))?.trim();
    if (power === `on ${bootId()}`) return "on";
    return power === "fenced" ? power : "off";
  }

  /** The main program, while it lives. */
  main(): LiveProcess | undefined {
    return recordedProcess(this.#path("main.pid"));
  }

  /** Starts the main program. A machine that was off is powered on first, and so loses its `run/`. */
  async start(program: Program): Promise<void> {
    if (this.power() !== "on") await this.#powerOn();
    for (const name of readdirSync(this.#path("anchors"))) {
      const record = this.#path("anchors", name);
      if (recordedProcess(record) === undefined) rmSync(record, { force: true });
    }

    const env = { ...program.env, SYSTOLE_LOCAL_MACHINE: this.dir };
    const consoleFd = this.#openConsole();
    try {
      const anchor = await dropAnchor({ ...program, env }, this.dir, consoleFd);
      recordProcess(this.#path("anchors", String(anchor.pid)), anchor.pid);
      const pid = await anchor.release();
      if (pid !== undefined) recordProcess(this.#path("main.pid"), pid);
    } finally {
      closeSync(consoleFd);
    }
  }

  /** The end of what the main program has printed since it was last started. */
  lastWords(): string {
    const lines = readIfPresent(this.#path("console.log"))?.trimEnd().split("\n") ?? [];
    return lines.slice(-LAST_WORDS_LINES).join("\n");
  }

  async processes(): Promise<number[]> {
    return (await this.#ask("processes")).split("\n").filter(Boolean).map(Number);
  }

  /** Resolves once no process is left. */
  async kill(): Promise<void> {
    await this.#ask("kill");
  }

  async freeze(): Promise<void> {
    await this.#ask("freeze");
  }

  async thaw(): Promise<void> {
    await this.#ask("thaw");
  }

  async #powerOn(): Promise<void> {
    await this.kill(); // A power cut may be under way, or may itself have been cut short.
    rmSync(this.#path("run"), { recursive: true, force: true });
    this.#write("power", `on ${bootId()}\n`);
  }

  /** Keeps the previous console too, as it may tell why this start is needed. */
  #openConsole(): number {
    const previous = readIfPresent(this.#path("console.log"));
    if (previous) this.#write("console.previous.log", previous);
    rmSync(this.#path("console.log"), { force: true });
    return openSync(this.#path("console.log"), "a", PRIVATE_FILE);
  }

  async #ask(action: string): Promise<string> {
    this.create(); // Its processes outlive a wiped directory, and are still found by their mark.
    // In a session of its own, so that Ctrl-C cannot leave a machine paused but not yet killed.
    const agent = spawn(
      join(packageRoot(), "agents", "fence_local"),
      [`--dir=${dirname(this.dir)}`, `--action=${action}`, `--plug=${this.name}`],
      { detached: true, stdio: ["ignore", "pipe", "pipe"] },
    );
    const [output, complaint] = await Promise.all([text(agent.stdout), text(agent.stderr), once(agent, "exit")]);
    if (agent.exitCode !== 0) throw new SystoleError("failed", complaint.trim() || `fence_local ${action} was ended.`);
    return output;
  }

  #write(name: string, text: string): void {
    replacePrivateFile(this.#path(name), text, { flush: false });
  }

  #path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }
}
