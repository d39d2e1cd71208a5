// How the commands that form a cluster wait, and what they tell meanwhile.
import { setTimeout as sleep } from "node:timers/promises";
import type { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { Lookout } from "../client/lookout.ts";
import type { StoreAddress } from "../store/address.ts";
import { ClientStore } from "../store/client-store.ts";

const POLL_MS = 50;

export interface Patience {
  readonly deadline: Deadline;
  readonly onProgress: (message: string) => void;
  readonly onWarning: (message: string) => void;
}

/** A check's word that the wait goes on. */
export class Pending {
  readonly waitingFor: string;

  constructor(waitingFor: string) {
    this.waitingFor = waitingFor;
  }
}

/** `consequence` ends the message if time runs out. */
export async function until<T>(
  { deadline, onProgress }: Patience,
  check: () => Promise<T | Pending> | T | Pending,
  consequence = "",
): Promise<T> {
  for (let told = ""; ;) {
    const found = await check();
    if (!(found instanceof Pending)) return found;
    const waiting = `waiting for ${found.waitingFor}`;
    if (deadline.passed) throw new SystoleError("timeout", `${deadline.timedOut} ${waiting}. ${consequence}`.trimEnd());
    if (waiting !== told) onProgress(waiting);
    told = waiting;
    await sleep(POLL_MS);
  }
}

/** Unlike a client, a lookout bears with a store that is not there yet, or no longer. */
export async function withLookout<T>(
  address: StoreAddress,
  use: (lookout: Lookout, store: ClientStore) => Promise<T>,
): Promise<T> {
  const store = new ClientStore(address);
  try {
    return await use(new Lookout(store, 0), store);
  } finally {
    store.close();
  }
}
