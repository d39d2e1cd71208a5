// Single values of a resource or a node: meta attributes, parameters, utilization and node attributes.
import { valuesOf } from "../cib/attributes.ts";
import type { AttributeSet, Configuration, Primitive } from "../cib/configuration.ts";
import { setMeta, setNodeAttribute, setParameter, setsOf, setUtilization } from "../cib/edits.ts";
import { findConsumer } from "../cib/inventory/consumers.ts";
import { formatProblem, type Problem } from "../cib/problem.ts";
import { membersOf, parentsOf } from "../cib/resources.ts";
import type { Client, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { noSuch, requireNode, requireResource } from "./lookup.ts";
import { resourcesMeant } from "./targets.ts";

/** A list of values, and the resource or node that has it. */
export interface Holder {
  readonly list: "meta" | "parameters" | "utilization" | "node";
  readonly id: string;
}

const NOUNS = {
  meta: "meta attribute",
  parameters: "parameter",
  utilization: "utilization",
  node: "attribute",
} as const;
const SETTERS = {
  meta: setMeta,
  parameters: setParameter,
  utilization: setUtilization,
  node: setNodeAttribute,
} as const;

/** The holder's own value, not one that it inherits. */
export async function readValue(client: Client, holder: Holder, name: string): Promise<string> {
  const deadline = client.deadline();
  if (holder.list === "node") requireNode(await client.status(deadline), holder.id);
  return requireValue((await client.configuration(deadline)).configuration, holder, name);
}

/** A value of undefined removes it. A tag stands for each of its members. */
export async function writeValue(client: Client, holder: Holder, name: string, value?: string): Promise<Receipt> {
  const deadline = client.deadline();
  if (holder.list === "node") requireNode(await client.status(deadline), holder.id);
  let agentWarnings: Problem[] = [];
  const receipt = await client.edit(async (before) => {
    const ids = holdersMeant(before, holder);
    const after = ids.reduce((draft, id) => SETTERS[holder.list](draft, id, name, value), before);
    const checked = holder.list === "parameters" ? ids : [];
    agentWarnings = (await Promise.all(checked.map((id) => checkParameters(before, after, id)))).flat();
    return after;
  }, deadline);
  return { ...receipt, warnings: [...receipt.warnings, ...agentWarnings] };
}

export function holdersMeant(configuration: Configuration, { list, id }: Holder): string[] {
  if (list === "node") return [id];
  return resourcesMeant(configuration, id).map((resource) => {
    if (list !== "meta" && findConsumer(configuration, resource.id)?.pod) {
      const remedy = 'Change its manifest, and run "systole apply -f".';
      throw new SystoleError("usage", `${resource.id} is a pod, so only its meta attributes are set here. ${remedy}`);
    }
    if (list !== "utilization" || resource.kind === "primitive") return resource.id;
    const members = membersOf(resource).map((member) => member.id);
    throw new SystoleError("usage", `Only a primitive has a utilization. ${resource.id} holds ${members.join(", ")}.`);
  });
}

function requireValue(configuration: Configuration, holder: Holder, name: string): string {
  const values = valuesOf(setsHeldBy(configuration, holder));
  const value = values.get(name);
  if (value !== undefined) return value;
  throw noSuch(`${NOUNS[holder.list]} of ${holder.id} named`, name, values.keys());
}

function setsHeldBy(configuration: Configuration, { list, id }: Holder): readonly AttributeSet[] {
  if (list !== "node" && configuration.tags.some((tag) => tag.id === id)) {
    throw new SystoleError("usage", `${id} is a tag, and has no values of its own. Name one of its members.`);
  }
  if (list !== "node") return setsOf(requireResource(configuration, id), list);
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
