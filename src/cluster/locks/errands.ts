// What one node is asked about locks, as only a node has the paths and Ceph's keys. It passes no state machine.
import type { Question, Reply } from "../checkups.ts";

/** A volume or a plain primitive, as its lock agent is told of it. */
export interface LockSite {
  /** What users call it: the name of the volume, or the id of the primitive. */
  readonly id: string;
  /** The primitive that takes its lock. */
  readonly resource: string;
  readonly type: "pv" | "rbd";
  readonly parameters: Readonly<Record<string, string>>;
}

const KINDS = ["claim", "writer", "watcher", "advisory", "record", "flock"] as const;

/** As the storage reports it. What the storage does not say is empty. */
export interface Lock {
  readonly kind: (typeof KINDS)[number];
  /** `CLUSTER/NODE/GENERATION` if systole took it, else Ceph's id of the lock. */
  readonly name: string;
  /** A client of Ceph, or a process. */
  readonly client: string;
  /** A client's address, or a path. */
  readonly address: string;
  readonly resource: string;
  /** When it was taken, in milliseconds since 1970. */
  readonly since?: number;
}

export type Task =
  | { readonly type: "look"; readonly sites: readonly LockSite[]; readonly question?: Question }
  | { readonly type: "break"; readonly site: LockSite; readonly locks: readonly Lock[] };

/** It is repeated, unchanged, until it is answered, and carried out once. */
export interface Errand {
  readonly id: string;
  readonly who: string;
  readonly task: Task;
}

export type Reading = { readonly locks: readonly Lock[] } | { readonly trouble: string };

export interface ErrandReport {
  /** One for each site. After a break that succeeded, it has no locks. */
  readonly readings: readonly Reading[];
  /** To the question, if there was one and the node's release knows of questions. */
  readonly reply?: Reply;
}

export const AGENT_TIMEOUT_MS = { look: 15_000, break: 60_000 } as const;

/** How long a node that is alive may take over an errand. */
export function patienceMs({ type }: Task): number {
  return AGENT_TIMEOUT_MS[type] + 3000;
}

/** Tells a lock from every other on its volume, past or future. The agents compare the same text. */
export function identityOf({ kind, name, client, address, resource }: Lock): string {
  return [kind, name, client, address, resource].join("\t");
}

/** Reads what an agent's `locks` action has printed. */
export function readLocks(printed: string): Lock[] {
  return printed.split("\n").flatMap((line) => {
    const [tag, word, name = "", client = "", address = "", resource = "", sinceS = ""] = line.split("\t");
    const kind = KINDS.find((known) => known === word);
    if (tag !== "lock" || kind === undefined) return [];
    return { kind, name, client, address, resource, ...(/^\d+$/.test(sinceS) && { since: Number(sinceS) * 1000 }) };
  });
}

/** Who took it, if a systole cluster did. */
export function ownerOf({ kind, name }: Lock): { readonly cluster: string; readonly node: string } | undefined {
  if (kind !== "claim" && kind !== "record" && kind !== "flock") return undefined;
  const [, cluster, node] = /^([^/]+)\/([^/]+)\/\d+\.\d+$/.exec(name) ?? [];
  return cluster === undefined || node === undefined ? undefined : { cluster, node };
}

/** Such as `node1`, or `client.4312 at 10.0.0.7:0/2844`. */
export function holderOf(lock: Lock): string {
  const isOnPath = lock.kind === "record" || lock.kind === "flock";
  const stranger = [lock.client, isOnPath ? "" : lock.address].filter(Boolean).join(" at ");
  return ownerOf(lock)?.node ?? (stranger || "an unknown holder");
}

/** Such as `the advisory lock "kubelet_lock_magic_host7" of client.4312 at 10.0.0.7:0/2844`. */
export function describeLock(lock: Lock): string {
  const noun = {
    claim: "claim",
    writer: "write lock",
    watcher: "watch",
    advisory: `advisory lock "${lock.name}"`,
    record: "owner record",
    flock: "flock",
  }[lock.kind];
  return `the ${noun} of ${holderOf(lock)}`;
}
