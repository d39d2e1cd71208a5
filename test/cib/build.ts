// Short ways to write configurations in tests.
import type {
  AttributeSet,
  Clone,
  Configuration,
  Group,
  Location,
  Operation,
  Order,
  Primitive,
  Resource,
} from "../../src/cib/configuration.ts";
import { emptyConfiguration, parseAgentName } from "../../src/cib/resources.ts";

type Values = Record<string, string>;

export function sets(values?: Values): AttributeSet[] {
  return values ? [{ values }] : [];
}

export function op(name: string, options: Values = {}, parameters?: Values): Operation {
  return { name, options, parameters: sets(parameters) };
}

export function primitive(
  id: string,
  { agent = "ocf:systole:dummy", params, meta, ops = [] }: PrimitiveParts = {},
): Primitive {
  const parts = { agent: parseAgentName(agent)!, parameters: sets(params), meta: sets(meta), operations: ops };
  return { kind: "primitive", id, ...parts, utilization: [] };
}

export interface PrimitiveParts {
  agent?: string;
  params?: Values;
  meta?: Values;
  ops?: Operation[];
}

export function group(id: string, members: (string | Primitive)[], { params, meta }: PrimitiveParts = {}): Group {
  const primitives = members.map((member) => (typeof member === "string" ? primitive(member) : member));
  return { kind: "group", id, parameters: sets(params), meta: sets(meta), members: primitives };
}

export function clone(id: string, child: string | Primitive | Group, meta?: Values): Clone {
  const inner = typeof child === "string" ? primitive(child) : child;
  return { kind: "clone", id, parameters: [], meta: sets(meta), child: inner };
}

export function order(id: string, first: string, then: string, rest: Partial<Order> = {}): Order {
  return { kind: "order", id, strength: "Mandatory", first, then, ...rest };
}

export function location(id: string, resource: string, rest: Partial<Location> = { node: "n1", score: 1 }): Location {
  return { kind: "location", id, resource, rules: [], ...rest };
}

/** Frozen all the way down, so that code which changes its input fails. */
export function configuration(parts: Partial<Configuration> = {}): Configuration {
  const whole = { ...emptyConfiguration(), ...parts };
  const objects = new Set<object>([whole]);
  for (const object of objects) {
    for (const value of Object.values(Object.freeze(object))) if (typeof value === "object") objects.add(value);
  }
  return whole;
}

/** Such as `a g(b c) clone[d]`. */
export function outline({ resources }: Configuration): string {
  const sketch = (each: Resource): string => {
    if (each.kind === "clone") return `${each.id}[${sketch(each.child)}]`;
    return each.kind === "group" ? `${each.id}(${each.members.map(sketch).join(" ")})` : each.id;
  };
  return resources.map(sketch).join(" ");
}
