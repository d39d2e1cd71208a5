// Follows the cluster, through whatever befalls its store, and tells what it sees.
import { setTimeout as sleep } from "node:timers/promises";
import { findAddress, type Client } from "../client/client.ts";
import { Deadline } from "../client/deadline.ts";
import { HistoryTail } from "../client/history-tail.ts";
import { awaited } from "../client/lookout.ts";
import { messageOf } from "../system/errors.ts";
import type { Access } from "./access.ts";
import type { HistoryEntry, Status } from "./schemas.ts";

/** Changes are pushed. Only a silence has to be looked for. */
const REREAD_MS = 1000;
/** Changes that come closer together than this are told as one. */
const COALESCE_MS = 150;
const REACH_MS = 500;
/** An election is over sooner, and is no reason for alarm. */
const LEADERLESS_MS = 3000;

export interface Sight {
  readonly status?: Status;
  /** Why there is no status, or why it cannot be trusted. */
  readonly lost?: string;
  /** What has happened since the last sight. */
  readonly history?: readonly HistoryEntry[];
}

/** Runs until `signal`. */
export async function watchCluster(access: Access, tell: (sight: Sight) => void, signal: AbortSignal): Promise<void> {
  const tail = new HistoryTail();
  while (!signal.aborted) {
    try {
      await access.withClient({ reachTimeoutMs: REACH_MS, signal }, (client) => follow(client, tail, tell));
    } catch (error) {
      tell({ lost: messageOf(error) });
      await sleep(REREAD_MS, undefined, { signal }).catch(() => undefined);
    }
  }
}

/** Returns if another cluster takes this one's place. */
async function follow(client: Client, tail: HistoryTail, tell: (sight: Sight) => void): Promise<void> {
  let election: Deadline | undefined;
  for await (const sighting of client.watch(REREAD_MS)) {
    if (sighting.type === "overview") {
      const { overview } = sighting;
      election = overview.controller === null ? (election ?? new Deadline(LEADERLESS_MS)) : undefined;
      const [store, history] = await Promise.all([client.storeStatus(overview), tail.read(client)]);
      const lost = election?.passed ? `This is as last known. Waiting for ${awaited(sighting)}.` : undefined;
      tell({ status: { ...overview, store }, lost, history });
    } else {
      tell({ lost: `No cluster is reachable. Waiting for ${sighting.waitingFor}.` });
      if (findAddress(client.dir).cluster !== client.cluster) return;
    }
    await sleep(COALESCE_MS);
  }
}
