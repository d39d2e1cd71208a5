// Machines that are only a directory and a loopback address each, driven through the built command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { findDaemon } from "../../src/daemon/presence.ts";
import { isAlive } from "../../src/runtime/host.ts";
import { findRedisProcess, signal } from "../../src/servers/processes.ts";
import { Installation, SYSTOLE } from "../support/cluster.ts";
import { until } from "../support/until.ts";

// It acts when its input closes, which the kernel sees to even if mocha is killed.
const JANITOR = `
  read -r _
  grep -lzF "SYSTOLE_DIR=$0/" /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r kill -KILL
  find /proc/[0-9]*/cwd -maxdepth 0 \\( -lname "$0/*/redis" -o -lname "$0/*/sentinel" \\) |
    cut -d/ -f3 | xargs -r kill -KILL
  rm -rf "$0" || { sleep 1; rm -rf "$0"; }`;

const AGENT = `#!/bin/sh
state=$HA_RSCTMP/$OCF_RESOURCE_INSTANCE
case $1 in
  start) touch "$state" ;;
  stop) rm -f "$state" ;;
  monitor) [ -e "$state" ] && exit 0 || exit 7 ;;
  *) exit 3 ;;
esac
echo "$1 $OCF_RESOURCE_INSTANCE on $OCF_RESKEY_CRM_meta_on_node" >>"$STORY"`;

export class Network {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "systole-hosts-")));
  readonly #installation = new Installation({ agents: { note: AGENT }, env: { STORY: join(this.root, "story") } });
  readonly #janitor = spawn("sh", ["-c", JANITOR, this.root], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  #hosts = 0;

  constructor() {
    this.#janitor.unref();
    (this.#janitor.stdin as Socket).unref();
  }

  host(name: string): Host {
    const number = ++this.#hosts;
    return new Host(name, `127.0.0.${10 + number}`, join(this.root, `${name}-${number}`), this.#installation.env);
  }

  /** The starts and stops of `ocf:test:note` so far. */
  story(): string[] {
    const path = join(this.root, "story");
    return existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
  }

  /** For a command's environment: its wall clock is off by this much. */
  clock(aheadMs: number) {
    const path = join(this.root, `clock${aheadMs}.cjs`);
    writeFileSync(path, `const now = Date.now; Date.now = () => now() + ${aheadMs};`);
    return { NODE_OPTIONS: `--require ${path}` };
  }

  folder(name: string): string {
    mkdirSync(join(this.root, name));
    return join(this.root, name);
  }

  async stop(): Promise<void> {
    this.#janitor.ref();
    this.#janitor.stdin.end();
    await Promise.all([once(this.#janitor, "exit"), this.#installation.stop()]);
  }
}

export class Host {
  readonly name: string;
  readonly address: string;
  readonly dir: string;
  readonly #env: NodeJS.ProcessEnv;
  /** The systole that is installed there. */
  program = SYSTOLE;

  constructor(name: string, address: string, dir: string, env: NodeJS.ProcessEnv) {
    [this.name, this.address, this.dir, this.#env] = [name, address, dir, { ...env, SYSTOLE_DIR: dir }];
  }

  spawn(args: string[], env = {}) {
    return spawn(process.execPath, [this.program, "--timeout", "50s", ...args], { env: { ...this.#env, ...env } });
  }

  async run(args: string[], { input = "", env = {} } = {}) {
    const child = this.spawn(args, env);
    child.stdin.on("error", () => undefined).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { code: code as number | null, stdout, stderr };
  }

  /** Gives standard output, and throws unless the command exits 0. */
  async ok(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.run(args);
    if (code === 0) return stdout;
    const log = join(this.dir, "systole.log");
    const tail = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(-20).join("\n") : "";
    throw new Error(`"systole ${args.join(" ")}" on ${this.name} exited with ${code}:\n${stdout}${stderr}${tail}`);
  }

  /** Gives the token. */
  async init(...flags: string[]): Promise<string> {
    return JSON.parse(await this.ok("cluster", "init", ...this.flags, ...flags, "--json")).token;
  }

  async token(...flags: string[]): Promise<string> {
    return (await this.ok("cluster", "token", ...flags)).trim();
  }

  joining(token: string, ...flags: string[]): string[] {
    return ["cluster", "join", token, ...this.flags, ...flags];
  }

  async join(token: string, ...flags: string[]): Promise<string> {
    return this.ok(...this.joining(token, ...flags));
  }

  get flags(): string[] {
    return ["--name", this.name, "--address", this.address];
  }

  async status() {
    return JSON.parse(await this.ok("status", "--json"));
  }

  async states(): Promise<Record<string, string>> {
    return Object.fromEntries((await this.status()).nodes.map(({ name, state }) => [name, state]));
  }

  async load(crmText: string): Promise<void> {
    const { code, stderr } = await this.run(["configure", "load", "update", "-", "--wait"], { input: crmText });
    if (code !== 0) throw new Error(stderr);
  }

  get processes() {
    const servers = ["redis", "sentinel"].map((home) => findRedisProcess(join(this.dir, home)));
    return [findDaemon(this.dir), ...servers].filter((found) => found !== undefined);
  }

  async kill(): Promise<void> {
    const { processes } = this;
    for (const found of processes) signal(found, "SIGKILL");
    await until(`${this.name} to die`, () => !processes.some(isAlive));
  }
}
