import { Link, StoreError } from "./link.ts";
import { formatEndpoint, type Endpoint, type SentinelSet } from "./sentinel-set.ts";

const SENTINEL_TIMEOUT_MS = 500;
const HURRIED_PACE_MS = 100;
/** A primary that is cut off from its Sentinels goes on answering, so they are asked even while all seems well. */
const CALM_PACE_MS = 1000;
const HURRY_LASTS_MS = 1000;
/** A set that was built anew counts its epochs from 0, and must not be outvoted for ever by a Sentinel that is gone. */
const FORGET_AFTER_MS = 10_000;

/** Whom one Sentinel takes for the primary. Each failover has a higher epoch. */
interface Opinion {
  readonly primary: Endpoint;
  readonly epoch: number;
}

interface Sentinel {
  readonly link: Link;
  isBeingAsked: boolean;
  /** The last that it gave. It outlasts a silence, so that a Sentinel that lags cannot lead back to an old primary. */
  opinion?: Opinion;
  /** Why the last question got no answer. */
  trouble?: string;
}

type Follower = (primary: Endpoint) => void;

/**
 * Keeps track of a Sentinel set's primary, for as long as anyone follows it. ioredis would ask one Sentinel after
 * another, and only when a connection closes; here all are asked side by side, again and again, and none is waited for.
 */
export class PrimaryFinder {
  /** Resolves when a majority of the Sentinels have answered, or else each has been tried once. */
  readonly looked: Promise<void>;
  readonly set: SentinelSet;
  readonly #sentinels: readonly Sentinel[];
  readonly #followers = new Set<Follower>();
  #endFirstLook = (): void => undefined;
  #primary: Endpoint | undefined;
  #timer: NodeJS.Timeout | undefined;
  #hurry = { sinceMs: 0, untilMs: 0 };

  constructor(set: SentinelSet) {
    this.set = set;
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

  /** Calls back with the primary, and then with each new one. */
  follow(follower: Follower): void {
    this.#followers.add(follower);
    if (this.#primary) follower(this.#primary);
  }

  /** The last to leave closes the finder. */
  unfollow(follower: Follower): void {
    this.#followers.delete(follower);
    if (this.#followers.size > 0) return;
    clearTimeout(this.#timer);
    for (const { link } of this.#sentinels) link.close();
  }

  /** To be called for as long as the primary is silent or refuses. */
  hurry(): void {
    if (this.#followers.size === 0) return;
    const [wasHurried, nowMs] = [this.#isHurried, performance.now()];
    this.#hurry = { sinceMs: wasHurried ? this.#hurry.sinceMs : nowMs, untilMs: nowMs + HURRY_LASTS_MS };
    if (!wasHurried) this.#look();
  }

  get #isHurried(): boolean {
    return performance.now() < this.#hurry.untilMs;
  }

  #look(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#look(), this.#isHurried ? HURRIED_PACE_MS : CALM_PACE_MS);
    for (const sentinel of this.#sentinels) if (!sentinel.isBeingAsked) void this.#ask(sentinel);
  }

  async #ask(sentinel: Sentinel): Promise<void> {
    sentinel.isBeingAsked = true;
    try {
      sentinel.opinion = await opinionOf(sentinel.link, this.set.name);
      sentinel.trouble = undefined;
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      sentinel.trouble = error.message;
      if (this.#isHurried && performance.now() - this.#hurry.sinceMs > FORGET_AFTER_MS) sentinel.opinion = undefined;
    }
    sentinel.isBeingAsked = false;
    this.#choose();
  }

  #choose(): void {
    const opinions = this.#sentinels.flatMap(({ opinion }) => opinion ?? []);
    const allWereTried = this.#sentinels.every(({ opinion, trouble }) => opinion ?? trouble);
    if (opinions.length <= this.#sentinels.length / 2 && !allWereTried) return;
    this.#endFirstLook();

    const highest = Math.max(...opinions.map(({ epoch }) => epoch));
    const named = opinions.filter(({ epoch }) => epoch === highest).map(({ primary }) => primary);
    const [next] = named;
    if (!next || named.some(({ host, port }) => host === this.#primary?.host && port === this.#primary.port)) return;
    this.#primary = next;
    for (const follower of this.#followers) follower(next);
  }
}

async function opinionOf(link: Link, name: string): Promise<Opinion> {
  await link.attempted();
  return link.use(async (redis) => {
    // Until a failover has ended, MASTER gives the new epoch with the old address. The address is asked for second,
    // so that it is never older than the epoch.
    const [fields, [host, port]] = (await Promise.all([
      redis.call("SENTINEL", "MASTER", name),
      redis.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name),
    ])) as [string[], [string, string]];
    const epochAt = fields.findIndex((field, i) => i % 2 === 0 && field === "config-epoch") + 1;
    return { primary: { host, port: Number(port) }, epoch: Number(fields[epochAt]) };
  });
}
