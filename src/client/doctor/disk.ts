// What this machine's own files say of a cluster, for when the cluster cannot speak.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Ledger } from "../../cluster/ledger.ts";
import type { Ballot } from "../../cluster/voter.ts";
import { decode } from "../../store/format.ts";

export function isLocalCluster(dir: string): boolean {
  return existsSync(join(dir, "local.json"));
}

/** By the node's name: every machine's directory in a local cluster, or else the one node's. */
export function nodeDirsIn(dir: string): Map<string, string> {
  if (isLocalCluster(dir)) {
    const names = readdirSync(dir).filter((name) => /^(node\d+|witness)$/.test(name));
    return new Map(names.map((name) => [name, join(dir, name)]));
  }
  const identity = readStored(join(dir, "node.json")) as { name?: string } | undefined;
  const wasNode = ["node.json", "systole.log"].some((file) => existsSync(join(dir, file)));
  return new Map(wasNode ? [[identity?.name ?? "this-node", dir]] : []);
}

/** The one with the latest configuration. Its last write may not have been committed. */
export function latestLedgerIn(dir: string): Ledger | undefined {
  return [...nodeDirsIn(dir).values()]
    .flatMap((home) => (readStored(join(home, "ledger.json")) as { ballot?: Ballot } | undefined)?.ballot?.ledger ?? [])
    .sort((left, right) => left.edition.version - right.edition.version)
    .at(-1);
}

/** Undefined if it is absent, damaged or of a later format. */
export function readStored(path: string): unknown {
  try {
    return decode(readFileSync(path, "utf8"), path);
  } catch {
    return undefined;
  }
}
