// The things that one can suppose to have happened to a scene. Each gives a new scene.
import type { Configuration } from "../../cib/configuration.ts";
import { dependenciesOf } from "../../cib/dependencies.ts";
import { setNodeAttribute } from "../../cib/edits.ts";
import { operationsOf } from "../../cib/operations.ts";
import { quote } from "../../cib/problem.ts";
import { lanesOf, primitiveIdOf } from "../../cib/resources.ts";
import { lower } from "../../cib/inventory/lower.ts";
import { configurationAt } from "../../cib/moment.ts";
import { clusterSettings, nodeSettings, parametersOf } from "../../cib/settings.ts";
import { type Failure, type InstanceStatus, isActive, type NodeStatus } from "../../cib/status.ts";
import { addScores, INFINITY } from "../../cib/values.ts";
import { SystoleError } from "../errors.ts";
import { noSuch } from "../lookup.ts";
import { blankRecord, poweredOff, primitiveOfLane } from "./effects.ts";
import { planOf, type Scene } from "./scene.ts";

const FALLIBLE = ["monitor", "start", "stop", "promote", "demote"];
const OPERATION_FAILURE = /^([^:@=]+(?::\d+)?):([^:@=]+)(?:@([^@=]+))?(?:=(\d{1,3}))?$/;

export function withNode(scene: Scene, name: string, change: (node: NodeStatus) => NodeStatus): Scene {
  const { nodes } = scene.status;
  const names = [...nodes.map((node) => node.name), ...(scene.voters?.keys() ?? [])];
  if (!names.includes(name)) throw noSuch("node", name, names, `The nodes are ${[...new Set(names)].join(", ")}.`);
  return {
    ...scene,
    status: { ...scene.status, nodes: nodes.map((node) => (node.name === name ? change(node) : node)) },
  };
}

export function withVote(scene: Scene, name: string, present: boolean): Scene {
  if (!scene.voters) return scene;
  return withVoters(scene, new Map(scene.voters).set(name, present));
}

/** It is a member no more, so the majority is one of the others. */
export function withoutVoter(scene: Scene, name: string): Scene {
  if (!scene.voters) return scene;
  return withVoters(scene, new Map([...scene.voters].filter(([voter]) => voter !== name)));
}

function withVoters(scene: Scene, voters: ReadonlyMap<string, boolean>): Scene {
  const quorum = [...voters.values()].filter(Boolean).length * 2 > voters.size;
  return { ...scene, voters, status: { ...scene.status, quorum } };
}

/** It falls silent. Without fencing, the cluster takes that for being off. */
export function failNode(scene: Scene, name: string): Scene {
  const { fencingEnabled } = clusterSettings(scene.configuration);
  const silenced = (node: NodeStatus): NodeStatus =>
    fencingEnabled && node.state !== "offline" ? { ...node, state: "lost", leads: undefined } : poweredOff(node);
  return withVote(withNode(scene, name, silenced), name, false);
}

/** It is known to be off, as after a fence. */
export function powerOffNode(scene: Scene, name: string): Scene {
  return withVote(withNode(scene, name, poweredOff), name, false);
}

/** It asks to shut down. It keeps its vote until it has. */
export function shutDownNode(scene: Scene, name: string): Scene {
  return withNode(scene, name, (node) => (node.state === "online" ? { ...node, leaving: true } : node));
}

export function bootNode(scene: Scene, name: string): Scene {
  const booted = (node: NodeStatus): NodeStatus =>
    node.state === "online" ? node : { ...poweredOff(node), state: "online" };
  return withVote(withNode(scene, name, booted), name, true);
}

export function standBy(scene: Scene, name: string): Scene {
  const { configuration } = withNode(scene, name, (node) => node);
  return { ...scene, configuration: setNodeAttribute(configuration, name, "standby", "on") };
}

export function setAttribute(scene: Scene, node: string, name: string, value: string | undefined): Scene {
  return withNode(scene, node, (before) => {
    const others = Object.entries(before.attributes).filter(([other]) => other !== name);
    return { ...before, attributes: Object.fromEntries(value === undefined ? others : [...others, [name, value]]) };
  });
}

export function setTicket(scene: Scene, name: string, change: { granted?: boolean; standby?: boolean }): Scene {
  const { tickets = [] } = scene.status;
  const before = tickets.find((ticket) => ticket.name === name);
  const after = { name, granted: false, standby: false, ...before, ...change };
  const ticket = { ...after, wasGranted: after.granted || before?.wasGranted === true };
  return { ...scene, status: { ...scene.status, tickets: [...tickets.filter((other) => other !== before), ticket] } };
}

/** Forgets failures, as `cleanup` does, if the probe that follows finds everything as it was thought to be. */
export function forgetFailures(scene: Scene, lanes: readonly string[] | undefined, node: string | undefined): Scene {
  const isMeant = ({ resource }: InstanceStatus): boolean =>
    !lanes || lanes.includes(resource) || lanes.includes(primitiveIdOf(resource));
  const cleaned = (each: NodeStatus): NodeStatus => ({
    ...each,
    instances: each.instances.map((record) =>
      isMeant(record) ? { ...record, failed: undefined, failures: [] } : record,
    ),
  });
  const names = node === undefined ? scene.status.nodes.map(({ name }) => name) : [node];
  return names.reduce((draft, name) => withNode(draft, name, cleaned), scene);
}

/** What runs keeps the parameters that it has now, so that a change to them shows. What is deleted stops in order. */
export function reconfigure(scene: Scene, configuration: Configuration): Scene {
  const before = configurationAt(scene.configuration, scene.now).configuration;
  const nodes = scene.status.nodes.map((node) => withParameters(before, node));
  const isGone = (id: string): boolean => primitiveOfLane(lower(configuration), id) === undefined;
  const formerDependencies = [
    ...scene.status.formerDependencies,
    ...dependenciesOf(before).filter(({ first, then }) => isGone(first) || isGone(then)),
  ];
  return { ...scene, configuration, status: { ...scene.status, nodes, formerDependencies } };
}

function withParameters(configuration: Configuration, node: NodeStatus): NodeStatus {
  const { attributes } = nodeSettings(configuration, node.name);
  const site = new Map([...attributes, ...Object.entries(node.attributes), ["#uname", node.name]]);
  const instances = node.instances.map((record) => {
    const nested = !record.parameters && isActive(record) ? primitiveOfLane(configuration, record.resource) : undefined;
    return nested ? { ...record, parameters: parametersOf(nested.primitive, nested.parents, site) } : record;
  });
  return { ...node, instances };
}

/** Takes `RESOURCE:OPERATION[@NODE][=RC]`. The operation has just failed, and nothing has been done about it yet. */
export function failOperation(scene: Scene, text: string): Scene {
  const [, lane = "", action = "", named, code = "1"] = OPERATION_FAILURE.exec(text) ?? [];
  const rc = Number(code);
  if (!FALLIBLE.includes(action) || rc === 0 || rc > 255) {
    const parts = `OPERATION is one of ${FALLIBLE.join(", ")}, and RC is 1 to 255`;
    throw new SystoleError(
      "usage",
      `A failure is written RESOURCE:OPERATION[@NODE][=RC], not ${quote(text)}. ${parts}.`,
    );
  }
  const lanes = lanesOf(scene.configuration, scene.status.nodes.length).map((each) => each.lane);
  if (!lanes.includes(lane)) throw noSuch("primitive", lane, lanes);
  return withNode(scene, named ?? placeOf(scene, lane, action), (node) => {
    if (node.state !== "online")
      throw new SystoleError("usage", `Nothing can fail on ${node.name}: it is ${node.state}.`);
    const before = node.instances.find(({ resource }) => resource === lane);
    const known = before ?? blankRecord(scene.configuration, lane);
    const intervalMs = action === "monitor" ? monitorsOf(scene.configuration, lane, known.role === "Promoted")[0] : 0;
    if (intervalMs === undefined)
      throw new SystoleError("usage", `${lane} has no recurring monitor, so its failure would go unnoticed.`);
    const record = afterFailure(scene, known, { action, intervalMs, rc });
    return { ...node, instances: [...node.instances.filter((other) => other !== before), record] };
  });
}

/** Where the plan has that action; or else where the resource is promoted, or runs. */
function placeOf(scene: Scene, lane: string, action: string): string {
  const planned = planOf(scene).actions.find((step) => step.action === action && step.resource === lane)?.node;
  const hosting = (test: (record: InstanceStatus) => boolean): string | undefined =>
    scene.status.nodes.find(
      ({ state, instances }) =>
        state === "online" && instances.some((record) => record.resource === lane && test(record)),
    )?.name;
  const node = planned ?? hosting(({ role }) => role === "Promoted") ?? hosting(isActive);
  if (node !== undefined) return node;
  throw new SystoleError("usage", `${lane} is not running, so say where it fails, as in ${lane}:${action}@NODE.`);
}

export function afterFailure(
  { configuration, now }: Scene,
  record: InstanceStatus,
  { action, intervalMs, rc }: Pick<Failure, "action" | "intervalMs" | "rc">,
): InstanceStatus {
  const promoted = record.role === "Promoted";
  const earlier = record.failures.find((other) => other.action === action && other.intervalMs === intervalMs);
  const isFatal = action === "stop" || (action === "start" && clusterSettings(configuration).startFailureIsFatal);
  const count = addScores(earlier?.count ?? 0, isFatal ? INFINITY : 1);
  const failure: Failure = { action, intervalMs, count, at: now, ending: "exited", rc };
  return {
    ...record,
    role: action === "promote" || action === "demote" || (promoted && action === "monitor") ? "Promoted" : "Started",
    failed: failure,
    failures: [...record.failures.filter((other) => other !== earlier), failure],
    pending: [],
  };
}

/** The intervals of the recurring monitors that watch a running instance. */
export function monitorsOf(configuration: Configuration, lane: string, promoted: boolean): number[] {
  const primitive = primitiveOfLane(configuration, lane)?.primitive;
  return (primitive ? operationsOf(configuration, primitive) : [])
    .filter(({ action, intervalMs, enabled }) => action === "monitor" && intervalMs > 0 && enabled)
    .filter(({ role }) => role !== "Stopped" && (role === "Promoted") === promoted)
    .map(({ intervalMs }) => intervalMs);
}
