// A local cluster's directory: local.json, the command's own store.json and credentials/, and a real node's directory
// for each machine: node1/ to nodeN/, and perhaps witness/.
import { existsSync, readdirSync, realpathSync, rmdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { SystoleError } from "../client/errors.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import { Machine } from "./machine.ts";
import { readIfPresent } from "./process-record.ts";

export const DEFAULT_NODES = 3;
export const MAX_NODES = 16;

const MANIFEST = "local.json";
const WITNESS = "witness";
/** The manifest is last, so that an interrupted removal leaves a directory that is still known as a cluster's. */
const OWN_FILES = ["store.json", "store.sock", "credentials", MANIFEST];

export interface Size {
  /** How many machines run resources. */
  readonly nodes: number;
  /** Whether there is one more, which only votes and keeps the store. */
  readonly witness: boolean;
}

interface Manifest extends Size {
  /** The fence device and the nodes' processes know the cluster by this path. */
  readonly dir: string;
  /** False until the first `up` has stored its configuration. */
  readonly configured: boolean;
}

export class LocalCluster {
  readonly dir: string;
  readonly size: Size;
  readonly machines: readonly Machine[];
  readonly witness: Machine | undefined;
  readonly configured: boolean;

  private constructor({ dir, nodes, witness, configured }: Manifest) {
    this.dir = dir;
    this.size = { nodes, witness };
    this.witness = witness ? new Machine(dir, WITNESS) : undefined;
    const numbered = Array.from({ length: nodes }, (_, index) => new Machine(dir, `node${index + 1}`));
    this.machines = numbered.concat(this.witness ?? []);
    this.configured = configured;
  }

  /** The local cluster in a directory, if there is one. Refuses a directory that is something else's. */
  static find(given: string): LocalCluster | undefined {
    const manifest = readManifest(given);
    if (manifest === undefined) {
      if (!existsSync(join(given, "node.json"))) return undefined;
      throw new SystoleError(
        "failed",
        `${given} is the directory of one node, not of a local cluster. Choose another with --dir.`,
      );
    }
    const dir = realpathSync(given);
    if (dir !== manifest.dir) {
      throw new SystoleError(
        "failed",
        `The local cluster in ${dir} was made in ${manifest.dir}, and works only there.`,
      );
    }
    // Its owner's nodes could not fence processes that another user had started, nor read their files.
    if (statSync(join(dir, MANIFEST)).uid !== process.geteuid?.()) {
      throw new SystoleError("failed", `The local cluster in ${dir} is another user's. Run this command as that user.`);
    }
    return new LocalCluster(manifest);
  }

  static open(dir: string): LocalCluster {
    const cluster = LocalCluster.find(dir);
    if (cluster) return cluster;
    throw new SystoleError("unreachable", `There is no local cluster in ${dir}. Start one with "systole local up".`);
  }

  /** Claims the directory, which may hold other files, and starts nothing. */
  static create(given: string, size: Size): LocalCluster {
    makePrivateDir(given);
    const dir = realpathSync(given);
    const inTheWay = readdirSync(dir).find((name) => [...OWN_FILES, WITNESS].includes(name) || /^node\d+$/.test(name));
    if (inTheWay !== undefined) {
      throw new SystoleError(
        "failed",
        `${dir} already holds "${inTheWay}", which a local cluster needs. Choose another directory with --dir.`,
      );
    }
    const manifest = { dir, ...size, configured: false };
    writeManifest(manifest);
    return new LocalCluster(manifest);
  }

  node(name: string): Machine {
    const node = this.machines.find((machine) => machine.name === name);
    if (node) return node;
    const names = this.machines.map((machine) => machine.name).join(", ");
    throw new SystoleError("no-such-object", `There is no node ${JSON.stringify(name)}. The nodes are ${names}.`);
  }

  markConfigured(): void {
    writeManifest({ dir: this.dir, ...this.size, configured: true });
  }

  /** Ends every process. One machine that resists does not spare the others. */
  async powerOff(): Promise<void> {
    const outcomes = await Promise.allSettled(this.machines.map((machine) => machine.kill()));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  }

  /** Undoes `create`, once the power is off. */
  erase({ withDirectory }: { readonly withDirectory: boolean }): void {
    for (const name of [...this.machines.map((machine) => machine.name), ...OWN_FILES]) {
      rmSync(join(this.dir, name), { recursive: true, force: true });
    }
    if (withDirectory && readdirSync(this.dir).length === 0) rmdirSync(this.dir);
  }
}

function readManifest(dir: string): Manifest | undefined {
  const path = join(dir, MANIFEST);
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  try {
    const { dir, nodes, witness, configured } = JSON.parse(text) as Record<string, unknown>;
    if (
      typeof dir === "string" &&
      isNodeCount(nodes) &&
      typeof witness === "boolean" &&
      typeof configured === "boolean"
    ) {
      return { dir, nodes, witness, configured };
    }
  } catch {
    // Reported below, like any other damage.
  }
  throw new SystoleError(
    "failed",
    `${path} does not describe a local cluster. Restore it, or choose another directory with --dir.`,
  );
}

function writeManifest(manifest: Manifest): void {
  replacePrivateFile(join(manifest.dir, MANIFEST), `${JSON.stringify(manifest)}\n`);
}

export function isNodeCount(value: unknown): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= MAX_NODES;
}
