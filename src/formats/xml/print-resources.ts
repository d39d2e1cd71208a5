// `<resources>`.
import type { Group, Operation, Primitive, Resource, Template } from "../../cib/configuration.ts";
import { parseBoolean, parseRole } from "../../cib/values.ts";
import { OPERATION_ATTRIBUTES, usualId } from "./grammar.ts";
import { markup, type Markup } from "./markup.ts";
import { printSets } from "./print-sets.ts";
import type { Writer } from "./writer.ts";

export function printResource(writer: Writer, resource: Resource): Markup {
  if (resource.kind !== "clone") return printClonable(writer, resource);
  return printParent(writer, resource, [printClonable(writer, resource.child)]);
}

export function printTemplate(writer: Writer, template: Template): Markup {
  return printPrimitive(writer, "template", template);
}

function printClonable(writer: Writer, resource: Primitive | Group): Markup {
  if (resource.kind === "primitive") return printPrimitive(writer, "primitive", resource);
  const members = resource.members.map((member) => printPrimitive(writer, "primitive", member));
  return printParent(writer, resource, members);
}

function printParent(writer: Writer, parent: Exclude<Resource, Primitive>, children: readonly Markup[]): Markup {
  const { kind, id, description } = parent;
  return writer.whole(markup(kind, { id, description }, [...printCommon(writer, parent), ...children]), id);
}

function printCommon(writer: Writer, { id, parameters, meta }: Resource | Template): Markup[] {
  return [
    ...printSets(writer, "instance_attributes", parameters, id),
    ...printSets(writer, "meta_attributes", meta, id),
  ];
}

function printPrimitive(writer: Writer, name: string, primitive: Template & Pick<Primitive, "template">): Markup {
  const { id, agent, template, description } = primitive;
  const operations = primitive.operations.map((operation) => printOperation(writer, operation, id));
  const children = [
    ...printCommon(writer, primitive),
    ...printSets(writer, "utilization", primitive.utilization, id),
    ...(operations.length > 0 ? [markup("operations", {}, operations)] : []),
  ];
  const origin = template === undefined ? agent : { template };
  return writer.whole(markup(name, { id, ...origin, description }, children), id);
}

function printOperation(writer: Writer, operation: Operation, resourceId: string): Markup {
  const { name, options } = operation;
  const { interval = "0" } = options;
  const id = writer.id(operation.id, usualId(resourceId, `${name}-${interval}`));
  const attributes: Record<string, string> = { id, name };
  const others: [string, string][] = [];
  for (const [option, value] of Object.entries(options)) {
    // The schema lets an <op> have only one of these two.
    const clashes = option === "interval-origin" && options["start-delay"] !== undefined;
    if (OPERATION_ATTRIBUTES.has(option) && !clashes) attributes[option] = schemaSpelling(option, value);
    else others.push([option, value]);
  }
  attributes.interval = interval;
  const meta = [...(others.length > 0 ? [{ values: Object.fromEntries(others) }] : []), ...(operation.meta ?? [])];
  const children = [
    ...printSets(writer, "instance_attributes", operation.parameters, id),
    ...printSets(writer, "meta_attributes", meta, id),
  ];
  return writer.whole(markup("op", attributes, children), operation.id);
}

/** The schema takes fewer spellings than Pacemaker and systole do. */
function schemaSpelling(option: string, value: string): string {
  if (option === "enabled" || option === "record-pending") return String(parseBoolean(value) ?? value);
  if (option === "role") return value === "Master" || value === "Slave" ? value : (parseRole(value) ?? value);
  return option === "on-fail" ? value.trim().toLowerCase() : value;
}
