// All that a rule can know of a node.
import { valuesOf } from "./attributes.ts";
import type { Configuration } from "./configuration.ts";
import { memoise } from "./memoise.ts";
import { nodeSettings } from "./settings.ts";
import type { NodeStatus } from "./status.ts";

type Subject = Pick<NodeStatus, "name" | "attributes"> & { readonly leads?: boolean };

/** By the node's name. A controller asks for each plan, and the answer seldom changes. */
const latestFor = memoise<Configuration, Map<string, { node: Subject; answer: ReadonlyMap<string, string> }>>(
  () => new Map(),
);

/** The configured attributes, those that last until a reboot over them, and the built-in ones over both. */
export function nodeAttributesOf(configuration: Configuration, node: Subject): ReadonlyMap<string, string> {
  const latest = latestFor(configuration);
  const known = latest.get(node.name);
  if (known?.node.attributes === node.attributes && !known.node.leads === !node.leads) return known.answer;
  const answer = gather(configuration, node);
  latest.set(node.name, { node, answer });
  return answer;
}

function gather(configuration: Configuration, { name, attributes: transient, leads }: Subject): Map<string, string> {
  const attributes = new Map([...nodeSettings(configuration, name).attributes, ...Object.entries(transient)]);
  const clusterName = valuesOf(configuration.properties).get("cluster-name");
  const builtIn = {
    "#uname": name,
    "#id": configuration.nodes.find((node) => node.name === name)?.id ?? name,
    "#kind": "cluster",
    "#is_dc": String(leads === true),
    "#cluster-name": clusterName,
    "#site-name": attributes.get("site-name") ?? clusterName,
  };
  for (const [attribute, value] of Object.entries(builtIn)) if (value !== undefined) attributes.set(attribute, value);
  return attributes;
}
