// What all the primitives that stand for an inventory's objects have in common.
import type { Agent, Primitive } from "../configuration.ts";

/** What is undefined is left out. */
export type Values = Readonly<Record<string, string | undefined>>;

export interface Outline {
  readonly agent: Agent;
  readonly parameters: Values;
  readonly meta: Values;
  /** The options of each action. */
  readonly operations: Readonly<Record<string, Values>>;
}

export function ownAgent(type: string): Agent {
  return { class: "ocf", provider: "systole", type };
}

export function standIn(id: string, { agent, parameters, meta, operations }: Outline): Primitive {
  return {
    kind: "primitive",
    id,
    agent,
    parameters: [{ values: given(parameters) }],
    // Whatever rsc_defaults say: a volume is released before it is taken, and a container cannot be moved alive.
    meta: [{ values: given({ "allow-migrate": "false", ...meta }) }],
    utilization: [],
    operations: Object.entries(operations).map(([name, options]) => ({
      name,
      options: given(options),
      parameters: [],
    })),
  };
}

function given(values: Values): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
