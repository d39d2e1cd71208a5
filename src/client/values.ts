// Single values of a resource or a node: meta attributes, parameters and node attributes.
import { valuesOf } from "../cib/attributes.ts";
import type { AttributeSet, Configuration, Primitive } from "../cib/configuration.ts";
import { setMeta, setNodeAttribute, setParameter } from "../cib/edits.ts";
import { formatProblem, type Problem } from "../cib/problem.ts";
import { parentsOf } from "../cib/resources.ts";
import type { Client, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { noSuch, requireNode, requireResource } from "./lookup.ts";

/** A list of values, and the resource or node that has it. */
export interface Holder {
  readonly list: "meta" | "parameters" | "node";
  readonly id: string;
}

const NOUNS = { meta: "meta attribute", parameters: "parameter", node: "attribute" } as const;
const SETTERS = { meta: setMeta, parameters: setParameter, node: setNodeAttribute } as const;

/** The holder's own value, not one that it inherits. */
export async function readValue(client: Client, holder: Holder, name: string): Promise<string> {
  const deadline = client.deadline();
  if (holder.list === "node") requireNode(await client.status(deadline), holder.id);
  return requireValue((await client.configuration(deadline)).configuration, holder, name);
}

/** A value of undefined removes it. */
export async function writeValue(client: Client, holder: Holder, name: string, value?: string): Promise<Receipt> {
  const deadline = client.deadline();
  if (holder.list === "node") requireNode(await client.status(deadline), holder.id);
  let agentWarnings: Problem[] = [];
  const receipt = await client.edit(async (before) => {
    if (holder.list !== "node") requireResource(before, holder.id);
    const after = SETTERS[holder.list](before, holder.id, name, value);
    if (holder.list === "parameters") agentWarnings = await checkParameters(before, after, holder.id);
    return after;
  }, deadline);
  return { ...receipt, warnings: [...receipt.warnings, ...agentWarnings] };
}

function requireValue(configuration: Configuration, holder: Holder, name: string): string {
  const values = valuesOf(setsOf(configuration, holder));
  const value = values.get(name);
  if (value !== undefined) return value;
  throw noSuch(`${NOUNS[holder.list]} of ${holder.id} named`, name, values.keys());
}

function setsOf(configuration: Configuration, { list, id }: Holder): readonly AttributeSet[] {
  if (list !== "node") return requireResource(configuration, id)[list];
  return configuration.nodes.find(({ name }) => name === id)?.attributes ?? [];
}

/** Holds a changed primitive against its agent's meta-data. Only what the change brings in counts. */
async function checkParameters(before: Configuration, after: Configuration, id: string): Promise<Problem[]> {
  const [old, changed] = [requireResource(before, id), requireResource(after, id)];
  if (old.kind !== "primitive" || changed.kind !== "primitive") return [];
  const { mayCallOut, readMetadata } = await import("../runtime/catalog.ts");
  const metadata = mayCallOut(changed.agent) ? undefined : await readMetadata(changed.agent);
  if (!metadata) return [];
  const { checkAgainstMetadata } = await import("../cib/agent-checks.ts");
  const check = (primitive: Primitive): Problem[] => checkAgainstMetadata(primitive, parentsOf(after, id), metadata);
  const known = new Set(check(old).map(formatProblem));
  const problems = check(changed).filter((problem) => !known.has(formatProblem(problem)));
  if (problems.every(({ severity }) => severity === "warning")) return problems;
  throw new SystoleError("invalid", "The configuration would be invalid. Nothing was changed.", problems);
}
