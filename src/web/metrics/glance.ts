// One look at the cluster for whoever polls it. It asks the store alone, and ends in time whatever that does.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../client/client.ts";
import { Deadline } from "../../client/deadline.ts";
import type { StoreStatus } from "../../client/store-status.ts";
import type { Suspect } from "../../cluster/locks/audit.ts";
import type { Overview } from "../../cluster/overview.ts";
import { messageOf } from "../../system/errors.ts";

/** docs/monitoring.md states the same. */
const ANSWER_MS = 2000;
/** Less, so that the client's own reason comes first if it has one. */
const PATIENCE_MS = 1000;

export interface Glance {
  readonly overview: Overview;
  readonly store?: StoreStatus;
  readonly suspects: readonly Suspect[];
}

export type Unreachable = { readonly unreachable: string };

export async function glanceAt(client: Client): Promise<Glance | Unreachable> {
  const glance = look(client).catch((error: unknown) => ({ unreachable: messageOf(error) }));
  return inTime(glance, { unreachable: "The store does not answer." });
}

export async function inTime<T>(work: Promise<T>, otherwise: T): Promise<T> {
  const done = new AbortController();
  return Promise.race([work, sleep(ANSWER_MS, otherwise, { signal: done.signal })]).finally(() => done.abort());
}

async function look(client: Client): Promise<Glance> {
  const deadline = new Deadline(PATIENCE_MS);
  const overview = await client.status(deadline);
  const [store, suspects] = await Promise.all([
    client.storeStatus(overview),
    client.withAudit(deadline, (audit) => audit.readSuspects()),
  ]);
  return { overview, store, suspects };
}
