// All that a rule can know of a node.
import { valuesOf } from "./attributes.ts";
import type { Configuration } from "./configuration.ts";
import { nodeSettings } from "./settings.ts";
import type { NodeStatus } from "./status.ts";

/** The configured attributes, those that last until a reboot over them, and the built-in ones over both. */
export function nodeAttributesOf(
  configuration: Configuration,
  { name, attributes: transient, leads }: Pick<NodeStatus, "name" | "attributes" | "leads">,
): Map<string, string> {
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
