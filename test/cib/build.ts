// Short ways to write configurations in tests.
import type {
  AttributeSet,
  Configuration,
  Group,
  Location,
  Operation,
  Order,
  Primitive,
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
  return { kind: "primitive", id, ...parts };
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

/** Such as `a g(b c)`. */
export function outline({ resources }: Configuration): string {
  return resources
    .map((each) => (each.kind === "group" ? `${each.id}(${each.members.map(({ id }) => id).join(" ")})` : each.id))
    .join(" ");
}
