// The model as a CIB that Pacemaker's schema accepts.
import type { Configuration, FencingLevel, NodeEntry, Tag } from "../../cib/configuration.ts";
import { printAlert } from "./alerts.ts";
import { usualId } from "./grammar.ts";
import { printInventory, printLabels } from "./inventory.ts";
import { markup, type Markup, serialise } from "./markup.ts";
import { printConstraint } from "./print-constraints.ts";
import { printResource, printTemplate } from "./print-resources.ts";
import { printSets } from "./print-sets.ts";
import { printWindows } from "./windows.ts";
import { joined, Writer } from "./writer.ts";

/** The schema of Pacemaker 2.1.5. Newer releases upgrade it as they read. */
export const SCHEMA = "pacemaker-3.9";
const HEADER = { "validate-with": SCHEMA, admin_epoch: 0, epoch: 1, num_updates: 0 };
const REQUIRED_SECTIONS = new Set(["crm_config", "nodes", "resources", "constraints"]);

/** What a CIB holds besides its configuration. */
export interface CibState {
  /** Attributes of `<cib>`. */
  readonly header?: Markup["attributes"];
  /** What stands in `<status>`. */
  readonly status?: readonly Markup[];
}

/** Throws `NotXml`. */
export function printCib(configuration: Configuration, { header, status }: CibState = {}): string {
  const parts = [printConfiguration(configuration), markup("status", {}, status)];
  return `${serialise(markup("cib", { ...HEADER, ...header }, parts))}\n`;
}

export function printConfiguration(configuration: Configuration): Markup {
  const writer = new Writer(configuration);
  const sections = new Map<string, Markup>();
  for (const [name, children] of Object.entries(printSections(writer, configuration))) {
    if (children.length > 0 || REQUIRED_SECTIONS.has(name)) sections.set(name, markup(name, {}, children));
  }
  for (const foreign of writer.unowned.children) {
    const own = sections.get(foreign.name);
    sections.set(foreign.name, own ? joined(own, foreign) : foreign);
  }
  return markup("configuration", writer.unowned.attributes, [...sections.values()]);
}

function printSections(writer: Writer, configuration: Configuration): Record<string, Markup[]> {
  return {
    crm_config: [
      ...printSets(writer, "cluster_property_set", configuration.properties, "crm_config"),
      ...printInventory(writer, configuration.inventory),
      ...printWindows(writer, configuration.windows),
    ],
    nodes: configuration.nodes.map((node) => printNode(writer, node)),
    resources: [
      ...configuration.templates.map((template) => printTemplate(writer, template)),
      ...configuration.resources.map((resource) => printResource(writer, resource)),
    ],
    constraints: configuration.constraints.map((constraint) => printConstraint(writer, constraint)),
    "fencing-topology": configuration.fencingLevels.map((level, position) => printLevel(writer, level, position)),
    tags: configuration.tags.map((tag) => printTag(writer, tag)),
    rsc_defaults: printSets(writer, "meta_attributes", configuration.resourceDefaults, "rsc_defaults"),
    op_defaults: printSets(writer, "meta_attributes", configuration.operationDefaults, "op_defaults"),
    alerts: configuration.alerts?.map((alert) => printAlert(writer, alert)) ?? [],
  };
}

function printNode(writer: Writer, node: NodeEntry): Markup {
  const { name, id = name, description, attributes, utilization } = node;
  const children = [
    ...printSets(writer, "instance_attributes", attributes, usualId("nodes", id)),
    ...printLabels(writer, node, usualId("nodes", id)),
    ...printSets(writer, "utilization", utilization, usualId("nodes", id)),
  ];
  return writer.whole(markup("node", { id, uname: name, description }, children), name);
}

function printTag(writer: Writer, { id, members }: Tag): Markup {
  const references = members.map((member) => markup("obj_ref", { id: member }));
  return writer.whole(markup("tag", { id }, references), id);
}

function printLevel(writer: Writer, { id, index, target, devices }: FencingLevel, position: number): Markup {
  const attributes = {
    id: writer.id(id, usualId("fencing", "level", position)),
    ...("node" in target && { target: target.node }),
    ...("pattern" in target && { "target-pattern": target.pattern }),
    ...("attribute" in target && { "target-attribute": target.attribute, "target-value": target.value }),
    index,
    devices: devices.join(","),
  };
  return writer.whole(markup("fencing-level", attributes), id);
}
