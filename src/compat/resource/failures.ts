// Failures, as crm_resource and crm_failcount count them and forget them.
import { setTimeout as sleep } from "node:timers/promises";
import { lower } from "../../cib/inventory/lower.ts";
import { findResource, membersOf, parentsOf, primitiveIdOf } from "../../cib/resources.ts";
import type { Failure, InstanceStatus, NodeStatus } from "../../cib/status.ts";
import type { CibAccess } from "../../client/cib-access.ts";
import { Deadline } from "../../client/deadline.ts";
import type { Scene } from "../../client/simulation/scene.ts";
import { splitLane } from "../../cluster/overview.ts";
import type { Given } from "../flags.ts";
import type { Session } from "../tool.ts";
import { durationOf, nodeNamed, resourceNamed, type Answer } from "./call.ts";

/** As long as Pacemaker's tool waits for its replies. */
const REPLIES_TIMEOUT_MS = 60_000;
const REREAD_MS = 50;

type Asked = Pick<Given<"resource" | "node" | "operation" | "interval" | "force">, "get" | "has">;

/** Undefined stands for all. */
type Lanes = readonly string[] | undefined;

/** Of `--operation` and `--interval`. */
export function operationAsked(given: Asked): Pick<Failure, "action" | "intervalMs"> | undefined {
  const action = given.get("operation");
  return action === undefined
    ? undefined
    : { action, intervalMs: durationOf("--interval", given.get("interval") ?? "0") };
}

/** Those that are about to be forgotten do not count, so that a read sees the cleanup before it. */
export function failuresOf(record: InstanceStatus, given: Asked): readonly Failure[] {
  if (awaitsRecheck(record)) return [];
  const only = operationAsked(given);
  return record.failures.filter(
    ({ action, intervalMs }) => !only || (action === only.action && intervalMs === only.intervalMs),
  );
}

function awaitsRecheck({ pending }: InstanceStatus): boolean {
  return pending.includes("cleanup") || pending.includes("refresh");
}

/** Returns once the nodes have done it. An agent may itself hold up the lane, so for one it is enough that they have it. */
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
  const late = session.env.OCF_RESOURCE_INSTANCE ? [] : await awaitReplies(cib, resources, node);
  return {
    notes: subjects.map((each) => `Cleaned up ${each}`),
    complaints: late.map((each) => `The ${type} of ${each} is queued behind an operation that has not ended.`),
  };
}

/** Gives the instances that are still outstanding when the time is up. */
async function awaitReplies(cib: CibAccess, lanes: Lanes, node: string | undefined): Promise<string[]> {
  const deadline = new Deadline(REPLIES_TIMEOUT_MS);
  for (;;) {
    const outstanding = (await cib.scene()).status.nodes
      .filter(({ name, state }) => state === "online" && name === (node ?? name))
      .flatMap(({ name, instances }) =>
        instances
          .filter((record) => awaitsRecheck(record) && isAmong(lanes, record.resource))
          .map(({ resource }) => `${resource} on ${name}`),
      );
    if (outstanding.length === 0 || deadline.passed) return outstanding;
    await sleep(REREAD_MS);
  }
}

function isAmong(lanes: Lanes, lane: string): boolean {
  return !lanes || lanes.includes(lane) || lanes.includes(primitiveIdOf(lane));
}

function errandFor({ name, instances }: NodeStatus, lanes: Lanes, given: Asked): { node: string; resources: string[] } {
  const failed = instances.filter((record) => failuresOf(record, given).length > 0).map(({ resource }) => resource);
  return { node: name, resources: failed.filter((lane) => isAmong(lanes, lane)) };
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
