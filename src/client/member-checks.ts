// Holds the node names in a configuration against the cluster's members.
import type { Configuration } from "../cib/configuration.ts";
import { TOPOLOGY_ID } from "../cib/fencing-topology.ts";
import { didYouMean, type Problem, quote, warning } from "../cib/problem.ts";
import { closest } from "../cib/suggest.ts";
import type { Client } from "./client.ts";
import { SystoleError } from "./errors.ts";

/** Warns of the strangers that `after` brings in. They are no error, since a node may yet join. */
export async function checkMembers(client: Client, after: Configuration, before: Configuration): Promise<Problem[]> {
  const old = new Set(mentionsIn(before).map((mention) => mention.join(" ")));
  const mentions = mentionsIn(after).filter((mention) => !old.has(mention.join(" ")));
  const members = mentions.length > 0 ? await membersIfKnown(client) : undefined;
  if (members === undefined) return [];
  return mentions
    .filter(([, node]) => !members.includes(node))
    .map(([id, node]) => {
      const remedy = didYouMean(closest(node, members)) ?? `The nodes are ${members.join(", ")}.`;
      return warning({ id, word: node }, `The cluster has no node ${quote(node)}.`, remedy);
    });
}

function mentionsIn({
  nodes,
  constraints,
  fencingLevels,
  windows = [],
}: Configuration): (readonly [id: string, node: string])[] {
  return [
    ...nodes.map(({ name }) => [name, name] as const),
    ...constraints.flatMap((one) => (one.kind === "location" && one.node ? [[one.id, one.node] as const] : [])),
    ...windows.flatMap(({ id, node }) => (node === undefined ? [] : [[id, node] as const])),
    ...fencingLevels.flatMap(({ target }) => ("node" in target ? [[TOPOLOGY_ID, target.node] as const] : [])),
  ];
}

/** An edit can wait out an election, and must not fail for the sake of a warning. */
async function membersIfKnown(client: Client): Promise<string[] | undefined> {
  try {
    return (await client.status()).nodes.map(({ name }) => name);
  } catch (error) {
    if (error instanceof SystoleError && error.kind === "unreachable") return undefined;
    throw error;
  }
}
