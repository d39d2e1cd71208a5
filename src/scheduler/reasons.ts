// Why the scheduler decided as it did, as data. `explain.ts` and `wording.ts` put it into words.
import type { Failure } from "../cib/status.ts";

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

/** Why a node takes nothing new. */
export type Closure =
  | {
      readonly kind: "offline" | "lost" | "pending" | "leaving" | "standby" | "node-maintenance";
      readonly node: string;
    }
  | ({ readonly kind: "standby-after-failure" | "fenced-after-failure" } & Incident);

/** What adds to a node's score, or bans the node. */
export type ScoreSource =
  | Closure
  | { readonly kind: "not-opted-in" | "stickiness" }
  | { readonly kind: "location"; readonly constraint: string; readonly resource: string }
  | { readonly kind: "awaits-node"; readonly node: string }
  | ({ readonly kind: "hard-error" } & Incident)
  | ({ readonly kind: "failed-too-often"; readonly count: number; readonly threshold: number } & Incident)
  | { readonly kind: "with" | "apart" | "dependent"; readonly other: string; readonly origin: Origin };

/** Why an instance may run nowhere, whatever its scores. */
export type Veto =
  | { readonly kind: "removed" | "target-role" | "stop-all" | "no-quorum" }
  | { readonly kind: "stopped-for-running-twice"; readonly nodes: readonly string[] }
  | ({ readonly kind: "stopped-after-failure" | "misconfigured" } & Incident);

/** Why an instance is neither started nor stopped. */
export type Hold =
  | { readonly kind: "cluster-maintenance" | "maintenance" | "unmanaged" | "left-running" }
  | { readonly kind: "node-maintenance"; readonly node: string }
  | { readonly kind: "blocked-for-running-twice"; readonly nodes: readonly string[] }
  | ({ readonly kind: "blocked"; readonly by: "on-fail" | "fencing-off" | "no-fence" | "missing-agent" } & Incident);

/** Something that the instance depends on is down, is about to start, or is in no state to be relied on. */
export interface Dependence {
  readonly kind: "needs" | "restarts-with";
  readonly other: string;
  readonly origin: Origin;
}

/** Why an instance that runs has to stop, be it only to start again. */
export type StopCause =
  | Veto
  | Dependence
  | { readonly kind: "stopping" | "parameters-changed" | "agent-changed" | "banned" | "displaced" }
  | { readonly kind: "running-twice"; readonly nodes: readonly string[] }
  | ({ readonly kind: "failed" } & Incident);

/** Why an instance that ought to run will not. */
export type DownCause = Veto | Hold | Dependence | { readonly kind: "nowhere" };

/** Why an action can never run. */
export type Obstacle =
  | { readonly kind: "ordering-loop" }
  | { readonly kind: "stops-after"; readonly other: string }
  | { readonly kind: "awaits-start"; readonly other: string; readonly origin: Origin };

/** What an action that cannot run yet is waiting for in the end. */
export type Wait =
  Closure | { readonly kind: "action"; readonly action: string; readonly resource: string; readonly node: string };

export type Reason = ScoreSource | StopCause | DownCause | Obstacle | Wait;
