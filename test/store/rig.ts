// What the contract needs of a store: the simulator's model, or real Redis.
import type { Heartbeat, Notice, Sighting, Slot } from "../../src/cluster/messages.ts";
import type { Answer, Outcome, Request } from "../../src/cluster/requests.ts";
import type { Push } from "../../src/store/node-store.ts";

/** What a command gives when it fails or times out. */
export const UNANSWERED = "unanswered";

export type Reply<T> = Promise<T | typeof UNANSWERED>;

/** A node's way to the store. Each command is tried once. */
export interface Peer {
  readonly pushes: readonly Push[];
  post(notice: Notice): Reply<void>;
  fetch(slots: Slot[]): Reply<Notice[]>;
  beat(heartbeat: Heartbeat): Reply<Sighting>;
  collect(): Reply<Request[]>;
  answer(answer: Answer): Reply<void>;
  /** Nothing passes either way. What it sends from now on stays on the wire. */
  cut(): void;
  heal(): Promise<void>;
}

/** An empty store, two nodes and a client. */
export interface Rig {
  readonly a: Peer;
  readonly b: Peer;
  /** The client submits the request once, and looks once for its answer. */
  ask(request: Request): Promise<Outcome | undefined>;
  wait(ms: number): Promise<void>;
  /** Steps the server's wall clock. */
  stepClock(ms: number): Promise<void>;
  /** The server does nothing for this long, from now on. */
  stall(ms: number): void;
  isStalled(): boolean;
  flush(): Promise<void>;
  restartEmpty(): Promise<void>;
  /** A replica has all that was written so far, and gets no more. */
  cutReplica(): Promise<void>;
  promoteReplica(): Promise<void>;
  /** An up-to-date replica is promoted and serves `b`, while the old primary goes on serving `a`. */
  split(): Promise<void>;
  /** The old primary learns that it was replaced. */
  rejoin(): Promise<void>;
  close(): Promise<void>;
}
