// What the nodes have observed. With the configuration and the time, it is all that the scheduler knows.
import type { Role } from "./configuration.ts";

/** What can be put in a resource's lane. `cleanup` and `refresh` probe; `delete` makes the node forget the resource. */
export type LaneAction =
  | "probe"
  | "start"
  | "stop"
  | "promote"
  | "demote"
  | "migrate_to"
  | "migrate_from"
  | "reload"
  | "notify"
  | "cleanup"
  | "refresh"
  | "delete";

/** How an agent's run ended. `missing` means that it could not be launched at all. */
export type Ending = "exited" | "timeout" | "missing";

export interface AgentResult {
  readonly ending: Ending;
  /** An OCF exit code: 1 after a timeout or a signal, 5 for a missing agent. */
  readonly rc: number;
  readonly exitReason?: string;
}

/** The latest failure of one operation, and how often that operation has failed since the last cleanup. */
export interface Failure extends AgentResult {
  /** A probe is a `monitor` with an interval of 0. */
  readonly action: string;
  readonly intervalMs: number;
  /** INFINITY for a failed stop, and for a failed start under `start-failure-is-fatal`. */
  readonly count: number;
  /** Wall clock, in milliseconds since 1970. */
  readonly at: number;
  /** When the controller first heard of it, by its own clock. Expiry counts from this, where it is known. */
  readonly seenAt?: number;
  /** It counts towards `migration-threshold`, but `on-fail` no longer applies. Only a CIB's status has such. */
  readonly countOnly?: true;
}

export interface Migration {
  readonly source: string;
  readonly target: string;
}

/** One instance of a primitive, as one node knows it. A node that has never been asked about it has no such record. */
export interface InstanceStatus {
  /** The primitive's id; with `:N` in a unique clone. An anonymous clone has one record on each node, with no number. */
  readonly resource: string;
  /** The agent that the record is about, such as `ocf:heartbeat:Dummy`. The configuration may name another by now. */
  readonly agent: string;
  /** As of the last operation that ended. Whatever may be running counts as running, even after a failure. An unpromoted instance is `Started`. */
  readonly role: Role | "Unknown";
  /** What it was started or found with, last failed with, or a pending start's order brought. Else absent. */
  readonly parameters?: Readonly<Record<string, string>>;
  /** The parameters whose change its agent can take by a reload. */
  readonly reloadable?: readonly string[];
  /** It runs as an instance of a clone, which the configuration may have lost since. A CIB does not say. */
  readonly cloned?: true;
  /**
   * The live migration that it is part of: from when its `migrate_to` or `migrate_from` is ordered until it is next
   * stopped or started. The source stays `Started` until its stop; the target is `Started` once `migrate_from` has ended.
   */
  readonly migration?: Migration;
  /** The node from which a live migration may bring it here, before any agent has run here. */
  readonly awaits?: string;
  /** It was demoted in order to be stopped, and is not monitored until its next operation. */
  readonly stopFollows?: true;
  /** The failure that it has not recovered from. A stop that succeeds clears it. */
  readonly failed?: Failure;
  readonly failures: readonly Failure[];
  /** Ordered, queued or in flight, oldest first. Recurring monitors are left out. */
  readonly pending: readonly LaneAction[];
}

type HasRole = Pick<InstanceStatus, "role">;

/** It is not known to be stopped. */
export function mayRun({ role }: HasRole): boolean {
  return role !== "Stopped";
}

/** The two ways in which a node comes to run an instance. */
export function bringsUp(action: LaneAction): boolean {
  return action === "start" || action === "migrate_from";
}

/** It has been ordered to come up. */
export function isArriving({ pending }: Pick<InstanceStatus, "pending">): boolean {
  return pending.some(bringsUp);
}

/** It was started or found running, and has not stopped since. */
export function isActive<T extends HasRole>(instance: T): instance is T & { readonly role: Exclude<Role, "Stopped"> } {
  return instance.role !== "Stopped" && instance.role !== "Unknown";
}

export interface Machine {
  readonly cores: number;
  readonly memoryBytes: number;
}

export interface NodeStatus {
  readonly name: string;
  /**
   * - `online` takes orders.
   * - `pending` is alive but takes no orders yet; its instances are as last known.
   * - `lost` is silent or condemned; its instances may still run until it is fenced.
   * - `offline` runs nothing.
   */
  readonly state: "online" | "pending" | "lost" | "offline";
  /** It has asked to shut down. */
  readonly leaving: boolean;
  /** Whether anything could fence it. If not, a failure that calls for a fence blocks the resource instead. */
  readonly fenceable: boolean;
  /** Its instances are all that it can be running, so its fence holds up nothing else. A CIB cannot vouch for that. */
  readonly accountedFor?: true;
  /** The controller runs there, so it is fenced last. */
  readonly leads?: true;
  /** Its place in the status section of a CIB, by which anonymous replicas are numbered. Without, its name decides. */
  readonly position?: number;
  /** It has been unfenced since it last came up. */
  readonly unfenced?: true;
  /** The resources that `shutdown-lock` keeps for it while it is away, each with the wall-clock time of its shutdown. */
  readonly locks?: readonly { readonly resource: string; readonly since: number }[];
  /** The primitives that a drain has told to leave it, and the grace period that it gives pods in place of their own. */
  readonly eviction?: { readonly resources: readonly string[]; readonly graceMs?: number };
  /** What its machine has. Pods' requests count against this where the node declares no capacity. */
  readonly machine?: Machine;
  /** Attributes that last until it reboots. Fail counts are not among them. */
  readonly attributes: Readonly<Record<string, string>>;
  readonly instances: readonly InstanceStatus[];
}

/** Two primitives, of which `then` needs `first`, and so stops before it. */
export interface Dependency {
  readonly first: string;
  readonly then: string;
}

export interface TicketState {
  readonly name: string;
  readonly granted: boolean;
  readonly standby: boolean;
  /** It has been granted at some time, so being without it is a loss. */
  readonly wasGranted: boolean;
}

export interface ClusterStatus {
  readonly quorum: boolean;
  /** A CIB says that the cluster has had quorum, so that being without it is a loss. Live nodes judge that themselves. */
  readonly hadQuorum?: true;
  readonly tickets?: readonly TicketState[];
  readonly nodes: readonly NodeStatus[];
  /** Dependencies that left the configuration with a deleted resource, and still order its stop. */
  readonly formerDependencies: readonly Dependency[];
}
