// `apply`: a load that tells what became of each object, and that waits for namesakes to go.
import type { Configuration } from "../cib/configuration.ts";
import { inventoryOf } from "../cib/inventory/lookup.ts";
import type { Draft, Resolved } from "../formats/draft.ts";
import { readManifestFiles } from "../formats/kubernetes/read.ts";
import { holdsManifests, readSource } from "../formats/read.ts";
import { isXml, openingOf, type Source } from "../formats/source.ts";
import type { Client, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { submit, throwOnSyntaxErrors, type LoadOptions } from "./load.ts";
import { merge } from "./proposals.ts";
import { cleanedUp } from "./removal.ts";
import { admitNow } from "./review.ts";
import { entryAt, type Entry, type Reference } from "./selection.ts";
import { waitForStock } from "./stock.ts";

export interface Batch {
  readonly drafts: readonly Draft[];
  /** The objects of the manifests, each once, in the order written. */
  readonly named: readonly Reference[];
  /** No source is in another format, such as crm text. */
  readonly isManifestsOnly: boolean;
  readonly lenient: boolean;
}

export interface Applied {
  readonly receipt: Receipt;
  readonly results: readonly (Reference & { readonly result: "created" | "configured" | "unchanged" })[];
}

/** Throws if any of them cannot be read. It needs no cluster. */
export function readBatch(given: readonly Source[], namespace?: string): Batch {
  const sources = given.filter((source) => openingOf(source) !== undefined);
  const manifests = readManifestFiles(sources.filter(holdsManifests), { namespace });
  const others = sources.filter((source) => !holdsManifests(source));
  const drafts = [...manifests, ...others.map((source) => readSource(source))];
  throwOnSyntaxErrors({ drafts }, " Nothing was changed.");
  // A pipe whose writer failed looks just like this.
  if (others.length === 0 && manifests.every(({ isBlank }) => isBlank)) {
    throw new SystoleError("unreadable", "The input holds no manifest. Nothing was changed.");
  }
  const named = manifests.flatMap((draft) => draft.named);
  return {
    drafts,
    named: [...new Map(named.map((one) => [`${one.section} ${one.key}`, one])).values()],
    isManifestsOnly: others.length === 0,
    lenient: others.some(({ text }) => isXml(text)),
  };
}

/** Ends an attempt from within its edit, so that no deletion can slip in between the look and the edit. */
class NamesakesLeaving extends Error {
  readonly entries: readonly Entry[];

  constructor(entries: readonly Entry[]) {
    super("Namesakes are still being deleted.");
    this.entries = entries;
  }
}

/** All or nothing. */
export async function applyManifests(client: Client, batch: Batch, options: LoadOptions = {}): Promise<Applied> {
  const { drafts, named, lenient } = batch;
  const deadline = client.deadline();
  let results: Applied["results"] = [];
  const apply = (current: Configuration): Resolved => {
    const leaving = named
      .flatMap((one) => entryAt(inventoryOf(current), one) ?? [])
      .filter(({ item }) => item.deleting);
    if (leaving.length > 0) throw new NamesakesLeaving(leaving);
    const resolved = merge(current, drafts);
    results = resultsOf(named, current, admitNow(current, resolved.configuration).configuration);
    return resolved;
  };
  for (;;) {
    try {
      const { receipt } = await submit(client, { drafts, lenient, apply }, { ...options, deadline });
      return { receipt, results };
    } catch (error) {
      if (!(error instanceof NamesakesLeaving)) throw error;
      await waitOut(client, error.entries, await client.request({ type: "sync" }, deadline));
    }
  }
}

async function waitOut(client: Client, namesakes: readonly Entry[], since: Receipt): Promise<void> {
  try {
    await waitForStock(client, cleanedUp(namesakes), since);
  } catch (error) {
    if (!(error instanceof SystoleError)) throw error;
    throw new SystoleError(error.kind, `Nothing was changed, as a namesake is still being deleted. ${error.message}`);
  }
}

/** Admission keeps the very object that an edit leaves as it is. */
function resultsOf(named: readonly Reference[], before: Configuration, after: Configuration): Applied["results"] {
  return named.map(({ section, key }) => {
    const [old, item] = [before, after].map((each) => entryAt(inventoryOf(each), { section, key })?.item);
    return { section, key, result: old === undefined ? "created" : old === item ? "unchanged" : "configured" };
  });
}
