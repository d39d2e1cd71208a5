// What the commands of crm_resource share: what was asked, what is answered, and how names are looked up.
import type { Configuration, Resource } from "../../cib/configuration.ts";
import { lower } from "../../cib/inventory/lower.ts";
import { findNodeName } from "../../cib/node-names.ts";
import { quote } from "../../cib/problem.ts";
import { cloneOf, findResource, membersOf, primitiveIdOf } from "../../cib/resources.ts";
import { isActive, type InstanceStatus } from "../../cib/status.ts";
import { parseDurationMs } from "../../cib/values.ts";
import { SystoleError } from "../../client/errors.ts";
import type { Scene } from "../../client/simulation/scene.ts";
import { splitLane } from "../../cluster/overview.ts";
import type { Markup } from "../../formats/xml/markup.ts";
import { usage, type Given } from "../flags.ts";
import type { Call, Session } from "../tool.ts";
import type { FLAGS } from "./flags.ts";

export type Flags = Given<keyof typeof FLAGS>;

export interface Answer {
  readonly lines?: readonly string[];
  readonly xml?: readonly Markup[];
  /** Lines that tell what was done. `--quiet` and XML leave them out. */
  readonly notes?: readonly string[];
  /** For standard error. They do not make the command fail. */
  readonly complaints?: readonly string[];
  /** The command fails with this, once the rest is printed. */
  readonly failure?: Error;
}

export type Command = (given: Flags, session: Session, call: Call) => Promise<Answer> | Answer;

export function requiredId(given: Flags): string {
  const id = given.get("resource");
  if (id === undefined) throw usage("Must supply a resource id with -r");
  return id;
}

export function notFound(cause: string): SystoleError {
  return new SystoleError("no-such-object", `${cause}\nError performing operation: No such object`);
}

/** An instance of a clone, `ID:N`, stands for its definition. Agents of unique clones know themselves by no other name. */
export function resourceNamed(configuration: Configuration, id: string): Resource {
  const { id: name, number } = splitLane(id);
  const isInstance = number !== undefined && cloneOf(configuration, name) !== undefined;
  const resource = findResource(lower(configuration), isInstance ? name : id);
  if (!resource) throw notFound(`Resource '${id}' not found`);
  return resource;
}

/** The node of `--node`, as the cluster spells it. */
export function nodeNamed(
  given: Pick<Given<"node">, "get">,
  { nodes }: { readonly nodes: readonly { readonly name: string }[] },
): string | undefined {
  const typed = given.get("node");
  if (typed === undefined) return undefined;
  const names = nodes.map(({ name }) => name);
  const node = findNodeName(names, typed);
  if (node === undefined) throw notFound(`Node '${typed}' not found`);
  return node;
}

/** The cluster at this moment, and the node that is meant. */
export async function look(given: Flags, session: Session): Promise<Scene & { readonly node: string | undefined }> {
  const scene = await (await session.cib()).scene();
  return { ...scene, node: nodeNamed(given, scene.status) };
}

export interface Presence {
  readonly node: string;
  readonly promoted: boolean;
}

/** The nodes on which any part of it runs or may run. `ID:N` of a unique clone is that instance alone. */
export function presenceOf({ configuration, status }: Scene, id: string): Presence[] {
  const members = new Set(membersOf(resourceNamed(configuration, id)).map((member) => member.id));
  const { number } = splitLane(id);
  const isMeant = ({ resource }: InstanceStatus): boolean =>
    members.has(primitiveIdOf(resource)) && (number === undefined || (splitLane(resource).number ?? number) === number);
  return status.nodes.flatMap(({ name, state, instances }) => {
    const active = state === "offline" ? [] : instances.filter(isMeant).filter(isActive);
    return active.length > 0 ? { node: name, promoted: active.some(({ role }) => role === "Promoted") } : [];
  });
}

export function durationOf(flag: string, text: string): number {
  const durationMs = parseDurationMs(text);
  if (durationMs !== undefined) return durationMs;
  throw usage(`${flag} takes a duration such as 30s or PT1H, not ${quote(text)}.`);
}
