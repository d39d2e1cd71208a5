// `<configuration>`, section by section.
import type { Configuration, FencingLevel, FencingTarget, NodeEntry, Tag, Window } from "../../cib/configuration.ts";
import { withInventory } from "../../cib/inventory/lookup.ts";
import type { Inventory } from "../../cib/inventory/schema.ts";
import { LIMITS } from "../../cib/limits.ts";
import { quote } from "../../cib/problem.ts";
import { emptyConfiguration } from "../../cib/resources.ts";
import { withWindows } from "../../cib/windows.ts";
import { given } from "../given.ts";
import { readAlert } from "./alerts.ts";
import { SECTIONS, usualId } from "./grammar.ts";
import { takeInventory, takeLabels } from "./inventory.ts";
import { readConstraints, readIds } from "./read-constraints.ts";
import { ONLY_MEMBERS, readResources } from "./read-resources.ts";
import { readSets } from "./read-sets.ts";
import { childrenOf, type Reader } from "./reader.ts";
import type { Element } from "./tree.ts";
import { takeWindows } from "./windows.ts";

export function readSections(reader: Reader, root: Element): Configuration {
  const configuration = emptyConfiguration();
  const inventory: Inventory = { classes: [], volumes: [], claims: [], sets: [], pods: [], budgets: [] };
  const windows: Window[] = [];
  // Pacemaker's tools leave empty sections behind, which are not worth a word.
  const sections = root.children.filter(
    ({ attributes, children, text }) => children.length > 0 || Object.keys(attributes).length > 0 || text !== undefined,
  );
  const strange = reader.strangeParts({ ...root, children: sections }, true);
  for (const [name, text = ""] of Object.entries(strange?.attributes ?? {})) {
    reader.foreign.push({ name: `@${name}`, text });
  }
  for (const section of sections) {
    const foreign = SECTIONS.includes(section.name) ? reader.strangeParts(section, true) : section;
    if (foreign) reader.keepElement(foreign, undefined);
    readSection(
      reader,
      section.name === "crm_config" ? takeInventory(reader, takeWindows(reader, section, windows), inventory) : section,
      configuration,
    );
  }
  return withInventory(withWindows({ ...configuration, foreign: reader.foreign }, windows), inventory);
}

function readSection(reader: Reader, section: Element, into: Configuration): void {
  switch (section.name) {
    case "crm_config":
      into.properties = into.properties.concat(readSets(reader, section, "cluster_property_set"));
      break;
    case "rsc_defaults":
      into.resourceDefaults = into.resourceDefaults.concat(readSets(reader, section, "meta_attributes"));
      break;
    case "op_defaults":
      into.operationDefaults = into.operationDefaults.concat(readSets(reader, section, "meta_attributes"));
      break;
    case "nodes":
      for (const node of childrenOf(section, "node")) into.nodes.push(readNode(reader, node));
      break;
    case "resources":
      readResources(reader, section, into);
      break;
    case "constraints":
      into.constraints = into.constraints.concat(readConstraints(reader, section));
      break;
    case "tags":
      for (const tag of childrenOf(section, "tag")) into.tags.push(readTag(reader, tag));
      break;
    case "alerts":
      for (const alert of childrenOf(section, "alert")) (into.alerts ??= []).push(readAlert(reader, alert));
      break;
    case "fencing-topology":
      for (const level of childrenOf(section, "fencing-level")) {
        into.fencingLevels.push(readLevel(reader, level, into.fencingLevels.length));
      }
  }
}

function readNode(reader: Reader, element: Element): NodeEntry {
  const name = reader.required(element, "uname");
  const { id = name, type = "member" } = element.attributes;
  reader.keepForeign(element, name);
  if (type !== "member" && type !== "normal") {
    const what = type === "remote" ? "Remote nodes" : `Nodes of the type ${quote(type)}`;
    reader.fail(element, `${what} (${quote(name)}) are not supported.`, ONLY_MEMBERS, "type");
  }
  const { labels, rest } = takeLabels(reader, element);
  return given({
    name,
    id: id === name ? undefined : id,
    description: element.attributes.description,
    attributes: readSets(reader, rest, "instance_attributes", usualId("nodes", id)),
    utilization: readSets(reader, element, "utilization", usualId("nodes", id)),
    labels,
  });
}

function readTag(reader: Reader, element: Element): Tag {
  const id = reader.required(element, "id");
  reader.keepForeign(element, id);
  return { id, members: readIds(reader, element, "obj_ref") };
}

function readLevel(reader: Reader, element: Element, position: number): FencingLevel {
  const index = Number(element.attributes.index);
  if (!Number.isInteger(index) || index < 1 || index > LIMITS.levelsPerTarget) {
    const remedy = `Give it an index from 1 to ${LIMITS.levelsPerTarget}.`;
    reader.fail(element, "This <fencing-level> has no valid index.", remedy, "index");
  }
  return given({
    id: reader.ownId(element, usualId("fencing", "level", position)),
    index,
    target: readTarget(reader, element),
    devices: reader
      .required(element, "devices")
      .split(",")
      .map((device) => device.trim()),
  });
}

function readTarget(reader: Reader, level: Element): FencingTarget {
  const [node, pattern, attribute] = ["target", "target-pattern", "target-attribute"].map((name) =>
    reader.text(level, name),
  );
  if ([node, pattern, attribute].filter((target) => target !== undefined).length !== 1) {
    const remedy = "Give one of target, target-pattern and target-attribute.";
    reader.fail(level, "A <fencing-level> has exactly one target.", remedy);
  }
  if (attribute !== undefined) return { attribute, value: reader.required(level, "target-value") };
  return pattern === undefined ? { node: node ?? "" } : { pattern };
}
