import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { majorityOf, type Site } from "../cluster/ledger.ts";
import type { CopyLink, CopyState } from "../store/copy-link.ts";
import { StoreError } from "../store/caller.ts";
import { areStranded, weightiest, type Opinion } from "../store/opinion.ts";
import { formatEndpoint, isSameEndpoint, type Endpoint } from "../store/sentinel-set.ts";
import { Copy, PRIORITY } from "./copy.ts";
import { ServerError } from "./errors.ts";
import { stopServer, type ServerLog } from "./lifecycle.ts";
import type { Post } from "./replicated.ts";
import { Sentinel, sentinelHome } from "./sentinel.ts";
import { redisHome } from "./settings.ts";
import { copyAt } from "./site.ts";
import { askCopies, askSentinels, withCopy } from "./survey.ts";

/** Writes are held back for at most this long while the heir catches up. */
const CATCH_UP_MS = 400;
/** How long a node that shuts down waits for a copy that has only just begun to follow. */
const HEIR_WAIT_MS = 3000;
/** How long a hand-over waits for the other Sentinels to learn of it. It outlasts two of their usual periods. */
const SPREAD_MS = 5000;
const POLL_MS = 20;
/** A primary that is no keeper's hands over by itself if its daemon lives. After this long it is deposed. */
const OUTSIDER_LIMIT_MS = 10_000;

/** `done` also if the primary is elsewhere anyway. */
export type HandOver = "done" | "not-yet" | "no-heir";

/**
 * Looks after one keeper's copy and Sentinel. The Sentinels fail the primary over. This does what they do late or
 * never: it gives a copy its role as it starts, ends a second primary, serves a minority, and hands the primary over
 * without a loss.
 */
export class Steward {
  readonly #post: Post;
  readonly #log: ServerLog;
  readonly #own: Endpoint;
  readonly #copy: Copy;
  readonly #sentinel: Sentinel;
  #outsiderSinceMs: number | undefined;

  constructor(post: Post, log: ServerLog) {
    this.#post = post;
    this.#log = log;
    this.#own = copyAt(post.site);
    this.#copy = new Copy(post, log);
    this.#sentinel = new Sentinel(post, log);
  }

  /** Throws if the servers could not run, and touches no data, so that a loopback server can go on meanwhile. */
  async rehearse(keepers: readonly Site[]): Promise<void> {
    await this.#copy.checkPort();
    await this.#sentinel.tend(keepers);
  }

  /** One look at both servers, and at most one step towards their proper state. True if they were found in it. */
  async tend(keepers: readonly Site[]): Promise<boolean> {
    const [copy, view] = await both(this.#copy.tend(), this.#sentinel.tend(keepers));
    if (!copy || !view) return false;
    if (copy.cannotWrite) {
      throw new ServerError(`its copy cannot write to ${redisHome(this.#post.dir)}, as the disk is full or failing`);
    }
    if (this.#mustDepose(view.primary, keepers)) return this.#takeOver(view, keepers);

    const obeys = view.epoch > 0 && isSameEndpoint(view.primary, copy.leader ?? this.#own);
    const isWell = copy.leader ? !view.isPrimaryDown : copy.followerCount + 1 >= majorityOf(keepers.length);
    if (obeys && isWell) return true;

    // The Sentinels are asked after the copy, so that a promotion which the copy shows is known to them.
    const reports = await askSentinels(this.#post, keepers);
    const [named = view] = weightiest(reports);
    if (named.isTentative) return false;
    if (areTied(view, named)) {
      await this.#sentinel.decree(named.primary, named.epoch, keepers);
      return false;
    }
    if (!isSameEndpoint(named.primary, this.#own)) {
      const isFirst = reports[0] !== undefined && isSameEndpoint(copyAt(reports[0].site), this.#own);
      const mustStandIn = isFirst && copy.hasData && areStranded(reports, keepers.length);
      return mustStandIn ? this.#standIn(copy) : this.#follow(named.primary, copy);
    }
    if (!copy.leader && named.epoch > 0) return true;
    return copy.hasData ? this.#takeOver(named, keepers) : this.#takeOverEmpty(named, keepers);
  }

  /** Passes the primary, if it is here, to the first of `heirs` that can take it. */
  async handOver(heirs: readonly Site[], keepers: readonly Site[]): Promise<HandOver> {
    const own = await this.#copy.state();
    if (!own || own.leader) return "done";
    const others = heirs.map(copyAt).filter((copy) => !isSameEndpoint(copy, this.#own));
    const willing = (await askCopies(this.#post, others)).filter(
      ({ leader, priority }) => leader && priority !== PRIORITY.leaving,
    );
    const [heir, ...rest] = willing
      .filter(({ leader, isLinked }) => isLinked && isSameEndpoint(this.#own, leader))
      .map(({ endpoint }) => endpoint);
    if (!heir) return willing.length > 0 ? "not-yet" : "no-heir";
    if (!(await withCopy(this.#post, heir, (link) => this.#swapWith(heir, link)))) return "not-yet";

    const { epoch } = await this.#sentinel.decree(heir, 0, keepers);
    await pollFor(SPREAD_MS, () => this.#hasSpread(epoch, heir, keepers));
    await Promise.allSettled(rest.map((copy) => withCopy(this.#post, copy, (link) => link.follow(heir))));
    this.#log.info(`Handed the store's primary over to ${formatEndpoint(heir)}.`);
    return "done";
  }

  /** Stops both servers, after a hand-over if one is possible. */
  async stop(heirs: readonly Site[], keepers: readonly Site[]): Promise<void> {
    try {
      await this.#copy.link.configure("replica-priority", PRIORITY.leaving);
      await pollFor(HEIR_WAIT_MS, async () => (await this.handOver(heirs, keepers)) !== "not-yet");
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
    } finally {
      await both(this.#sentinel.stop(), this.#copy.stop());
    }
  }

  /** A silent Sentinel may be that of a dead keeper. The heir's is only slow, and must know before this one stops. */
  async #hasSpread(epoch: number, heir: Endpoint, keepers: readonly Site[]): Promise<boolean> {
    const reports = await askSentinels(this.#post, keepers);
    return reports.some(({ site }) => isSameEndpoint(copyAt(site), heir)) && reports.every((one) => one.epoch >= epoch);
  }

  #mustDepose(primary: Endpoint, keepers: readonly Site[]): boolean {
    const isOutsider = !keepers.some((site) => isSameEndpoint(copyAt(site), primary));
    this.#outsiderSinceMs = isOutsider ? (this.#outsiderSinceMs ?? performance.now()) : undefined;
    if (this.#outsiderSinceMs === undefined) return false;
    return keepers.length === 1 || performance.now() - this.#outsiderSinceMs >= OUTSIDER_LIMIT_MS;
  }

  async #follow(primary: Endpoint, copy: CopyState): Promise<boolean> {
    if (isSameEndpoint(primary, copy.leader)) return true;
    if (!copy.leader) {
      // The one that is named may just have handed over to this one.
      const [rival] = await askCopies(this.#post, [primary]);
      if (!rival || rival.leader) return false;
    }
    await this.#copy.link.follow(primary);
    this.#log.info(`This node's copy of the store follows ${formatEndpoint(primary)}.`);
    return false;
  }

  /** A minority needs a store to say what it runs. No Sentinel names a stand-in, so it gives way to any primary. */
  async #standIn(copy: CopyState): Promise<true> {
    if (!copy.leader) return true;
    await this.#copy.link.lead();
    this.#log.warn("The store's primary and most of its Sentinels are out of reach. This node's copy stands in.");
    return true;
  }

  async #takeOver({ primary, epoch }: Opinion, keepers: readonly Site[]): Promise<false> {
    await this.#copy.link.lead();
    if (epoch === 0 || !isSameEndpoint(primary, this.#own)) await this.#sentinel.decree(this.#own, epoch, keepers);
    this.#log.info("This node's copy of the store is the primary.");
    return false;
  }

  /** An empty primary would empty its replicas, so it takes over only if most copies are seen to be empty too. */
  async #takeOverEmpty(named: Opinion, keepers: readonly Site[]): Promise<false> {
    const reports = await askCopies(this.#post, keepers.map(copyAt));
    const filled = reports.filter(({ hasData, endpoint }) => hasData && !isSameEndpoint(endpoint, this.#own));
    const heir = (filled.find(({ leader }) => !leader) ?? filled[0])?.endpoint;
    if (!heir) return reports.length >= majorityOf(keepers.length) && (await this.#takeOver(named, keepers));
    await withCopy(this.#post, heir, (link) => link.lead());
    await this.#sentinel.decree(heir, named.epoch, keepers);
    this.#log.warn(`This node's copy of the store is empty, so the one at ${formatEndpoint(heir)} is the primary now.`);
    return false;
  }

  /** Redis's own FAILOVER would hold writes for up to a second, until the heir next reports of its own accord. */
  async #swapWith(heir: Endpoint, heirLink: CopyLink): Promise<boolean> {
    const { link } = this.#copy;
    await heirLink.state();
    await link.holdWrites(2 * CATCH_UP_MS);
    try {
      const { offset } = await link.state();
      if (!(await pollFor(CATCH_UP_MS, async () => (await heirLink.state()).offset >= offset))) return false;
      await link.follow(heir);
      await heirLink.lead().catch(async (error: unknown) => {
        await link.lead();
        throw error;
      });
      return true;
    } finally {
      await link.resumeWrites();
    }
  }
}

/** Leaves no server and no data in `dir`. A copy that is not kept up holds secrets, and would be stale if it came back. */
export async function disband(dir: string): Promise<void> {
  for (const home of [sentinelHome(dir), redisHome(dir)]) {
    await stopServer(home);
    rmSync(home, { recursive: true, force: true });
  }
}

/** Two decrees, or a decree and a failover, can fall on one epoch. Neither Sentinel would ever give way. */
function areTied(one: Opinion, other: Opinion): boolean {
  return one.epoch > 0 && one.epoch === other.epoch && !one.isTentative && !isSameEndpoint(one.primary, other.primary);
}

/** Unlike `Promise.all`, it leaves nothing under way when it rejects. */
async function both<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}

/** Whether `check` came true in time. A server that does not answer counts as "not yet". */
async function pollFor(timeoutMs: number, check: () => Promise<boolean>): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  do {
    try {
      if (await check()) return true;
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
    }
    await sleep(POLL_MS);
  } while (performance.now() < deadline);
  return false;
}
