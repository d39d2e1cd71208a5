// A keeper's Sentinel. It cannot take a new certificate or forget a server while it runs, and it starts within a tenth
// of a second, so every change is made in one way: by a restart with a new configuration.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Site } from "../cluster/ledger.ts";
import { weightiest, type Opinion, type SentinelView } from "../store/opinion.ts";
import { SentinelLink } from "../store/sentinel-link.ts";
import { isSameEndpoint, type Endpoint } from "../store/sentinel-set.ts";
import type { ServerLog } from "./lifecycle.ts";
import { certificateOf, setName, SILENCE_LIMIT_MS, type Post } from "./replicated.ts";
import { digest, readMemory, sentinelConfig, type Memory } from "./sentinel-config.ts";
import { copyAt, sentinelAt } from "./site.ts";
import { askSentinels } from "./survey.ts";
import { Tended } from "./tended.ts";

const PERIODS_MS = {
  // After a pause or a step of the clock, it would otherwise stand aside for 30 s.
  "tilt-period": 1000,
  // It promotes only a replica that has answered INFO within five of these, and it asks for INFO once a second.
  "ping-period": 250,
  // Only the last Sentinel to miss the primary finds at its first question that the others agree. If the others
  // asked again soon, they would stand for election at the same moment, and might split the vote.
  "ask-period": 500,
  // It would otherwise keep a silent connection for 15 s, and be late to notice that a partition has healed.
  "min-link-reconnect-period": 2000,
};

/** Without a primary it reads the copies' roles more often, to notice a stand-in. */
const INFO_PERIODS_MS = { usual: 10_000, withoutPrimary: 250 };

/** Its first word to the others comes one period after its start: too late for a decree, if the node is shutting down. */
const PUBLISH_PERIODS_MS = { usual: 2000, afterDecree: 100 };
const DECREE_NEWS_MS = 3000;

/** A failover that is under way takes the next epoch. A decree stays clear of that, and of other keepers' decrees. */
const DECREE_LEAP = 10;

export function sentinelHome(dir: string): string {
  return resolve(dir, "sentinel");
}

export class Sentinel {
  readonly #post: Post;
  readonly #log: ServerLog;
  readonly #tended: Tended<SentinelLink>;
  #stamp: string | undefined;
  /** The periods that it has been told, as JSON. Undefined until it has been tuned. */
  #tuning: string | undefined;
  #decreedAtMs = -Infinity;

  constructor(post: Post, log: ServerLog) {
    const endpoint = sentinelAt(post.site);
    const program = { name: "Sentinel", configName: "sentinel.conf", flags: ["--sentinel"] };
    const server = { ...program, ...endpoint, ...post.access, home: sentinelHome(post.dir) };
    this.#post = post;
    this.#log = log;
    const connect = (): SentinelLink => new SentinelLink(endpoint, post.access, setName(post.cluster));
    this.#tended = new Tended({ ...server, readyTimeoutMs: SILENCE_LIMIT_MS }, log, connect);
  }

  /** Keeps it running, and acquainted with exactly these keepers. Undefined while it does not answer. */
  async tend(keepers: readonly Site[]): Promise<SentinelView | undefined> {
    const view = await this.#run(keepers, () => this.#bestOpinion(keepers));
    if (!view || view.isTentative) return view;
    if (this.#stamp === this.#stampFor(keepers) && !(await this.#remembersTheDeparted(view, keepers))) return view;
    this.#log.info("Restarting Sentinel, as the store's keepers or this node's certificate have changed.");
    await this.stop();
    return this.#run(keepers, () => this.#memory.opinion ?? view);
  }

  /** Makes it name `primary`, in an epoch above `outdone` and all that it knows. It then tells the other Sentinels. */
  async decree(primary: Endpoint, outdone: number, keepers: readonly Site[]): Promise<Opinion> {
    await this.stop();
    const { currentEpoch, opinion } = this.#memory;
    const rank = keepers.findIndex((site) => isSameEndpoint(sentinelAt(site), this.#tended.server));
    const decreed = { primary, epoch: Math.max(outdone, currentEpoch, opinion?.epoch ?? 0) + DECREE_LEAP + rank };
    this.#decreedAtMs = performance.now();
    await this.#run(keepers, () => decreed);
    return decreed;
  }

  /** It has each change on disk before it acts on it, so nothing is gained by asking it to stop. */
  async stop(): Promise<void> {
    await this.#tended.stop("SIGKILL");
  }

  async #run(keepers: readonly Site[], opinion: () => Opinion | Promise<Opinion>): Promise<SentinelView | undefined> {
    const found = await this.#tended.ensure(async () => {
      const briefing = { ...this.#memory, opinion: await opinion(), keepers, stamp: this.#stampFor(keepers) };
      return sentinelConfig(this.#post, this.#tended.server, briefing);
    });
    if (found !== "running") [this.#stamp, this.#tuning] = [this.#memory.stamp, undefined];
    return this.#tended.ask(async (link) => {
      const view = await link.view();
      const periodsMs = this.#periodsFor(view);
      const tuning = JSON.stringify(periodsMs);
      if (tuning !== this.#tuning) await link.tune(periodsMs);
      this.#tuning = tuning;
      return view;
    });
  }

  #periodsFor({ isPrimaryDown }: SentinelView): Record<string, number> {
    const hasNews = performance.now() - this.#decreedAtMs < DECREE_NEWS_MS;
    return {
      ...PERIODS_MS,
      "info-period": isPrimaryDown ? INFO_PERIODS_MS.withoutPrimary : INFO_PERIODS_MS.usual,
      "publish-period": hasNews ? PUBLISH_PERIODS_MS.afterDecree : PUBLISH_PERIODS_MS.usual,
    };
  }

  get #memory(): Memory {
    return readMemory(this.#tended.configFile, this.#post.cluster);
  }

  #stampFor(keepers: readonly Site[]): string {
    return digest(keepers.map(copyAt), keepers.map(sentinelAt), readFileSync(certificateOf(this.#post), "utf8"));
  }

  /** If nobody knows, as in a new cluster, all make the same guess. Its epoch of 0 gives way to any knowledge. */
  async #bestOpinion(keepers: readonly Site[]): Promise<Opinion> {
    const { opinion } = this.#memory;
    const heard = (await askSentinels(this.#post, keepers)).filter(({ isTentative }) => !isTentative);
    const [best] = weightiest(opinion ? [opinion, ...heard] : heard);
    return best ?? { primary: copyAt(keepers[0] ?? this.#post.site), epoch: 0 };
  }

  /**
   * A server that is no longer a keeper's makes itself known again for as long as it runs. Once it is gone it must be
   * forgotten, as a failover needs the votes of most of the Sentinels that were ever heard of.
   */
  async #remembersTheDeparted({ monitored }: SentinelView, keepers: readonly Site[]): Promise<boolean> {
    const counts = ["num-slaves", "num-other-sentinels"].map((field) => Number(monitored.fields.get(field)));
    if (counts.every((count) => count < keepers.length)) return false;
    const wanted = [...keepers.map(copyAt), ...keepers.map(sentinelAt)];
    const acquaintances = (await this.#tended.ask((link) => link.acquaintances())) ?? [];
    return acquaintances.some(
      (known) => known.flags.includes("s_down") && !wanted.some((one) => isSameEndpoint(one, known.endpoint)),
    );
  }
}
