// A client's waits: for a node, for quorum, for the controller's answer, and for a goal. Each ends by its deadline.
import { abridge } from "../cib/abridge.ts";
import { changeAskedBy } from "../cluster/changes.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Outcome, Wish } from "../cluster/requests.ts";
import type { ClientStore } from "../store/client-store.ts";
import type { ClientOptions, Receipt } from "./client.ts";
import type { Deadline } from "./deadline.ts";
import { changesAnything, Withheld } from "./dry-run.ts";
import { SystoleError } from "./errors.ts";
import { judge, type Goal, type Verdict } from "./goals.ts";
import { awaited, type Lookout, type Sighting } from "./lookout.ts";

/** A push only shortens this pause; nothing depends on one. */
export const REREAD_MS = 200;
export const UNCHANGED = "Nothing was changed.";
const ASK_SLICE_MS = 1000;
const WAITS_LISTED = 8;

export class Liaison {
  readonly #store: ClientStore;
  readonly #lookout: Lookout;
  readonly #options: ClientOptions;
  #progress = "";

  constructor(store: ClientStore, lookout: Lookout, options: ClientOptions) {
    this.#store = store;
    this.#lookout = lookout;
    this.#options = options;
  }

  async reachNode(deadline: Deadline): Promise<Sighting> {
    return this.#lookout.reach(deadline, (seen): seen is Sighting => !["no-store", "no-node"].includes(seen.type));
  }

  /** A request that nobody could commit is better refused than sent, since then its fate is known. */
  async reachQuorum(deadline: Deadline, consequence = UNCHANGED): Promise<void> {
    let sighting = await this.reachNode(deadline);
    while (sighting.type === "overview" && !sighting.overview.quorum) {
      if (this.#lookout.quorumIsLost || deadline.passed) throw noQuorum(sighting, consequence);
      await this.#store.changed(REREAD_MS);
      sighting = await this.#lookout.look();
    }
  }

  async ask(wish: Wish, deadline: Deadline, consequence?: string): Promise<Outcome & { change?: string }> {
    if (this.#options.dryRun && changesAnything(wish)) throw new Withheld(wish);
    const { signRequest, fateOf } = await import("./request.ts");
    const request = signRequest(wish, this.#options.who);
    const fate = consequence ?? fateOf(wish);
    this.#options.log?.(`asking for ${wish.type} as request ${request.id}`);
    for (;;) {
      const outcome = await this.#store.ask(request, Math.min(ASK_SLICE_MS, deadline.remainingMs));
      if (outcome?.type === "refused") throw new SystoleError(outcome.kind, outcome.reason);
      if (outcome !== undefined)
        return outcome.type === "done" ? { ...outcome, change: changeAskedBy(request) } : outcome;
      const sighting = await this.#lookout.look();
      if (this.#lookout.quorumIsLost) throw noQuorum(sighting, fate);
      if (deadline.passed) {
        throw new SystoleError("timeout", `${deadline.timedOut} waiting for ${awaited(sighting)}. ${fate}`.trimEnd());
      }
      this.#tell(`waiting for ${awaited(sighting)}`);
    }
  }

  async waitFor(goal: Goal, { seenFrom, deadline }: Receipt, signal?: AbortSignal): Promise<Overview> {
    for (;;) {
      if (signal?.aborted || this.#options.signal?.aborted)
        throw new SystoleError("failed", `Interrupted while waiting for ${goal.what}.`);
      const sighting = await this.#lookout.look();
      if (this.#lookout.quorumIsLost) throw noQuorum(sighting, `Gave up waiting for ${goal.what}.`);
      const judged =
        sighting.type === "overview" ? judge(goal, sighting.overview, sighting.revision, seenFrom) : undefined;
      const verdict: Verdict = judged ?? { type: "pending", waitingFor: [awaited(sighting)] };
      if (verdict.type === "unreachable") throw new SystoleError("failed", verdict.why);
      if (verdict.type === "reached") return verdict.overview;
      const outstanding = abridge([...new Set(verdict.waitingFor)], WAITS_LISTED);
      if (deadline.passed) {
        throw new SystoleError(
          "timeout",
          `${deadline.timedOut} waiting for ${goal.what}. Outstanding: ${outstanding}.`,
        );
      }
      this.#tell(`waiting for ${outstanding}`);
      await this.#store.changed(Math.min(REREAD_MS, deadline.remainingMs));
    }
  }

  #tell(progress: string): void {
    if (progress === this.#progress) return;
    this.#progress = progress;
    this.#options.log?.(progress);
    this.#options.onProgress?.(progress);
  }
}

function noQuorum(sighting: Sighting, consequence: string): SystoleError {
  const nodes = sighting.type === "overview" ? sighting.overview.nodes : [];
  const missing = nodes.filter(({ state }) => state === "lost" || state === "offline").map(({ name }) => name);
  const remedy = missing.length > 0 ? ` Bring back ${missing.join(" or ")}.` : "";
  return new SystoleError("failed", `The cluster has no quorum.${remedy} ${consequence}`.trimEnd());
}
