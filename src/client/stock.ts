// The inventory together with what has become of it. The two are stored apart, so they are matched by version.
import { setTimeout as sleep } from "node:timers/promises";
import type { Configuration } from "../cib/configuration.ts";
import { inventoryOf } from "../cib/inventory/lookup.ts";
import type { Inventory } from "../cib/inventory/schema.ts";
import { memoise } from "../cib/memoise.ts";
import type { Edition } from "../cluster/ledger.ts";
import type { Note, Overview, ResourceOverview } from "../cluster/overview.ts";
import type { Client, Receipt } from "./client.ts";
import { Deadline } from "./deadline.ts";
import type { Verdict } from "./goals.ts";
import type { Reference } from "./selection.ts";

const CATCH_UP_MS = 1000;
const PAUSE_MS = 20;

export interface Stock {
  readonly configuration: Configuration;
  readonly inventory: Inventory;
  readonly overview: Overview;
}

export interface StockGoal {
  /** Completes "waiting for …". */
  readonly what: string;
  readonly judge: (stock: Stock) => Verdict;
}

/** It needs a node, but no quorum. An overview that lags gets a moment to catch up, and then has to do. */
export async function takeStock(client: Client): Promise<Stock> {
  const deadline = client.deadline();
  let patience: Deadline | undefined;
  for (;;) {
    const overview = await client.status(deadline);
    const edition = await client.storedConfiguration(deadline);
    patience ??= new Deadline(Math.min(CATCH_UP_MS, deadline.remainingMs));
    if (edition.version === overview.version || !overview.quorum || patience.passed) return stockOf(edition, overview);
    await sleep(PAUSE_MS);
  }
}

/** As `Client.waitFor`, for a goal that looks at the inventory too. */
export async function waitForStock(client: Client, { what, judge }: StockGoal, receipt: Receipt): Promise<Stock> {
  let wantedVersion = 0;
  for (;;) {
    const edition = await client.storedConfiguration(receipt.deadline);
    // A store that has lost writes is behind for a while, which the wait below sits out, up to its deadline.
    const isBehind = edition.version < wantedVersion;
    const again = new Deadline(isBehind ? PAUSE_MS : 0);
    const judgeInStep = (overview: Overview): Verdict => {
      if (overview.version === edition.version) return judge(stockOf(edition, overview));
      const isOutdated = overview.version > edition.version && again.passed;
      return isOutdated ? { type: "reached", overview } : { type: "pending", waitingFor: ["the latest version"] };
    };
    const overview = await client.waitFor({ what, judge: judgeInStep }, receipt);
    if (overview.version === edition.version) return stockOf(edition, overview);
    wantedVersion = overview.version;
  }
}

function stockOf({ configuration }: Edition, overview: Overview): Stock {
  return { configuration, inventory: inventoryOf(configuration), overview };
}

const notesOf = memoise(
  ({ notes = [] }: Overview): ReadonlyMap<string, Note> =>
    new Map(notes.map((note) => [`${note.section} ${note.key}`, note])),
);

export function noteOn({ overview }: Stock, { section, key }: Reference): Note | undefined {
  return notesOf(overview).get(`${section} ${key}`);
}

const resourcesById = memoise(
  ({ resources }: Overview): ReadonlyMap<string, ResourceOverview> => new Map(resources.map((one) => [one.id, one])),
);

export function resourceIn({ overview }: Stock, id: string): ResourceOverview | undefined {
  return resourcesById(overview).get(id);
}
