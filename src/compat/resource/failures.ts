// Failures, as crm_resource and crm_failcount count them and forget them.
import { lower } from "../../cib/inventory/lower.ts";
import { findResource, membersOf, parentsOf, primitiveIdOf } from "../../cib/resources.ts";
import type { Failure, InstanceStatus, NodeStatus } from "../../cib/status.ts";
import type { Scene } from "../../client/simulation.ts";
import { splitLane } from "../../cluster/overview.ts";
import type { Given } from "../flags.ts";
import type { Session } from "../tool.ts";
import { durationOf, nodeNamed, resourceNamed, type Answer } from "./call.ts";

type Asked = Pick<Given<"resource" | "node" | "operation" | "interval" | "force">, "get" | "has">;

/** Of `--operation` and `--interval`. */
export function operationAsked(given: Asked): Pick<Failure, "action" | "intervalMs"> | undefined {
  const action = given.get("operation");
  return action === undefined
    ? undefined
    : { action, intervalMs: durationOf("--interval", given.get("interval") ?? "0") };
}

/** Those that are about to be forgotten do not count, so that a read sees the cleanup before it. */
export function failuresOf({ failures, pending }: InstanceStatus, given: Asked): readonly Failure[] {
  if (pending.includes("cleanup") || pending.includes("refresh")) return [];
  const only = operationAsked(given);
  return failures.filter(
    ({ action, intervalMs }) => !only || (action === only.action && intervalMs === only.intervalMs),
  );
}

/** Returns once the nodes have it in their lanes, since the caller may be the agent that holds up one of them. */
export async function recheck(type: "cleanup" | "refresh", given: Asked, session: Session): Promise<Answer> {
  const cib = await session.cib();
  const scene = await cib.scene();
  const [node, resources] = [nodeNamed(given, scene.status), lanesMeant(scene, given)];
  const nodes = scene.status.nodes.filter(({ name, state }) =>
    node === undefined ? state === "online" : name === node,
  );
  const pairs = resources?.flatMap((id) => nodes.map(({ name }) => `${id} on ${name}`));
  const subjects = pairs ?? [`all resources on ${node ?? "all nodes"}`];
  if (!cib.client)
    return { complaints: subjects.map((each) => `Dry run: skipping clean-up of ${each} due to CIB_file`) };

  const isSelective = type === "cleanup" && given.has("operation");
  const errands = isSelective ? nodes.map((each) => errandFor(each, resources, given)) : [{ resources, node }];
  for (const errand of errands) await cib.client.request({ type, ...errand });
  return { notes: subjects.map((each) => `Cleaned up ${each}`) };
}

function errandFor(
  { name, instances }: NodeStatus,
  lanes: readonly string[] | undefined,
  given: Asked,
): { node: string; resources: string[] } {
  const failed = instances.filter((record) => failuresOf(record, given).length > 0).map(({ resource }) => resource);
  const isMeant = (lane: string): boolean => !lanes || lanes.includes(lane) || lanes.includes(primitiveIdOf(lane));
  return { node: name, resources: failed.filter(isMeant) };
}

/** The whole group or clone, unless forced. A deleted resource counts while a node still knows it. */
function lanesMeant({ configuration, status }: Scene, given: Asked): string[] | undefined {
  const id = given.get("resource");
  if (id === undefined) return undefined;
  const isRecorded = status.nodes.some(({ instances }) => instances.some(({ resource }) => resource === id));
  const isDeleted = !findResource(lower(configuration), splitLane(id).id);
  if (isRecorded && (isDeleted || given.has("force"))) return [id];
  const resource = resourceNamed(configuration, id);
  const whole = given.has("force") ? resource : (parentsOf(configuration, resource.id).at(-1) ?? resource);
  return membersOf(whole).map((member) => member.id);
}
