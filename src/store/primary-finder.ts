import { majorityOf } from "../cluster/ledger.ts";
import { StoreError } from "./caller.ts";
import { Link } from "./link.ts";
import { areStranded, viewOf, weightiest, type SentinelView } from "./opinion.ts";
import { formatEndpoint, isSameEndpoint, type Endpoint, type SentinelSet } from "./sentinel-set.ts";

const SENTINEL_TIMEOUT_MS = 500;
const HURRIED_PACE_MS = 100;
/** A primary that is cut off from its Sentinels goes on answering, so they are asked in turn even while all seems well. */
const CALM_PACE_MS = 1000;
const HURRY_LASTS_MS = 1000;
/** A set that was built anew counts its epochs from 0, and must not be outvoted for ever by a Sentinel that is gone. */
const FORGET_AFTER_MS = 10_000;

interface Sentinel {
  readonly link: Link;
  isBeingAsked: boolean;
  /** The last that it gave. It outlasts a silence, so that a Sentinel that lags cannot lead back to an old primary. */
  opinion?: SentinelView;
  /** Why the last question got no answer. */
  trouble?: string;
}

/**
 * Keeps track of a Sentinel set's primary, until it is closed. ioredis would ask one Sentinel after
 * another, and only when a connection closes; here all are asked side by side, again and again, and none is waited for.
 */
export class PrimaryFinder {
  /** Resolves when a majority of the Sentinels have answered, or else each has been tried once. */
  readonly looked: Promise<void>;
  readonly #name: string;
  readonly #sentinels: readonly Sentinel[];
  readonly #onPrimary: (primary: Endpoint) => void;
  #isClosed = false;
  #endFirstLook = (): void => undefined;
  #primary: Endpoint | undefined;
  #timer: NodeJS.Timeout | undefined;
  #looks = 0;
  #hurry = { sinceMs: 0, untilMs: 0 };

  /** Calls back with the primary, and then with each new one. */
  constructor(set: SentinelSet, onPrimary: (primary: Endpoint) => void) {
    this.#onPrimary = onPrimary;
    this.#name = set.name;
    this.looked = new Promise((resolve) => (this.#endFirstLook = resolve));
    this.#sentinels = set.sentinels.map((endpoint) => ({
      link: new Link({ ...endpoint, ...set.sentinelAccess }, SENTINEL_TIMEOUT_MS, formatEndpoint(endpoint)),
      isBeingAsked: false,
    }));
    this.#look();
  }

  /** Why no primary is known. */
  get trouble(): string {
    const troubles = this.#sentinels.flatMap(({ trouble }) => trouble ?? []);
    return troubles.length > 0 ? `no Sentinel names its primary (${troubles.join("; ")})` : "it has not answered yet";
  }

  /** Whether any Sentinel has answered the last question. */
  get isHeard(): boolean {
    return this.#sentinels.some(({ opinion, trouble }) => opinion && trouble === undefined);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const { link } of this.#sentinels) link.close();
  }

  /** To be called for as long as the primary is silent or refuses. */
  hurry(forMs = HURRY_LASTS_MS): void {
    if (this.#isClosed) return;
    const [wasHurried, nowMs] = [this.#isHurried, performance.now()];
    const { sinceMs, untilMs } = this.#hurry;
    this.#hurry = { sinceMs: wasHurried ? sinceMs : nowMs, untilMs: Math.max(untilMs, nowMs + forMs) };
    if (!wasHurried) this.#look();
  }

  get #isHurried(): boolean {
    return performance.now() < this.#hurry.untilMs;
  }

  #look(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#look(), this.#isHurried ? HURRIED_PACE_MS : CALM_PACE_MS);
    const inTurn = this.#sentinels[this.#looks++ % this.#sentinels.length];
    for (const sentinel of this.#sentinels) {
      const isDue = this.#isHurried || sentinel === inTurn || !sentinel.opinion || sentinel.trouble !== undefined;
      if (isDue && !sentinel.isBeingAsked) void this.#ask(sentinel);
    }
  }

  async #ask(sentinel: Sentinel): Promise<void> {
    sentinel.isBeingAsked = true;
    try {
      sentinel.opinion = await viewOf(sentinel.link, this.#name);
      sentinel.trouble = undefined;
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      sentinel.trouble = error.message;
      if (this.#isHurried && performance.now() - this.#hurry.sinceMs > FORGET_AFTER_MS) sentinel.opinion = undefined;
    }
    sentinel.isBeingAsked = false;
    this.#choose();
  }

  /** Only a minority turns to one. Those that hear most Sentinels must not be drawn away from their primary. */
  #standIns(): Endpoint[] {
    const answering = this.#sentinels.flatMap(({ opinion, trouble }) => (trouble === undefined && opinion) || []);
    return areStranded(answering, this.#sentinels.length) ? answering.flatMap(({ standIn }) => standIn ?? []) : [];
  }

  #choose(): void {
    const opinions = this.#sentinels.flatMap(({ opinion }) => opinion ?? []);
    const allWereTried = this.#sentinels.every(({ opinion, trouble }) => opinion ?? trouble);
    if (opinions.length < majorityOf(this.#sentinels.length) && !allWereTried) return;
    this.#endFirstLook();

    const standIns = this.#standIns();
    const named = standIns.length > 0 ? standIns : weightiest(opinions).map(({ primary }) => primary);
    const [next] = named;
    if (!next || named.some((primary) => isSameEndpoint(primary, this.#primary))) return;
    this.#primary = next;
    if (!this.#isClosed) this.#onPrimary(next);
  }
}
