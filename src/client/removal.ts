// Deleting objects of the inventory, and seeing the clean-up through (G5).
import type { Configuration } from "../cib/configuration.ts";
import { consumersOfClaim } from "../cib/inventory/consumers.ts";
import { abandonVolume, markDeleted } from "../cib/inventory/edits.ts";
import { inventoryOf, volumeOf } from "../cib/inventory/lookup.ts";
import { keyOf, podId } from "../cib/inventory/names.ts";
import { choreOf } from "../cib/inventory/parts.ts";
import type { Inventory } from "../cib/inventory/schema.ts";
import { ordinalOfClaim, podsBySet } from "../cib/inventory/sets.ts";
import type { Claim } from "../cib/inventory/storage-schema.ts";
import type { Client, Receipt } from "./client.ts";
import type { Verdict } from "./goals.ts";
import { SPELLINGS } from "./kinds.ts";
import { entryAt, select, type Entry, type Selection } from "./selection.ts";
import { noteOn, resourceIn, type Stock, type StockGoal } from "./stock.ts";

export interface Removal {
  readonly receipt: Receipt;
  /** As they were before. */
  readonly deleted: readonly Entry[];
  /** What may go with them: a set's pods, claims that a set deletes or that waited for a pod, and their volumes. */
  readonly dependents: readonly Entry[];
}

/** Marks all of them or none. Resolves once that is stored. */
export async function deleteItems(client: Client, selection: Selection, ignoreMissing = false): Promise<Removal> {
  return remove(client, selection, ignoreMissing, (configuration, { section, item }) =>
    markDeleted(configuration, section, keyOf(item)),
  );
}

export async function abandon(client: Client, name: string): Promise<Removal> {
  const selection: Selection = { type: "named", references: [{ section: "volumes", key: name }] };
  return remove(client, selection, false, (configuration) => abandonVolume(configuration, name));
}

async function remove(
  client: Client,
  selection: Selection,
  ignoreMissing: boolean,
  edit: (configuration: Configuration, entry: Entry) => Configuration,
): Promise<Removal> {
  let [deleted, dependents]: [Entry[], Entry[]] = [[], []];
  const receipt = await client.edit((current) => {
    deleted = select(inventoryOf(current), selection, ignoreMissing);
    dependents = dependentsOf(current, deleted);
    return deleted.reduce(edit, current);
  });
  return { receipt, deleted, dependents };
}

export function dependentsOf(configuration: Configuration, entries: readonly Entry[]): Entry[] {
  const inventory = inventoryOf(configuration);
  const sets = entries.flatMap(({ section, item }) => (section === "sets" ? item : []));
  const pods = sets.flatMap((set) => podsBySet(inventory.pods).get(keyOf(set)) ?? []);
  const leaving = new Set([...pods, ...entries.map(({ item }) => item)]);
  const goesAlong = (claim: Claim): boolean => {
    const users = consumersOfClaim(configuration, keyOf(claim));
    if (claim.deleting && users.length > 0) return users.every(({ pod }) => pod && leaving.has(pod));
    return sets.some((set) => set.claimsWhenDeleted === "Delete" && ordinalOfClaim(set, claim) !== undefined);
  };
  const further = inventory.claims.filter((claim) => !leaving.has(claim) && goesAlong(claim));
  const claims = [...entries.flatMap(({ section, item }) => (section === "claims" ? item : [])), ...further];
  return [
    ...pods.map((item): Entry => ({ section: "pods", item })),
    ...further.map((item): Entry => ({ section: "claims", item })),
    ...claims.flatMap((claim): Entry[] => {
      const item = volumeOf(inventory, claim);
      return item ? [{ section: "volumes", item }] : [];
    }),
  ];
}

/** Those of them that were to go are gone, with their storage. A namesake that has come since does not count. */
export function cleanedUp(entries: readonly Entry[]): StockGoal {
  const [only] = entries.length === 1 ? entries : [];
  return {
    what: only ? `${titleOf(only)} to go` : "the clean-up",
    judge(stock): Verdict {
      const left = entries.flatMap((entry) => outgoing(stock.inventory, entry) ?? []);
      if (left.length === 0) return { type: "reached", overview: stock.overview };
      const obstacles = left.flatMap((entry) => obstacleTo(stock, entry) ?? []);
      if (obstacles.length > 0) return { type: "unreachable", why: obstacles.join("\n") };
      return { type: "pending", waitingFor: left.map((entry) => progressOf(stock, entry)) };
    },
  };
}

/** The object as it is now, if it is still there and on its way out. */
function outgoing(inventory: Inventory, { section, item }: Entry): Entry | undefined {
  const now = entryAt(inventory, { section, key: keyOf(item) });
  if (!now || now.item.uid !== item.uid) return undefined;
  return now.item.deleting || (now.section === "volumes" && choreOf(inventory, now.item) === "delete")
    ? now
    : undefined;
}

function obstacleTo(stock: Stock, entry: Entry): string | undefined {
  const note = noteOn(stock, { section: entry.section, key: keyOf(entry.item) });
  const stuck = entry.section === "pods" ? resourceIn(stock, podId(entry.item))?.blocked : undefined;
  const reason = (note?.outlook === "passing" ? undefined : note?.reason) ?? stuck;
  return reason && `${capitalised(titleOf(entry))} cannot go yet: ${reason.replace(/\.$/, "")}.`;
}

function progressOf(stock: Stock, entry: Entry): string {
  const reason = noteOn(stock, { section: entry.section, key: keyOf(entry.item) })?.reason;
  return `removal of ${titleOf(entry)}${reason === undefined ? "" : ` (${reason})`}`;
}

function titleOf({ section, item }: Entry): string {
  return `${SPELLINGS[section].noun} ${keyOf(item)}`;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
