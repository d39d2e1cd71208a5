// The odds that `--favour` changes, so that seeds search one part of the protocol harder.

export interface Skew {
  readonly nodes: readonly number[];
  readonly resources: readonly number[];
  readonly cloneShares: readonly number[];
  /** The agents of the resources that are not cloned. */
  readonly plainTypes: readonly string[];
  readonly promotableShare: number;
  readonly migratingShare: number;
  /** Every seed has drains and budgets. */
  readonly drains?: true;
  /** How likely an agent is to be slow. Without these, it is drawn like the other mishaps. */
  readonly slowness?: readonly number[];
  /** These are in every history, each as often as it is named. */
  readonly troubles: readonly string[];
  /** Scales the share of all the other troubles. */
  readonly otherTroubles: number;
  readonly gapMs: readonly [least: number, most: number];
  readonly troubledMs: readonly [least: number, most: number];
}

export const EVEN: Skew = {
  nodes: [1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 5, 5, 5, 6, 7],
  resources: [1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 10],
  cloneShares: [0, 0.4, 0.7],
  plainTypes: ["volume", "service", "service"],
  promotableShare: 0.65,
  migratingShare: 0.5,
  troubles: [],
  otherTroubles: 1,
  gapMs: [700, 4000],
  troubledMs: [10_000, 40_000],
};

/** Few resources, all of which can migrate, and are moved often and slowly. */
const MIGRATION: Skew = {
  nodes: [3, 3, 3, 4, 5],
  resources: [1, 1, 2, 2, 3],
  cloneShares: [0, 0.6, 1],
  plainTypes: ["service"],
  promotableShare: 0.1,
  migratingShare: 1,
  slowness: [0.1, 0.4, 0.7],
  troubles: ["move", "move", "standby", "standby", "ban"],
  otherTroubles: 0.6,
  gapMs: [300, 1500],
  troubledMs: [8000, 20_000],
};

/** Room to move, enough resources for a budget to bite, and fewer of the faults that leave no controller. */
const DRAIN: Skew = {
  ...EVEN,
  nodes: [3, 3, 4, 5],
  resources: [2, 3, 4, 6],
  drains: true,
  slowness: [0, 0.2, 0.6],
  otherTroubles: 0.5,
  gapMs: [500, 2500],
  troubledMs: [10_000, 25_000],
};

export const FAVOURS = new Map([
  ["migration", MIGRATION],
  ["drain", DRAIN],
]);
