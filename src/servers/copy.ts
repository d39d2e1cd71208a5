// A keeper's copy of the store. It works on the data of the loopback server, which is how a cluster of one opens up.
import { readFileSync } from "node:fs";
import { CopyLink, type CopyState } from "../store/copy-link.ts";
import { checkPort, type ServerLog } from "./lifecycle.ts";
import { certificateOf, quoted, sharedSettings, SILENCE_LIMIT_MS, type Post } from "./replicated.ts";
import { DURABILITY } from "./server.ts";
import { redisHome } from "./settings.ts";
import { copyAt } from "./site.ts";
import { Tended } from "./tended.ts";

/** Sentinel promotes the lowest, and never one with 0. */
export const PRIORITY = { leaving: 0, filled: 100, empty: 200 } as const;

/** Sentinel passes over a replica that lost its primary ten times `down-after` before the Sentinel noticed. */
const ORPHAN_LIMIT_MS = 10_000;

export class Copy {
  readonly #post: Post;
  readonly #log: ServerLog;
  readonly #tended: Tended<CopyLink>;
  #certificate: string | undefined;

  constructor(post: Post, log: ServerLog) {
    const endpoint = copyAt(post.site);
    const program = { name: "redis-server", configName: "copy.conf", flags: [], readyTimeoutMs: SILENCE_LIMIT_MS };
    const server = { ...program, ...endpoint, ...post.access, home: redisHome(post.dir) };
    this.#post = post;
    this.#log = log;
    this.#tended = new Tended(server, log, () => new CopyLink(endpoint, post.access));
  }

  get link(): CopyLink {
    return this.#tended.link;
  }

  /** Throws if it could not listen. */
  async checkPort(): Promise<void> {
    await checkPort(this.#tended.server);
  }

  /** Keeps it running and fit to be promoted. Undefined while it does not answer. */
  async tend(): Promise<CopyState | undefined> {
    const certificate = readFileSync(certificateOf(this.#post), "utf8");
    if ((await this.#tended.ensure(() => this.#configText())) === "started") this.#certificate = certificate;
    const state = await this.state();
    if (!state) return undefined;

    if (state.orphanedForMs >= ORPHAN_LIMIT_MS) {
      this.#log.warn("The store has no primary. Restarting this node's copy, so that the Sentinels may promote it.");
      await this.stop();
      return undefined;
    }
    if (certificate !== this.#certificate) {
      await this.link.configure("tls-cert-file", certificateOf(this.#post));
      this.#certificate = certificate;
    }
    const priority = state.hasData ? PRIORITY.filled : PRIORITY.empty;
    if (state.leader && state.priority !== priority) await this.link.configure("replica-priority", priority);
    return state;
  }

  /** Undefined if it does not answer. */
  async state(): Promise<CopyState | undefined> {
    return this.#tended.ask((link) => link.state());
  }

  async stop(): Promise<void> {
    await this.#tended.stop();
  }

  #configText(): string {
    const { server } = this.#tended;
    return `${sharedSettings(this.#post, server)}

${DURABILITY}
# Otherwise it would wait for replicas that lag, and refuse to stop while it rewrites its data or has a full disk.
shutdown-on-sigterm now force

# It starts as nobody's replica, and takes no write until systole has found out who the primary is.
replicaof ${server.host} 0
replica-priority ${PRIORITY.empty}
replica-announce-ip ${server.host}
masterauth ${quoted(server.password)}
min-replicas-to-write 0
repl-diskless-sync-delay 0
repl-ping-replica-period 1
repl-timeout 5
`;
  }
}
