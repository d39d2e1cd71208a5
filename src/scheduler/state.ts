// The working state of one pass. Each stage fills in its own fields, and reads those of the stages before it.
import type { Configuration, Role } from "../cib/configuration.ts";
import type { ClusterSettings } from "../cib/settings.ts";
import type { Failure, InstanceStatus, NodeStatus } from "../cib/status.ts";
import type { Colocation, Need, Resource, Rivalry, Sequence } from "./blueprint.ts";
import type { Closure, Dependence, DownCause, Hold, Obstacle, StopCause, Veto, Wait } from "./reasons.ts";
import type { Scores, Totals } from "./scores.ts";

export interface Cluster {
  readonly configuration: Configuration;
  readonly settings: ClusterSettings;
  readonly quorum: boolean;
  readonly now: number;
  /** By name, bytewise. */
  readonly nodes: readonly Node[];
  /** In the order of placement, then those of removed resources. */
  readonly instances: readonly Instance[];
  readonly sequences: readonly Sequence<Instance>[];
  readonly rivalries: readonly Rivalry<Instance>[];
  recheckAt: number | undefined;
}

export interface Node {
  readonly index: number;
  readonly name: string;
  readonly status: NodeStatus;
  readonly attributes: ReadonlyMap<string, string>;
  readonly maintenance: boolean;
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
  /** How the record differs from the configuration. */
  readonly outdated: "agent-changed" | "parameters-changed" | undefined;
  /** Its failures no longer count, and are to be cleaned up. */
  forgiven: boolean;
}

/** One copy of a primitive that the cluster is asked to run. */
export interface Instance {
  readonly id: string;
  /** Undefined for a resource that has left the configuration. */
  readonly resource: Resource | undefined;
  /** The colocations in which it is the dependent, and those in which it is the primary. */
  readonly primaries: Colocation<Instance>[];
  readonly dependents: Colocation<Instance>[];
  readonly needs: Need<Instance>[];
  readonly neededBy: Need<Instance>[];
  /** What needed it, or what it needed, before one of the two was removed. */
  readonly formerlyNeededBy: Instance[];
  readonly formerlyNeeded: Instance[];

  // What is known of it.
  /** By the node's index. */
  readonly records: (InstanceStatus | undefined)[];
  readonly sightings: Sighting[];
  /** Where it is active, apart from nodes that are to be fenced, and from strays. */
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

  // Where it goes.
  readonly scores: Scores;
  /** Its scores before any colocation. */
  ownTotals: Totals;
  /** The nodes that shared the best score, if the number of resources on each decided among them. */
  tied: readonly Node[];
  /** Its choice. It may still be unable to leave its node, or to start. */
  choice: Node | undefined;
  node: Node | undefined;

  // What becomes of it.
  role: Role;
  starts: boolean;
  stopCause: StopCause | undefined;
  /** It may go on running, but not start. */
  barredBy: Dependence | undefined;
  downCause: DownCause | undefined;
  /** Why an action of its own was left out of the plan. */
  obstacle: Obstacle | undefined;
  wait: Wait | undefined;
}

/** Whether it stays as it is, wherever it would rather be. */
export function isFixed(instance: Instance): boolean {
  return instance.hold !== undefined || instance.pinnedBy !== undefined;
}

export function isInMaintenance({ hold }: Instance): boolean {
  return hold?.kind === "cluster-maintenance" || hold?.kind === "node-maintenance" || hold?.kind === "maintenance";
}

export function takesOrders(node: Node): boolean {
  return node.status.state === "online" && !node.fence;
}

export function recheckBy(cluster: Cluster, time: number | undefined): void {
  if (time !== undefined && time > cluster.now) cluster.recheckAt = Math.min(time, cluster.recheckAt ?? time);
}
