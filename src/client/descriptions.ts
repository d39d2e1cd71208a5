// What `describe` adds to an object: the controller's reasons, and what lately happened to it.
import { findConsumer } from "../cib/inventory/consumers.ts";
import { findItem, inventoryOf, volumeOf } from "../cib/inventory/lookup.ts";
import { keyOf, podId, readKey, volumePartId } from "../cib/inventory/names.ts";
import type { Section } from "../cib/inventory/schema.ts";
import type { Claim, Volume } from "../cib/inventory/storage-schema.ts";
import type { HistoryEntry } from "../cluster/history.ts";
import type { Explanation } from "../cluster/requests.ts";
import type { Client } from "./client.ts";
import type { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";
import { sectionNamed, SPELLINGS } from "./kinds.ts";
import { noSuch } from "./lookup.ts";
import { entryAt, notFound, readNamespace, referenceTo, type Entry, type Reference } from "./selection.ts";
import { membersOf } from "./standing.ts";
import type { Stock } from "./stock.ts";

const MAX_EVENTS = 10;
const EXPLAINED: readonly Section[] = ["pods", "claims", "sets", "volumes"];

export interface Description {
  readonly entry: Entry;
  /** None without quorum. */
  readonly explanations: readonly Explanation[];
  /** The latest operations on it and its volumes, oldest first. Probes that went well are left out. */
  readonly events: readonly HistoryEntry[];
}

export async function describeAll(client: Client, stock: Stock, entries: readonly Entry[]): Promise<Description[]> {
  const deadline = client.deadline();
  const operations = (await client.history(deadline))
    .filter((event) => event.type === "operation")
    .filter(({ ok, action }) => !ok || !["monitor", "probe"].includes(action));
  const descriptions: Description[] = [];
  for (const entry of entries) {
    const { section, item } = entry;
    const isExplained = stock.overview.quorum && EXPLAINED.includes(section);
    const explanations = isExplained ? await client.explain(idOf({ section, key: keyOf(item) }), deadline) : [];
    const ids = new Set(resourcesBehind(stock, entry));
    const events = operations.filter(
      ({ resource, at }) => ids.has(resource) && Date.parse(at) >= (item.createdAt ?? 0),
    );
    descriptions.push({ entry, explanations, events: events.slice(-MAX_EVENTS) });
  }
  return descriptions;
}

/** `id` is `KIND/NAME` in any of kubectl's spellings, or else the name or the key of an object. */
export async function explainNamed(
  client: Client,
  id: string,
  givenNamespace: string | undefined,
  deadline: Deadline,
): Promise<readonly Explanation[]> {
  const namespace = readNamespace(givenNamespace);
  const inventory = inventoryOf((await client.storedConfiguration(deadline)).configuration);
  const [, kind = "", name = ""] = /^([^/]+)\/(.+)$/.exec(id) ?? [];
  const section = sectionNamed(kind);
  if (section && !EXPLAINED.includes(section)) {
    throw new SystoleError(
      "usage",
      `There is nothing to explain of a ${SPELLINGS[section].noun}. Use "systole describe".`,
    );
  }
  const candidates = section
    ? [referenceTo(section, name, namespace)]
    : EXPLAINED.map((each) => referenceTo(each, id, namespace));
  const found = candidates.find((candidate) => entryAt(inventory, candidate));
  if (found) return client.explain(idOf(found), deadline);
  if (section) throw notFound(inventory, candidates);
  const keys = EXPLAINED.flatMap((each) => inventory[each].map(keyOf));
  throw noSuch("pod, claim, set or volume", keyOf(readKey(id, namespace)), keys);
}

function idOf({ section, key }: Reference): string {
  return `${SPELLINGS[section].usual}/${key}`;
}

function resourcesBehind(stock: Stock, { section, item }: Entry): string[] {
  const { configuration, inventory } = stock;
  const ofVolume = (volume?: Volume): string[] =>
    volume ? (["create", "lock", "mount", "delete"] as const).map((part) => volumePartId(volume.name, part)) : [];
  const ofClaim = (claim?: Claim): string[] => ofVolume(claim && volumeOf(inventory, claim));
  switch (section) {
    case "volumes":
      return ofVolume(item);
    case "claims":
      return ofClaim(item);
    case "pods": {
      const claims = findConsumer(configuration, podId(item))?.claims ?? [];
      return [podId(item), ...claims.flatMap((key) => ofClaim(findItem(inventory, "claims", key)))];
    }
    case "sets":
      return membersOf(stock, item).map(podId);
    case "classes":
    case "budgets":
      return [];
  }
}
