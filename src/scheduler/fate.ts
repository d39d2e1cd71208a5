// What becomes of an instance once it is placed: the fields that the second half of the pipeline fills in.
import type { Role } from "../cib/configuration.ts";
import type { Bar, DemoteCause, Dependence, DownCause, Obstacle, StopCause, Wait } from "./causes.ts";
import type { Node } from "./state.ts";

export interface Migration {
  readonly source: Node;
  readonly target: Node;
  /** The first of its three actions that has yet to be ordered, if any. */
  readonly next: "migrate_to" | "migrate_from" | "stop" | undefined;
}

export interface Fate {
  /** The role that it ends up in. An unpromoted instance is `Started`. */
  role: Role;
  /** It starts, or arrives by migration. */
  starts: boolean;
  stopCause: StopCause | undefined;
  /** It may go on running, but not start. */
  barredBy: Bar | undefined;
  downCause: DownCause | undefined;

  promotes: boolean;
  demoteCause: DemoteCause | undefined;
  /** It may stay promoted, but not be promoted. */
  promotionBarredBy: Dependence | undefined;
  /** Why it ends up unpromoted, although it was chosen. */
  unpromotedBy: Dependence | undefined;

  /** It moves without stopping. */
  migration: Migration | undefined;

  /** Why an action of its own was left out of the plan. */
  obstacle: Obstacle | undefined;
  wait: Wait | undefined;
}
