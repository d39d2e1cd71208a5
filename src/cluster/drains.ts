// A drain: what is asked, what the ledger keeps of it, and what the overview tells of it.

export interface DrainOptions {
  readonly timeoutMs: number;
  /** In place of a pod's own grace period. */
  readonly graceMs?: number;
  /** From a consumer's stop until its volumes are released. */
  readonly detachTimeoutMs: number;
  /** From that release until the consumer is healthy elsewhere. */
  readonly reattachTimeoutMs: number;
  /** How often an eviction that has failed is tried again. */
  readonly retries: number;
  /** How many resources with volumes may be on their way at once. */
  readonly volumesAtOnce: number;
  /** After the timeout, stop what is left whatever the budgets say. It bypasses no lock and no fence. */
  readonly force: boolean;
  /** Clones that run on every node stay. Otherwise they are stopped last. */
  readonly ignoreEverywhere: boolean;
  readonly leaveUnmanaged: boolean;
  /** What has nowhere to go, such as the consumer of a local volume, stays behind. Otherwise the drain fails at once. */
  readonly leavePinned: boolean;
}

export const DEFAULT_DRAIN_OPTIONS: DrainOptions = {
  timeoutMs: 600_000,
  detachTimeoutMs: 120_000,
  reattachTimeoutMs: 180_000,
  retries: 2,
  volumesAtOnce: 1,
  force: false,
  ignoreEverywhere: false,
  leaveUnmanaged: false,
  leavePinned: false,
};

export interface DrainOutcome {
  readonly type: "done" | "failed" | "timed-out" | "cancelled";
  /** Whole sentences, each with its remedy. After a timeout, one for each thing that was still pending. */
  readonly reasons: readonly string[];
}

/** What a budget or the queue has let go. Only a committed one is acted on, so every controller counts it. */
export interface Eviction {
  /** The primitives that leave together. */
  readonly resources: readonly string[];
  /** Wall clock, in milliseconds since 1970. */
  readonly at: number;
  /** It was let go after the timeout, whatever the budgets said. */
  readonly forced?: true;
}

/** The ledger keeps the latest of each node, also when it has ended, so that a client can come back for the outcome. */
export interface Drain {
  /** That of the request that began it. */
  readonly id: string;
  readonly node: string;
  readonly who: string;
  /** Wall clock, in milliseconds since 1970. */
  readonly at: number;
  readonly options: DrainOptions;
  /** The primitives that were on the node. */
  readonly resources: readonly string[];
  readonly evictions: readonly Eviction[];
  /** A primitive for each time that it was tried again. */
  readonly retried?: readonly string[];
  /** How long it had run when it was last written. A new controller goes on from there, as its wall clock may differ. */
  readonly spentMs?: number;
  readonly outcome?: DrainOutcome;
  /** As they were when it ended, unless it was cancelled. */
  readonly departures?: readonly Departure[];
}

export type DrainStep =
  "queued" | "handing-over" | "migrating" | "stopping" | "releasing" | "starting" | "moved" | "stopped" | "staying";

export interface Departure {
  readonly resource: string;
  readonly step: DrainStep;
  readonly to?: string;
  /** While it is queued: how it will leave, if not by a plain stop. */
  readonly by?: "handing-over" | "migrating";
  readonly volumes: readonly string[];
  /** What it waits for while queued or releasing, such as "the budget db-budget". Otherwise a clause on its state. */
  readonly why?: string;
}

export interface DrainOverview extends Pick<Drain, "id" | "node" | "who" | "at" | "options" | "outcome"> {
  /** In the order in which they leave. */
  readonly departures: readonly Departure[];
}

/** What a drain would do if it began now. With `obstacles`, each a sentence with its remedy, it would fail at once. */
export interface DrainPlan {
  readonly departures: readonly Departure[];
  readonly obstacles: readonly string[];
}
