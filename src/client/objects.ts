// The objects of a configuration, by id: naming and deleting them.
import type { Configuration } from "../cib/configuration.ts";
import { removeObjects } from "../cib/edits.ts";
import { markDeleted } from "../cib/inventory/edits.ts";
import { didYouMean, quote } from "../cib/problem.ts";
import type { Removal } from "../cib/removal.ts";
import { findResource, parentsOf, primitivesOf } from "../cib/resources.ts";
import { withConstraintsHandedDown } from "../cib/succession.ts";
import { clusterSettings, nodeSettings, resourceSettings } from "../cib/settings.ts";
import { closest } from "../cib/suggest.ts";
import { isItem, ITEM_SECTIONS, type ItemStatement, type Statement, statementsOf } from "../formats/crm/statement.ts";
import type { Client, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { SPELLINGS } from "./kinds.ts";
import type { Proposal } from "./proposals.ts";
import { dependentsOf } from "./removal.ts";
import type { Entry } from "./selection.ts";

export interface Deletion {
  readonly receipt: Receipt;
  /** The groups, clones, tags and constraints that could not stand without what was deleted. */
  readonly alsoDeleted: readonly string[];
  /** The primitives that are gone, and that the cluster now stops. */
  readonly primitives: readonly string[];
  /** Those of them that run unmanaged. That setting goes with them, so they are stopped too. */
  readonly unmanaged: readonly string[];
  /** What deleted groups and clones held, which stays on its own. */
  readonly ungrouped: readonly string[];
  /** The objects of the inventory that are now on their way out, and those that may go with them. */
  readonly outgoing: readonly Entry[];
}

/** All that a statement answers to. An object of the inventory is also `KIND/KEY`. */
export function idsOf(statement: Statement): string[] {
  if (!isItem(statement)) return [statement.id];
  const { usual, short } = SPELLINGS[ITEM_SECTIONS[statement.kind]];
  return [statement.id, ...[statement.kind, usual, short].map((kind) => `${kind}/${statement.id}`)];
}

/** Resolves once the change is stored; the resources may still be running. */
export async function deleteObjects(client: Client, ids: readonly string[]): Promise<Deletion> {
  let effects: Omit<Deletion, "receipt"> = {
    alsoDeleted: [],
    primitives: [],
    unmanaged: [],
    ungrouped: [],
    outgoing: [],
  };
  const receipt = await client.edit(async (current) => {
    const { configuration, alsoRemoved, entries } = withoutObjects(current, ids);
    const stays = ({ id }: { id: string }): boolean => findResource(configuration, id) !== undefined;
    const before = primitivesOf(current);
    effects = {
      alsoDeleted: alsoRemoved,
      primitives: before.flatMap(({ primitive }) => (stays(primitive) ? [] : primitive.id)),
      unmanaged: await unmanagedToStop(client, current, configuration),
      ungrouped: configuration.resources.flatMap(({ id }) => (parentsOf(current, id).length > 0 ? id : [])),
      outgoing: [...entries, ...dependentsOf(current, entries)],
    };
    return configuration;
  });
  return { receipt, ...effects };
}

export function proposeDeletion(ids: readonly string[], { asCrmsh = false } = {}): Proposal {
  return {
    drafts: [],
    apply(current) {
      const prepared = asCrmsh ? withConstraintsHandedDown(current, ids) : current;
      const { configuration, alsoRemoved } = withoutObjects(prepared, ids);
      const cause = `Also deleted, as they cannot stand alone: ${alsoRemoved.join(", ")}.`;
      return { configuration, problems: alsoRemoved.length > 0 ? [{ severity: "warning", cause }] : [] };
    },
  };
}

function withoutObjects(current: Configuration, ids: readonly string[]): Removal & { readonly entries: Entry[] } {
  const statements = statementsOf(current);
  requireAll(ids, statements.flatMap(idsOf));
  const items = itemsMeant(statements, ids);
  const marked = items.reduce((draft, { kind, id }) => markDeleted(draft, ITEM_SECTIONS[kind], id), current);
  const entries = items.map(({ kind, item }) => ({ section: ITEM_SECTIONS[kind], item }) as Entry);
  return { ...removeObjects(marked, ids), entries };
}

/** Data may go with these, so a name never means more than one. Where something else has the name, that is meant. */
function itemsMeant(statements: readonly Statement[], ids: readonly string[]): ItemStatement[] {
  const items = statements.filter(isItem);
  const others = new Set(statements.flatMap((statement) => (isItem(statement) ? [] : statement.id)));
  const meant = ids.flatMap((id) => {
    const namesakes = others.has(id) ? [] : items.filter((item) => idsOf(item).includes(id));
    if (namesakes.length < 2) return namesakes;
    const choices = namesakes.map((item) => `${item.kind}/${item.id}`).join(" or ");
    throw new SystoleError("usage", `${quote(id)} names more than one object. Write ${choices}.`);
  });
  return [...new Set(meant)];
}

async function unmanagedToStop(client: Client, before: Configuration, after: Configuration): Promise<string[]> {
  const { stopRemoved, maintenance } = clusterSettings(after);
  if (!stopRemoved || maintenance) return [];
  const ids = primitivesOf(before)
    .filter(({ primitive, parents }) => !resourceSettings(before, primitive, parents).managed)
    .flatMap(({ primitive: { id } }) => (findResource(after, id) ? [] : id));
  if (ids.length === 0) return [];
  const { resources } = await client.freshStatus();
  const running = resources.filter(({ instances }) =>
    instances.some(({ node }) => !nodeSettings(after, node).maintenance),
  );
  return running.map(({ id }) => id).filter((id) => ids.includes(id));
}

export function requireAll(ids: readonly string[], existing: readonly string[]): void {
  const known = new Set(existing);
  const sentences = ids
    .filter((id) => !known.has(id))
    .flatMap((id) => [`There is no object ${quote(id)}.`, didYouMean(closest(id, known)) ?? []].flat());
  if (sentences.length > 0) throw new SystoleError("no-such-object", sentences.join(" "));
}
