/** Time is an input. Every rule of the protocol reads `now`; `wall` only dates things and feeds date rules. */
export interface Instant {
  /** Monotonic, in milliseconds. */
  readonly now: number;
  /** Milliseconds since 1970. */
  readonly wall: number;
}

export const HEARTBEAT_MS = 250;

/** A member is heard if its count has moved this recently. */
export const HEARD_MS = 750;

/**
 * How long an observer must have heard a majority before it blames anyone for silence: a second for the slowest member
 * to find the store again, and time for its heartbeat to be seen.
 */
export const GRACE_MS = 1300;

/** How long the controller may be silent before the first member stands, and how long each next one waits. */
export const TAKEOVER_MS = 1000;

/** A candidate that has no majority by then gives up. */
export const CANDIDACY_MS = 3000;

/** Heartbeats cease when the main thread has been stuck for this long. */
export const STUCK_MS = 10_000;

/** A disk that has not synced the ledger in this time is reported. */
export const SAVE_MS = 5000;

/**
 * A member that is heard, but has ignored the controller for this long, is lost all the same.
 * A controller whose write has not been committed in this time steps down.
 */
export const ANSWER_MS = 20_000;

/** A request that has not been repeated for this long is dropped: a client that gave up wants nothing done. */
export const REQUEST_LIFE_MS = 2000;
