import type { LaneAction } from "../cib/status.ts";

export interface Action {
  readonly id: number;
  /** An action with neither `resource` nor `node` is a mere ordering point. */
  readonly action: LaneAction | "fence" | "unfence" | "shutdown" | "point";
  /** As the node's record names it. */
  readonly resource?: string;
  readonly node?: string;
  /** The clone that the instance belongs to, and its number there. */
  readonly replica?: { readonly clone: string; readonly number: number };
  /** The other node of a `migrate_to` or a `migrate_from`. */
  readonly peer?: string;
  /** What a `notify` tells of. */
  readonly notification?: { readonly type: "pre" | "post"; readonly operation: LaneAction };
  /** The actions that must end first. Whatever has none may run now. */
  readonly after: readonly number[];
  /** The node has it already, so it is only waited for. */
  readonly inFlight?: true;
  /** Why a node is fenced. */
  readonly cause?: "lost" | "failure";
  /** The resource whose failure calls for the fence. */
  readonly causedBy?: string;
}

export interface Plan {
  readonly actions: readonly Action[];
  /** The wall-clock time at which the same input would give another plan, such as when a failure expires. */
  readonly recheckAt?: number;
}
