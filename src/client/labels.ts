import type { Configuration, NodeEntry } from "../cib/configuration.ts";
import type { Client, Receipt } from "./client.ts";

/** The new value of each label. Undefined removes it. */
export type LabelChanges = ReadonlyMap<string, string | undefined>;

export async function labelNodes(client: Client, nodes: readonly string[], changes: LabelChanges): Promise<Receipt> {
  return client.edit((configuration) => nodes.reduce((draft, node) => withLabels(draft, node, changes), configuration));
}

function withLabels(configuration: Configuration, name: string, changes: LabelChanges): Configuration {
  const listed = configuration.nodes.find((node) => node.name === name);
  const { labels: before = {}, ...bare }: NodeEntry = listed ?? { name, attributes: [], utilization: [] };
  const after = [...new Map([...Object.entries(before), ...changes])].filter(
    (pair): pair is [string, string] => pair[1] !== undefined,
  );
  if (after.length === 0 && !listed?.labels) return configuration;
  const entry = after.length > 0 ? { ...bare, labels: Object.fromEntries(after) } : bare;
  const { nodes } = configuration;
  return {
    ...configuration,
    nodes: listed ? nodes.map((node) => (node === listed ? entry : node)) : [...nodes, entry],
  };
}
