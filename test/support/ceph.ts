import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { tempDir } from "./temp.ts";
import { until } from "./until.ts";

export const LABS = fileURLToPath(new URL("../labs", import.meta.url));
export const WRITER = join(LABS, "writer.py");

const execute = promisify(execFile);

type Daemon = "mon" | "osd";

/** A real Ceph on loopback, with the pool `rbd` and the user `systole`. */
export class CephLab {
  readonly dir = join(tempDir(), "ceph");
  readonly conf = join(this.dir, "ceph.conf");
  private readonly writers: Writer[] = [];
  private imagesMade = 0;

  async up() {
    await this.control("up");
  }

  async down() {
    await this.endWriters();
    await this.control("down");
  }

  /** For a handler of "exit", which cannot wait. */
  downAtOnce() {
    execFileSync(join(LABS, "ceph-lab"), ["down", this.dir]);
  }

  /** A paused daemon keeps its connections and answers nothing; a stopped one refuses them. */
  async control(command: "up" | "down" | "pause" | "resume" | "stop" | "start", daemon?: Daemon) {
    await execute(join(LABS, "ceph-lab"), [command, this.dir, ...(daemon ? [daemon] : [])]);
  }

  async whilePaused<T>(daemon: Daemon, body: () => Promise<T>): Promise<T> {
    await this.control("pause", daemon);
    try {
      return await body();
    } finally {
      await this.control("resume", daemon);
    }
  }

  /** Runs one of Ceph's tools as the administrator. */
  async run(tool: "rbd" | "rados" | "ceph", ...args: string[]): Promise<string> {
    return (await execute(tool, ["--conf", this.conf, ...args], { maxBuffer: Infinity })).stdout;
  }

  async images(): Promise<string[]> {
    return JSON.parse(await this.run("rbd", "ls", "--format", "json"));
  }

  async createImage({ name = `image${++this.imagesMade}`, namespace = "", features = "exclusive-lock" } = {}) {
    const spec = ["rbd", namespace, name].filter(Boolean).join("/");
    await this.run("rbd", "create", spec, "--size", "16", "--image-feature", features);
    const { id } = JSON.parse(await this.run("rbd", "info", spec, "--format", "json")) as { id: string };
    return new Image(this, name, namespace, spec, `rbd_header.${id}`);
  }

  /** A keyring for the user `systole` whose key Ceph does not know. */
  async wrongKeyring(): Promise<string> {
    const file = join(tempDir(), "keyring");
    await execute("ceph-authtool", [file, "--create-keyring", "--gen-key", "--name", "client.systole"]);
    return file;
  }

  /** When each blocklisted address is let in again. */
  async blocklist(): Promise<Map<string, Date>> {
    const lines = (await this.run("ceph", "osd", "blocklist", "ls")).split("\n").filter(Boolean);
    return new Map(lines.map((line) => line.split(" ")).map(([address = "", date = ""]) => [address, new Date(date)]));
  }

  /** Returns once the writer's first block is stored. */
  async startWriter(image: Image, ...options: string[]): Promise<Writer> {
    const writer = new Writer(this, image, options);
    this.writers.push(writer);
    await writer.writesOn();
    return writer;
  }

  async endWriters() {
    await Promise.all(this.writers.splice(0).map((writer) => writer.kill()));
  }
}

export class Image {
  constructor(
    private readonly lab: CephLab,
    readonly name: string,
    readonly namespace: string,
    readonly spec: string,
    readonly header: string,
  ) {}

  /** The cookies of the claim, each `CLUSTER/NODE/GENERATION`. */
  async claim(): Promise<string[]> {
    const info = await this.lab.run("rados", "-p", "rbd", "-N", this.namespace, "lock", "info", this.header, "systole");
    return (JSON.parse(info) as { lockers: { cookie: string }[] }).lockers.map((locker) => locker.cookie);
  }

  content(): Promise<string> {
    return this.lab.run("rbd", "export", "--no-progress", this.spec, "-");
  }

  async locks() {
    const list = await this.lab.run("rbd", "lock", "ls", this.spec, "--format", "json");
    return JSON.parse(list) as { id: string; locker: string; address: string }[];
  }

  /** The addresses of the clients that have the image open for writing. */
  async watchers(): Promise<string[]> {
    const status = await this.lab.run("rbd", "status", this.spec, "--format", "json");
    return (JSON.parse(status) as { watchers: { address: string }[] }).watchers.map((watcher) => watcher.address);
  }

  /** Everything that Ceph holds against the image; compare it with `FREE`. */
  async holders() {
    const [claim, locks, watchers] = await Promise.all([this.claim(), this.locks(), this.watchers()]);
    return { claim, locks, watchers };
  }
}

export const FREE = { claim: [], locks: [], watchers: [] };

/** A process that writes to an image through librbd until a write fails. */
export class Writer {
  private readonly child;
  private readonly closed;
  private log = "";

  constructor(lab: CephLab, image: Image, options: string[]) {
    this.child = spawn(WRITER, [image.name, "test", "--namespace", image.namespace, ...options], {
      env: { ...process.env, CEPH_CONF: lab.conf },
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.child.stdout.on("data", (chunk: Buffer) => (this.log += chunk.toString()));
    this.closed = once(this.child, "close");
  }

  get address(): string {
    return /^open (\S+)/m.exec(this.log)?.[1] ?? "";
  }

  get blocksWritten(): number {
    return this.log.match(/^ack /gm)?.length ?? 0;
  }

  private get errno(): string | undefined {
    return /^error (\S+)/m.exec(this.log)?.[1];
  }

  /** Resolves when two more blocks are stored, since one may have been on its way. */
  async writesOn() {
    const goal = this.blocksWritten === 0 ? 1 : this.blocksWritten + 2;
    await until("the writer to store a block", () => this.blocksWritten >= goal || this.errno);
    if (this.errno) throw new Error(`The writer has failed: ${this.log.slice(-200)}`);
  }

  /** The name of the error that ends the writer. */
  async failure(): Promise<string> {
    return until("a write to fail", () => this.errno);
  }

  freeze() {
    this.child.kill("SIGSTOP");
  }

  thaw() {
    this.child.kill("SIGCONT");
  }

  /** A crash: the lock and the watch stay behind. */
  async kill() {
    this.child.kill("SIGKILL");
    await this.closed;
  }
}
