// The objects of a configuration, by id: picking them out and deleting them.
import type { Configuration } from "../cib/configuration.ts";
import { removeObjects } from "../cib/edits.ts";
import { didYouMean, quote } from "../cib/problem.ts";
import { findResource, parentsOf, primitivesOf } from "../cib/resources.ts";
import { clusterSettings, nodeSettings, resourceSettings } from "../cib/settings.ts";
import { closest } from "../cib/suggest.ts";
import { isOptions, type Statement, statementsOf } from "../formats/crm/statement.ts";
import type { Client, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";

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
}

/**
 * Without ids, everything. `type:KIND` stands for all of a kind, as do `property`, `rsc_defaults` and `op_defaults`;
 * `tag:ID` stands for the members of a tag.
 */
export function selectStatements(configuration: Configuration, ids: readonly string[]): Statement[] {
  const statements = statementsOf(configuration);
  if (ids.length === 0) return statements;
  const tagged = new Map<string, string[]>();
  for (const { id, members } of configuration.tags) {
    for (const member of members) tagged.set(member, [...(tagged.get(member) ?? []), `tag:${id}`]);
  }
  const namesOf = (statement: Statement): string[] => [
    statement.id,
    `type:${statement.kind === "ticket" ? "rsc_ticket" : statement.kind}`,
    ...(isOptions(statement) ? [statement.kind] : (tagged.get(statement.id) ?? [])),
  ];
  requireAll(ids, statements.flatMap(namesOf));
  const wanted = new Set(ids);
  return statements.filter((statement) => namesOf(statement).some((name) => wanted.has(name)));
}

/** Resolves once the change is stored; the resources may still be running. */
export async function deleteObjects(client: Client, ids: readonly string[]): Promise<Deletion> {
  let effects: Omit<Deletion, "receipt"> = { alsoDeleted: [], primitives: [], unmanaged: [], ungrouped: [] };
  const receipt = await client.edit(async (current) => {
    requireAll(
      ids,
      statementsOf(current).map(({ id }) => id),
    );
    const { configuration, alsoRemoved } = removeObjects(current, ids);
    const stays = ({ id }: { id: string }): boolean => findResource(configuration, id) !== undefined;
    const before = primitivesOf(current);
    effects = {
      alsoDeleted: alsoRemoved,
      primitives: before.flatMap(({ primitive }) => (stays(primitive) ? [] : primitive.id)),
      unmanaged: await unmanagedToStop(client, current, configuration),
      ungrouped: configuration.resources.flatMap(({ id }) => (parentsOf(current, id).length > 0 ? id : [])),
    };
    return configuration;
  });
  return { receipt, ...effects };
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

function requireAll(ids: readonly string[], existing: readonly string[]): void {
  const known = new Set(existing);
  const sentences = ids
    .filter((id) => !known.has(id))
    .flatMap((id) => [`There is no object ${quote(id)}.`, didYouMean(closest(id, known)) ?? []].flat());
  if (sentences.length > 0) throw new SystoleError("no-such-object", sentences.join(" "));
}
