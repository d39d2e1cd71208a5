// The working state of one pass. Each stage fills in its own fields, and reads those of the stages before it.
import type { Configuration } from "../cib/configuration.ts";
import type { ClusterSettings, OnFail, ResourceSettings } from "../cib/settings.ts";
import type { Failure, InstanceStatus, NodeStatus, TicketState } from "../cib/status.ts";
import type { Colocation, Resource } from "./blueprint.ts";
import type { Fate } from "./fate.ts";
import type { Closure, Cordon, Hold, PromotionBar, Veto } from "./reasons.ts";
import type { Contribution, Scores, Totals } from "./scores.ts";

export interface Cluster {
  readonly configuration: Configuration;
  readonly settings: ClusterSettings;
  readonly quorum: boolean;
  readonly now: number;
  /** By name, bytewise. */
  readonly nodes: readonly Node[];
  readonly tickets: ReadonlyMap<string, TicketState>;
  /** As configured, then those of removed resources. */
  readonly instances: readonly Instance[];
  /** Each group once, or once for each replica of its clone. */
  readonly groups: readonly Group[];
  readonly clones: readonly Clone[];
  /** The instances of a primitive, a group or a clone: replica by replica, and within each as written. */
  readonly instancesOf: (configuredId: string) => readonly Instance[];
  recheckAt: number | undefined;
}

export interface Node {
  readonly index: number;
  readonly name: string;
  readonly status: NodeStatus;
  readonly attributes: ReadonlyMap<string, string>;
  readonly maintenance: boolean;
  readonly capacity: ReadonlyMap<string, number>;
  readonly cordon: Cordon | undefined;
  /** The primitives that a drain has told to leave. */
  readonly evicted: ReadonlySet<string>;
  closure: Closure | undefined;
  /** Set if it is to be fenced. It then takes no orders, and what it runs ends with it. */
  fence: Closure | undefined;
}

/** A node's record of an instance, where it says more than "stopped, and nothing is wrong". */
export interface Sighting {
  readonly node: Node;
  readonly record: InstanceStatus;
  /** It runs, or may, or is about to. */
  readonly active: boolean;
  readonly stopping: boolean;
  /** The failure that it has yet to recover from, unless that is to be ignored. */
  readonly failed: Failure | undefined;
  /** What is to be done about `failed`. Under `demote` the instance need not stop. */
  readonly response: OnFail | undefined;
  /** How the record differs from the configuration. `reloadable` parameters can change without a restart. */
  readonly outdated: "agent-changed" | "parameters-changed" | "reloadable" | undefined;
  /** Its failures no longer count, and are to be cleaned up. */
  forgiven: boolean;
}

export interface Group {
  readonly id: string;
  readonly settings: ResourceSettings;
  readonly members: Instance[];
}

export interface Clone {
  readonly id: string;
  readonly settings: ResourceSettings;
  /** How many replicas it is to have. */
  readonly size: number;
  /** What all its replicas think of each node. */
  readonly scores: Scores;
  /** By number. Those past `clone-max` stand for surplus copies, and have a veto. */
  readonly replicas: Replica[];
  /** The cordoned nodes on which the last plan had it promoted. */
  incumbents: readonly string[];
}

/** One copy of what a clone holds: a primitive, or the members of a group. */
export interface Replica {
  readonly clone: Clone;
  readonly number: number;
  readonly members: Instance[];
}

/** How a replica of a promotable clone fared in the choice of those to promote. */
export interface Candidacy {
  /** Its agent has set no promotion score, which counts as -1. */
  isUnscored?: boolean;
  /** The sum of the contributions, which are all for the node that it runs on. */
  score: number;
  readonly contributions: Contribution[];
  /** Why it is not promoted. */
  bar: PromotionBar | undefined;
}

/** One copy of a primitive that the cluster is asked to run. */
export interface Instance extends Fate {
  /** Unique: the primitive's id, with `:N` in any clone. */
  readonly id: string;
  /** Its name in records and actions: without a number in an anonymous clone. */
  readonly lane: string;
  /** Undefined for a resource that has left the configuration. */
  readonly resource: Resource | undefined;
  readonly group: Group | undefined;
  readonly replica: Replica | undefined;
  /**
   * The colocations in which it is the dependent, and those in which it is the primary. Placement fills them in: of a
   * clone, they name the instance that it ended up beside.
   */
  readonly primaries: Colocation<Instance>[];
  readonly dependents: Colocation<Instance>[];
  /** What needed it, or what it needed, before one of the two was removed. */
  readonly formerlyNeededBy: Instance[];
  readonly formerlyNeeded: Instance[];

  // What is known of it.
  /** By the node's index. The replicas of an anonymous clone share them. */
  readonly records: (InstanceStatus | undefined)[];
  /** Each belongs to one instance only. */
  readonly sightings: Sighting[];
  /** Whether `resource-discovery` lets it be probed there. */
  discoverable: (node: Node) => boolean;
  /** Where it is active, apart from nodes that are to be fenced, and from strays. A migration has both its ends here. */
  copies: readonly Sighting[];
  /** Failed probes and unexpected copies, beside a copy that stays. They are stopped, and disturb nothing. */
  strays: readonly Sighting[];
  /** The node that it sticks to. */
  home: Node | undefined;

  // What limits it.
  veto: Veto | undefined;
  hold: Hold | undefined;
  /** A dependent that has to stop before it, and cannot. */
  pinnedBy: Instance | undefined;
  /** Nobody knows whether it runs, and nobody may ask. */
  unseen: boolean;
  /** Why it may run, but not be promoted, whatever its scores. */
  promotionVeto: PromotionBar | undefined;

  // Where it goes.
  readonly scores: Scores;
  /** Its scores before any colocation. */
  ownTotals: Totals;
  /** The nodes that shared the best score, if the number of resources on each decided among them. */
  tied: readonly Node[];
  /** Its choice. It may still be unable to leave its node, or to start. */
  choice: Node | undefined;
  node: Node | undefined;
  /** It is to be promoted on `node`, or to stay so. */
  promoted: boolean;
  /** Set in a promotable clone. The members of a replica share it. */
  candidacy: Candidacy | undefined;
}

/** Whether it stays as it is, wherever it would rather be. */
export function isFixed(instance: Instance): boolean {
  return instance.hold !== undefined || instance.pinnedBy !== undefined;
}

export function isAnonymous({ replica }: Instance): boolean {
  return replica !== undefined && !replica.clone.settings.globallyUnique;
}

export function isInMaintenance({ hold }: Instance): boolean {
  return hold?.kind === "cluster-maintenance" || hold?.kind === "node-maintenance" || hold?.kind === "maintenance";
}

/** Its copies are the two ends of one live migration, and so it does not run twice. */
export function isMigrating({ copies }: Instance): boolean {
  const migration = copies.find(({ record }) => record.migration)?.record.migration;
  if (!migration || copies.length !== 2) return false;
  return copies.every(({ node }) => node.name === migration.source || node.name === migration.target);
}

export function takesOrders(node: Node): boolean {
  return node.status.state === "online" && !node.fence;
}

export function recheckBy(cluster: Cluster, time: number | undefined): void {
  if (time !== undefined && time > cluster.now) cluster.recheckAt = Math.min(time, cluster.recheckAt ?? time);
}
