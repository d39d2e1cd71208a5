// Why the scheduler decided as it did, as data. `explain.ts` and `wording.ts` put it into words.
import type { Role, Rule } from "../cib/configuration.ts";
import type { RuleContext } from "../cib/rules.ts";
import type { Failure } from "../cib/status.ts";
import type { DemoteCause, Dependence, DownCause, Obstacle, StopCause, Wait } from "./causes.ts";
import type { VolumeScore, VolumeVeto } from "./volumes/reasons.ts";

export interface Incident {
  readonly resource: string;
  readonly node: string;
  readonly failure: Failure;
}

/** What ties two resources together. */
export interface Origin {
  readonly kind: "group" | "colocation" | "order";
  readonly id: string;
}

/** A ticket that a constraint asks for, and that the cluster is without. */
export interface MissingTicket {
  readonly ticket: string;
  readonly constraint: string;
  readonly state: "never-granted" | "revoked" | "standby";
}

/** Why a node takes nothing new. */
export type Closure =
  | {
      readonly kind: "offline" | "lost" | "pending" | "leaving" | "standby" | "node-maintenance";
      readonly node: string;
    }
  /** It is fenced: its `terminate` attribute asks for that, or `no-quorum-policy=fence` does. */
  | { readonly kind: "terminate" | "fenced-without-quorum"; readonly node: string }
  | ({ readonly kind: "fenced-for-ticket"; readonly node: string; readonly resource: string } & MissingTicket)
  | ({ readonly kind: "standby-after-failure" | "fenced-after-failure" } & Incident);

/** The node keeps what it has, and neither takes nor promotes anything else. */
export interface Cordon {
  readonly kind: "cordoned";
  readonly node: string;
  readonly draining: boolean;
}

/** What adds to a node's score, or bans the node. */
export type ScoreSource =
  | Closure
  | Cordon
  /** A drain of the node has let it go. */
  | { readonly kind: "evicted"; readonly node: string }
  | VolumeScore
  | { readonly kind: "not-opted-in" | "stickiness" }
  /** `resource` is the id that the constraint names. A `rule` comes with what it held in. */
  | {
      readonly kind: "location";
      readonly constraint: string;
      readonly resource: string;
      readonly rule?: Rule;
      readonly context?: RuleContext;
    }
  | { readonly kind: "awaits-node"; readonly node: string }
  | ({ readonly kind: "hard-error" | "stopped-after-failure" } & Incident)
  | ({ readonly kind: "failed-too-often"; readonly count: number; readonly threshold: number } & Incident)
  /** `attribute` is one of the node's `#health` attributes, or `node-health-base`. */
  | { readonly kind: "health"; readonly node: string; readonly attribute: string; readonly value: string }
  /** `shutdown-lock` keeps it for `node`. */
  | { readonly kind: "shutdown-lock"; readonly node: string; readonly until?: number }
  /** `resource-discovery=exclusive` names other nodes only. */
  | { readonly kind: "not-discovered"; readonly constraint: string }
  /** `needed` covers what must run with it too. */
  | { readonly kind: "no-capacity"; readonly attribute: string; readonly needed: number; readonly free: number }
  /** The node has as many replicas as it may. */
  | { readonly kind: "clone-node-max"; readonly clone: string; readonly limit: number }
  /** What the agent has put in the node attribute. */
  | { readonly kind: "promotion-score"; readonly attribute: string }
  /** `other` is an instance's id, or a clone's. `role` is the one that the colocation asks of `other`. */
  | {
      readonly kind: "with" | "apart" | "dependent";
      readonly other: string;
      readonly origin: Origin;
      readonly role?: Role;
    };

/** Why an instance may run nowhere, whatever its scores. */
export type Veto =
  | VolumeVeto
  | { readonly kind: "removed" | "target-role" | "stop-all" | "no-quorum" }
  | { readonly kind: "stopped-for-running-twice"; readonly nodes: readonly string[] }
  /** A copy more than the clone is to have. */
  | { readonly kind: "clone-max"; readonly clone: string; readonly limit: number }
  | ({ readonly kind: "no-ticket" } & MissingTicket)
  | ({ readonly kind: "stopped-after-failure" | "misconfigured" } & Incident);

/** Why a replica of a promotable clone is not promoted. */
export type PromotionBar =
  | Cordon
  /** `promotion-banned`: its candidacy sums to less than 0, and the contributions say why. */
  | { readonly kind: "not-running" | "target-role-unpromoted" | "demoted-without-quorum" | "promotion-banned" }
  | { readonly kind: "no-promotion-score"; readonly attribute: string; readonly node: string }
  /** `winners` are the nodes of the replicas that took the places. */
  | { readonly kind: "promoted-max" | "promoted-node-max"; readonly limit: number; readonly winners: readonly string[] }
  /** It stays in the role that it has, as it is neither started nor stopped. */
  | { readonly kind: "role-held" }
  | ({ readonly kind: "no-ticket" } & MissingTicket)
  | ({ readonly kind: "demoted-after-failure" } & Incident);

/** Why an instance is neither started nor stopped. */
export type Hold =
  | { readonly kind: "cluster-maintenance" | "maintenance" | "unmanaged" | "left-running" }
  | { readonly kind: "node-maintenance"; readonly node: string }
  | ({ readonly kind: "frozen-for-ticket" } & MissingTicket)
  | { readonly kind: "blocked-for-running-twice"; readonly nodes: readonly string[] }
  | ({ readonly kind: "blocked"; readonly by: "on-fail" | "fencing-off" | "no-fence" | "missing-agent" } & Incident);

export type { DemoteCause, Dependence, DownCause, Obstacle, StopCause, Wait };

export type Reason = ScoreSource | DemoteCause | DownCause | PromotionBar | Obstacle | Wait;
