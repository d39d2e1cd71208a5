// Why an instance changes, and why an action waits or is left out. `reasons.ts` has why it goes where it goes.
import type { OrderedAction } from "../cib/configuration.ts";
import type { Closure, Hold, Incident, Origin, Veto } from "./reasons.ts";
import type { Gate } from "./volumes/reasons.ts";

/** Something that the instance depends on is down, is about to start, or is in no state to be relied on. */
export interface Dependence {
  readonly kind: "needs" | "restarts-with";
  /** An instance's id, or a clone's if no one replica is to blame. */
  readonly other: string;
  readonly origin: Origin;
  /** It is the promotion of `other` that counts. */
  readonly role?: "Promoted";
  /** That many replicas of `other` must run (`clone-min`). */
  readonly minimum?: number;
  /** The replica of `other` must be on this node (`interleave`). */
  readonly node?: string;
}

/** Why an instance may go on running, but not start. */
export type Bar = Dependence | Gate;

/** Why an instance that runs has to stop, be it only to start again. */
export type StopCause =
  | Veto
  | Bar
  | { readonly kind: "stopping" | "clone-removed" | "parameters-changed" | "agent-changed" | "banned" | "displaced" }
  | { readonly kind: "running-twice"; readonly nodes: readonly string[] }
  /** A live migration has begun, and cannot be finished. */
  | { readonly kind: "migration-abandoned"; readonly source: string; readonly target: string }
  | ({ readonly kind: "failed" } & Incident);

/** Why a promoted instance is demoted, be it only to be promoted again. For `not-chosen`, its candidacy says more. */
export type DemoteCause = StopCause | { readonly kind: "not-chosen" | "demoting" };

/** Why an instance that ought to run will not. */
export type DownCause = Veto | Hold | Bar | { readonly kind: "nowhere" };

/** Why an action can never run. */
export type Obstacle =
  | { readonly kind: "ordering-loop" }
  | { readonly kind: "stops-after"; readonly other: string }
  /** `other` is a surplus copy that cannot be stopped. */
  | { readonly kind: "no-room-in-clone"; readonly clone: string; readonly other: string }
  | { readonly kind: "awaits-start"; readonly other: string; readonly origin: Origin }
  /** An order puts it after an action that `other` is not free to take. */
  | { readonly kind: "awaits-action"; readonly other: string; readonly action: OrderedAction }
  | { readonly kind: "no-quorum-to-fence"; readonly node: string };

/** What an action that cannot run yet is waiting for in the end. */
export type Wait =
  | Closure
  | { readonly kind: "unfencing"; readonly node: string }
  | { readonly kind: "action"; readonly action: string; readonly resource: string; readonly node: string };
