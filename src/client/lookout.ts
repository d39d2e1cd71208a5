// Reads the store for a client, and tells a passing gap from a cluster that is not there.
import { setTimeout as sleep } from "node:timers/promises";
import type { Overview } from "../cluster/overview.ts";
import type { Revision } from "../cluster/revision.ts";
import { StoreError } from "../store/caller.ts";
import { type ClientStore } from "../store/client-store.ts";
import { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";

const RETRY_MS = 100;
/** Nodes come back one by one after the store has been away, which looks like a minority for a moment. */
const QUORUM_GRACE_MS = 3000;
/** A failover of the store takes two seconds, and seven if the Sentinels split their vote. */
const FAILOVER_PATIENCE_FACTOR = 4;

export type Sighting =
  | { readonly type: "overview"; readonly overview: Overview; readonly revision: Revision }
  | { readonly type: "no-store" | "no-node" | "no-controller"; readonly waitingFor: string };

export class Lookout {
  readonly #store: ClientStore;
  readonly #reachTimeoutMs: number;
  #quorumGrace: Deadline | undefined;

  constructor(store: ClientStore, reachTimeoutMs: number) {
    this.#store = store;
    this.#reachTimeoutMs = reachTimeoutMs;
  }

  /** Whether the latest looks have all shown a cluster without quorum, for longer than a hiccup lasts. */
  get quorumIsLost(): boolean {
    return this.#quorumGrace?.passed ?? false;
  }

  async look(): Promise<Sighting> {
    const sighting = await this.#sight();
    if (sighting.type === "overview" && !sighting.overview.quorum) this.#quorumGrace ??= new Deadline(QUORUM_GRACE_MS);
    else this.#quorumGrace = undefined;
    return sighting;
  }

  /** The first look of a call. It gives up within seconds unless it sees what `suffices`, but sits out a failover. */
  async reach<Enough extends Sighting>(
    deadline: Deadline,
    suffices: (sighting: Sighting) => sighting is Enough,
  ): Promise<Enough> {
    const within = (durationMs: number): Deadline => new Deadline(Math.min(durationMs, deadline.remainingMs));
    const forFailover = within(FAILOVER_PATIENCE_FACTOR * this.#reachTimeoutMs);
    let patience = within(this.#reachTimeoutMs);
    for (;;) {
      const sighting = await this.look();
      if (suffices(sighting)) return sighting;
      if (sighting.type === "no-store" && this.#store.mayFailOver) patience = forFailover;
      if (patience.passed) {
        throw new SystoleError("unreachable", `No cluster is reachable. Waited for ${awaited(sighting)}.`);
      }
      await sleep(RETRY_MS);
    }
  }

  /** Repeats a read while the store is away, or lacks `what`. */
  async read<T>(what: string, deadline: Deadline, read: () => Promise<T | undefined>): Promise<T> {
    for (;;) {
      let trouble = "";
      try {
        const value = await read();
        if (value !== undefined) return value;
      } catch (error) {
        if (!(error instanceof StoreError)) throw error;
        trouble = `: ${error.message}`;
      }
      if (deadline.passed) throw new SystoleError("timeout", `${deadline.timedOut} waiting for ${what}${trouble}.`);
      await sleep(RETRY_MS);
    }
  }

  async #sight(): Promise<Sighting> {
    try {
      const { alive, latest } = await this.#store.readOverview();
      if (alive.length === 0) return { type: "no-node", waitingFor: "a node (the store answers, but no daemon does)" };
      if (latest === undefined) return { type: "no-controller", waitingFor: "a controller to be elected" };
      return { type: "overview", ...latest };
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      return { type: "no-store", waitingFor: `the store (${error.message})` };
    }
  }
}

/** What stands between a client and a word from the controller. */
export function awaited(sighting: Sighting): string {
  if (sighting.type !== "overview") return sighting.waitingFor;
  const { controller, quorum } = sighting.overview;
  if (!quorum) return "quorum";
  return controller === null ? "a controller to be elected" : `word from the controller, ${controller}`;
}
