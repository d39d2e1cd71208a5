// A cluster of three in a lab, formed and run through the built command as an operator would. Each node is the home of
// one service and its floating address, so whichever is struck has something to lose.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { loadBallot } from "../../src/daemon/ballot-file.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";
import { addressOf, Lab, type Outcome, type RunOptions } from "./lab.ts";
import { editsOf } from "./programs/common.ts";
import { missingFrom } from "./ranges.ts";

const ROOT = join(import.meta.dirname, "../..");
/** Each boot numbers its edits from the next multiple of this. */
const EDITS_PER_BOOT = 100_000;
const LOGS = ["systole.log", "console.log"].concat(
  ["redis", "sentinel"].flatMap((server) => [`${server}/redis.log`, `${server}/redis.log.previous`]),
);

export const NODES = ["node1", "node2", "node3"];

export const serviceOf = (home: string) => home.replace("node", "service");
export const othersThan = (node: string) => NODES.filter((other) => other !== node);
const floatingAddressOf = (home: string) => `10.200.0.10${home.at(-1)}`;

export interface ClusterOptions {
  /** The mean pause between one node's edits. */
  readonly editPauseMs?: number;
  /** A node whose directory is on a small tmpfs. */
  readonly smallDisk?: string;
  /** A node that joins as a witness, and is the home of nothing. */
  readonly witness?: string;
}

let programs: string | undefined;

export class LabCluster {
  readonly lab: Lab;
  /** The nodes that run resources. */
  readonly homes: readonly string[];
  readonly #options: ClusterOptions;
  readonly #programs = (programs ??= buildPrograms());
  #boots = 0;

  constructor(lab: Lab, options: ClusterOptions) {
    this.lab = lab;
    this.homes = othersThan(options.witness);
    this.#options = options;
  }

  /** The nodes alone, with no configuration. */
  async found(): Promise<void> {
    const { lab } = this;
    const [founder, ...joiners] = NODES;
    for (const node of NODES) {
      mkdirSync(join(lab.dir, node));
      this.shiftClock(node, 0);
      await lab.power("on", node);
    }
    const { smallDisk } = this.#options;
    if (smallDisk) await lab.ok("bridge", ["mount", "-t", "tmpfs", "-o", "size=16m", "disk", join(lab.dir, smallDisk)]);

    await this.ok(founder, ["cluster", "init", "--name", founder, "--address", addressOf(founder)]);
    for (const node of joiners) await this.join(node, founder);
  }

  async form(): Promise<void> {
    const { lab } = this;
    await this.found();
    await this.load(this.#configuration());
    const addresses = this.homes.map((home) => `${serviceOf(home)}=${floatingAddressOf(home)}`);
    await lab.launch("bridge", [process.execPath, join(this.#programs, "visitor.cjs"), ...addresses]);
    await Promise.all(NODES.map((node) => this.#launchResident(node)));
    await this.becomeWhole();
  }

  async join(node: string, member: string, ...flags: string[]): Promise<void> {
    const { token } = JSON.parse(await this.ok(member, ["cluster", "token", "--json"]));
    const role = node === this.#options.witness ? ["--witness"] : [];
    await this.ok(node, ["cluster", "join", token, "--name", node, "--address", addressOf(node), ...role, ...flags]);
  }

  dirOf(node: string): string {
    return join(this.lab.dir, node, "state");
  }

  /** Runs `systole` on a node. */
  run(node: string, args: readonly string[]): Promise<Outcome> {
    return this.lab.run(node, this.#command(node, args), this.#runOptions(node));
  }

  ok(node: string, args: readonly string[], input?: string): Promise<string> {
    return this.lab.ok(node, this.#command(node, args), { ...this.#runOptions(node), input });
  }

  async load(crmText: string): Promise<void> {
    await this.ok(NODES[0], ["configure", "load", "update", "-", "--wait"], crmText);
  }

  /** For messages, and to aim and pace faults. No guarantee is judged by it. */
  async status(node = NODES[0]) {
    return JSON.parse(await this.ok(node, ["status", "--json"]));
  }

  /** Switches a machine on, and starts what its init system would. */
  async boot(node: string): Promise<Outcome> {
    await this.lab.power("on", node);
    await this.#launchResident(node);
    return this.run(node, ["cluster", "start"]);
  }

  /** Boots what is off, until each service is at home, answers at its address, and each node has had an edit stored. */
  async becomeWhole(): Promise<void> {
    const { record } = this.lab;
    const page = record.turnPage("waiting to be whole");
    const booting = new Map<string, Promise<unknown>>();
    await until(
      "the cluster to be whole",
      async () => {
        for (const node of NODES.filter((node) => !record.isOn(node) && !booting.has(node))) {
          const booted = this.boot(node).catch(() => undefined);
          booting.set(
            node,
            booted.then(() => booting.delete(node)),
          );
        }
        for (const node of NODES) {
          if (booting.has(node)) throw new Error(`${node} is booting`);
          if (!page.has({ kind: "acknowledged", node })) throw new Error(`no edit from ${node} is acknowledged`);
        }
        for (const node of this.homes) {
          if (this.servedBy(serviceOf(node)) !== node) throw new Error(`${serviceOf(node)} is not served by ${node}`);
        }
        // A fence that is still to be tried again would strike in the next round.
        const { nodes } = await this.status();
        return NODES.every((node) => record.isOn(node)) && nodes.every(({ state }) => state === "online");
      },
      60_000,
    );
  }

  /** The node that owns a service, if both the service and its address have shown life there in the last second. */
  servedBy(subject: string): string | undefined {
    const node = this.lab.record.ownerOf(subject);
    const recent = this.lab.record.since(Date.now() - 1000);
    return recent.has({ kind: "alive", node, subject }) && recent.has({ kind: "answered", node, subject })
      ? node
      : undefined;
  }

  /** The edits, since the lab began, that were acknowledged and are not in the configuration. */
  async lostEdits(asked = NODES[0]): Promise<string[]> {
    const acknowledged = this.lab.record.whole.entries({ kind: "acknowledged" });
    // An edit that follows them all: a store that has just failed over may show an older version for a moment.
    await this.ok(asked, ["node", "attribute", asked, "set", "audit", String(acknowledged.length)]);
    const configuration = JSON.parse(await this.ok(asked, ["configure", "show", "json"]));
    return NODES.flatMap((editor) => {
      const numbers = acknowledged.filter(({ node }) => node === editor).map(({ subject }) => Number(subject));
      return missingFrom(editsOf(configuration, editor), numbers).map((number) => `edit ${number} of ${editor}`);
    });
  }

  /** Sends a command to a node's copy of the store. */
  async redis(node: string, ...command: string[]): Promise<string> {
    const credentials = join(this.dirOf(node), "credentials");
    const { site } = loadBallot(this.lab.outside(this.dirOf(node))).ledger.members.find(({ name }) => name === node);
    const files = { cacert: "ca.crt", cert: "node.crt", key: "node.key" };
    const tls = Object.entries(files).flatMap(([flag, name]) => [`--${flag}`, join(credentials, name)]);
    const env = { REDISCLI_AUTH: readFileSync(this.lab.outside(join(credentials, "password")), "utf8").trim() };
    const cli = ["timeout", "5", "redis-cli", "-e", "--tls", ...tls, "-h", site.host, "-p", String(site.storePort)];
    return this.lab.ok(node, [...cli, ...command], { env });
  }

  /** The node whose copy of the store another follows. */
  primary(): Promise<string> {
    return until("a primary with a replica", async () => {
      const infos = await Promise.all(NODES.map((node) => this.redis(node, "INFO", "replication").catch(() => "")));
      return NODES.find((_, index) => /role:master[^]*state=online/.test(infos[index]));
    });
  }

  /** Sets the wall clock of a node's daemon and commands this far from the true one. */
  shiftClock(node: string, shiftMs: number): void {
    this.lab.write(`${node}.clock`, String(shiftMs));
  }

  /** Copies the record and every log to a directory that outlives the lab. */
  keepLogs(dir: string): void {
    const ofNodes = NODES.flatMap((node) => [`${node}.out`, ...LOGS.map((log) => join(node, "state", log))]);
    for (const name of ["record", ...ofNodes]) {
      const file = this.lab.outside(join(this.lab.dir, name));
      if (existsSync(file)) cpSync(file, join(dir, name));
    }
  }

  #command(node: string, args: readonly string[]): string[] {
    return [process.execPath, join(ROOT, "dist/systole.cjs"), ...args, "--dir", this.dirOf(node), "--timeout", "60s"];
  }

  #runOptions(node: string): RunOptions {
    const preload = JSON.stringify(join(import.meta.dirname, "rig/clock.cjs"));
    return { env: { NODE_OPTIONS: `--require ${preload}`, LAB_CLOCK: join(this.lab.dir, `${node}.clock`) } };
  }

  async #launchResident(node: string): Promise<void> {
    const args = [node, this.dirOf(node), ++this.#boots * EDITS_PER_BOOT, this.#options.editPauseMs ?? 500];
    await this.lab.launch(node, [process.execPath, join(this.#programs, "resident.cjs"), ...args.map(String)]);
  }

  #configuration(): string {
    const groups = this.homes.map(
      (home) => `
        primitive ${serviceOf(home)} ocf:lab:service op monitor interval=2s
        primitive address-${home} ocf:heartbeat:IPaddr2 params ip=${floatingAddressOf(home)} cidr_netmask=24 nic=eth0 \\
          op monitor interval=10s
        group group-${home} ${serviceOf(home)} address-${home}
        location at-${home} group-${home} 100: ${home}`,
    );
    const text = `primitive power stonith:fence_lab params pcmk_host_list="${NODES.join(" ")}"${groups.join("")}`;
    return text.replace(/^ +/gm, "");
  }
}

/** Builds systole, and bundles the lab's own programs so that they start as quickly. Gives their directory. */
function buildPrograms(): string {
  execFileSync(process.execPath, [join(ROOT, "scripts/build.mjs")], { stdio: "pipe" });
  const outdir = tempDir();
  // The client library reads its release from there.
  cpSync(join(ROOT, "package.json"), join(outdir, "package.json"));
  const entryPoints = ["resident.ts", "visitor.ts"].map((name) => join(import.meta.dirname, "programs", name));
  const outExtension = { ".js": ".cjs" };
  buildSync({ entryPoints, outdir, outExtension, bundle: true, platform: "node", logLevel: "error" });
  return outdir;
}

/** The cluster is not yet formed, so that the caller holds its logs if forming fails. */
export async function openCluster(options: ClusterOptions = {}): Promise<LabCluster> {
  return new LabCluster(await Lab.open(), options);
}
