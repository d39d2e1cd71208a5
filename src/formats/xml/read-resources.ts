// `<resources>`: primitives, templates, groups and clones.
import type { Agent, AttributeSet, Clone, Configuration, Group } from "../../cib/configuration.ts";
import type { Operation, Primitive, Template } from "../../cib/configuration.ts";
import { quote } from "../../cib/problem.ts";
import { given } from "../given.ts";
import { optionsOf } from "../sets.ts";
import { modernName, OPERATION_ATTRIBUTES, usualId } from "./grammar.ts";
import { readSets } from "./read-sets.ts";
import { childrenOf, type Reader } from "./reader.ts";
import { type Element, tagOf } from "./tree.ts";

type Common = Pick<Group, "id" | "description" | "parameters" | "meta">;

export const ONLY_MEMBERS = "Take it out, or make the machine a full member of the cluster.";

/** Stands in until the template is known, which may be in the cluster and not in the file. */
const TEMPLATES_AGENT: Agent = { class: "", type: "" };

export function readResources(reader: Reader, section: Element, { resources, templates }: Configuration): void {
  for (const element of section.children) {
    switch (element.name) {
      case "template":
        templates.push(readTemplate(reader, element));
        break;
      case "primitive":
      case "group":
        resources.push(readClonable(reader, element));
        break;
      case "clone":
      case "master":
      case "master_slave":
        resources.push(...readClone(reader, element));
        break;
      case "bundle": {
        const cause = `Bundles (${quote(element.attributes.id ?? "")}) are not supported.`;
        reader.fail(element, cause, "Run the container as a primitive or a clone.");
      }
    }
  }
}

function readCommon(reader: Reader, element: Element): Common {
  const id = reader.required(element, "id");
  reader.keepForeign(element, id);
  const meta = readSets(reader, element, "meta_attributes", id);
  for (const name of ["remote-node", "container"]) {
    if (!meta.some(({ values }) => Object.hasOwn(values, name))) continue;
    reader.fail(element, `Guest nodes (the meta attribute "${name}" of ${quote(id)}) are not supported.`, ONLY_MEMBERS);
  }
  const parameters = readSets(reader, element, "instance_attributes", id);
  return given({ id, description: element.attributes.description, parameters, meta });
}

function readTemplate(reader: Reader, element: Element): Template {
  const { id, description, parameters, meta } = readCommon(reader, element);
  return given({
    id,
    description,
    parameters,
    meta,
    agent: element.attributes.template === undefined ? readAgent(reader, element) : TEMPLATES_AGENT,
    utilization: readSets(reader, element, "utilization", id),
    operations: childrenOf(element, "operations").flatMap(
      (child) => reader.following(child, (list) => readOperations(reader, list, id)) ?? [],
    ),
  });
}

function readAgent(reader: Reader, element: Element): Agent {
  const { id = "", provider } = element.attributes;
  const agent = given({ class: reader.required(element, "class"), provider, type: reader.required(element, "type") });
  if (agent.class === "ocf" && provider === "pacemaker" && agent.type === "remote") {
    reader.fail(element, `Remote nodes (${quote(id)}, an ocf:pacemaker:remote) are not supported.`, ONLY_MEMBERS);
  }
  return agent;
}

function readPrimitive(reader: Reader, element: Element): Primitive {
  const { template } = element.attributes;
  return { kind: "primitive", ...readTemplate(reader, element), ...(template !== undefined && { template }) };
}

function readClonable(reader: Reader, element: Element): Primitive | Group {
  if (element.name === "primitive") return readPrimitive(reader, element);
  const common = readCommon(reader, element);
  const members = childrenOf(element, "primitive").map((member) => readPrimitive(reader, member));
  return { kind: "group", ...common, members };
}

function readClone(reader: Reader, element: Element): Clone[] {
  const common = readCommon(reader, element);
  const [child, surplus] = element.children.filter(({ name }) => name === "primitive" || name === "group");
  if (child === undefined || surplus) {
    const remedy = child ? "Put them into a group." : "Put the resource to be cloned inside it.";
    reader.fail(surplus ?? element, `A ${tagOf(element)} holds exactly one primitive or group.`, remedy);
    return [];
  }
  const meta = element.name === "clone" ? common.meta : promotable(common.meta);
  return [{ kind: "clone", ...common, meta, child: readClonable(reader, child) }];
}

function promotable(meta: readonly AttributeSet[]): AttributeSet[] {
  const plain = meta.find(({ rule }) => rule === undefined);
  if (plain === undefined) return [...meta, { values: { promotable: "true" } }];
  return meta.map((set) => (set === plain ? { ...set, values: { ...set.values, promotable: "true" } } : set));
}

function readOperations(reader: Reader, list: Element, resourceId: string): Operation[] {
  reader.keepForeign(list, undefined);
  return childrenOf(list, "op").map((element) => {
    const name = reader.required(element, "name");
    const usual = usualId(resourceId, `${name}-${element.attributes.interval ?? "0"}`);
    const id = reader.ownId(element, usual);
    const options: Record<string, string> = {};
    for (const attribute in element.attributes) {
      const option = modernName(attribute);
      if (OPERATION_ATTRIBUTES.has(option)) options[option] ??= reader.required(element, option);
    }
    if (element.children.length === 0) return given({ id, name, options, parameters: [] });
    const setsOf = (kind: string): AttributeSet[] => readSets(reader, element, kind, element.attributes.id ?? usual);
    const parameters = setsOf("instance_attributes");
    return given({ id, name, ...optionsOf(options, setsOf("meta_attributes")), parameters });
  });
}
