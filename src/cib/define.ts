// Turns the configuration into what one node needs to run each primitive.
import type { Configuration, Primitive } from "./configuration.ts";
import type { Definition, MonitorDefinition, OperationDefinition } from "./definition.ts";
import { memoise, memoiseWithin } from "./memoise.ts";
import { defaultOperation, findOperation, type OperationSettings, operationsOf } from "./operations.ts";
import { agentName, type Lane, lanesOf } from "./resources.ts";
import { clusterSettings, metaOf, nodeSettings, onFailOf, parametersOf, resourceSettings } from "./settings.ts";

/** Agents take any of these as the sign that they run in a clone. */
const CLONE_META = /^(clone([-_].*)?|globally[-_]unique|promotable|(promoted|master)[-_](node[-_])?max)$/;

/** By lane. Rules for parameters see only the node's permanent attributes here; the controller's orders know better. */
export function definitionsFor(
  configuration: Configuration,
  nodeName: string,
  nodeCount = 1,
): ReadonlyMap<string, Definition> {
  return definitionsOn(lanesOf(configuration, nodeCount), configuration, nodeName, nodeCount);
}

const knownFor = memoise<readonly Lane[], Map<string, ReadonlyMap<string, Definition>>>(() => new Map());

function definitionsOn(
  lanes: readonly Lane[],
  configuration: Configuration,
  nodeName: string,
  nodeCount: number,
): ReadonlyMap<string, Definition> {
  const known = knownFor(lanes).get(nodeName);
  if (known) return known;
  const { maintenance, attributes } = nodeSettings(configuration, nodeName);
  const site = { maintenance, nodeCount, attributes: new Map(attributes).set("#uname", nodeName) };
  const definitions = new Map(lanes.map((lane) => [lane.lane, define(configuration, lane, site)]));
  knownFor(lanes).set(nodeName, definitions);
  return definitions;
}

/** The lanes of a configuration, by name. */
export const lanesByName = memoiseWithin(
  (configuration: Configuration, nodeCount: number): ReadonlyMap<string, Lane> =>
    new Map(lanesOf(configuration, nodeCount).map((lane) => [lane.lane, lane])),
);

/** Each lane's name, with the name of its agent. */
export const laneIdentitiesOf = memoiseWithin(
  (configuration: Configuration, nodeCount: number): readonly { id: string; agent: string }[] =>
    lanesOf(configuration, nodeCount).map(({ lane, primitive }) => ({ id: lane, agent: agentName(primitive.agent) })),
);

interface Site {
  readonly maintenance: boolean;
  readonly attributes: ReadonlyMap<string, string>;
  readonly nodeCount: number;
}

function define(configuration: Configuration, lane: Lane, site: Site): Definition {
  const { primitive, parents } = lane;
  const { managed, maintenance, promotable } = resourceSettings(configuration, primitive, parents);
  const operations = operationsOf(configuration, primitive);
  const monitors = operations.filter(
    ({ action, intervalMs, enabled }) => action === "monitor" && intervalMs > 0 && enabled,
  );
  const once = (action: string): OperationDefinition =>
    toDefinition(findOperation(operations, action, 0) ?? defaultOperation(configuration, action, primitive));
  return {
    id: lane.lane,
    agent: primitive.agent,
    parameters: parametersOf(primitive, parents, site.attributes),
    meta: {
      ...Object.fromEntries([...metaOf(configuration, primitive, parents)].filter(([name]) => !CLONE_META.test(name))),
      ...cloneMeta(configuration, lane, site.nodeCount),
      // An agent whose safety rests on fencing can refuse to start without it.
      "fencing-enabled": String(clusterSettings(configuration).fencingEnabled),
    },
    managed: managed && !site.maintenance,
    operations: {
      probe: toDefinition(findOperation(operations, "monitor", 0) ?? probeFrom(configuration, primitive, monitors)),
      start: once("start"),
      stop: once("stop"),
      promote: once("promote"),
      demote: once("demote"),
      notify: once("notify"),
      migrate_to: once("migrate_to"),
      migrate_from: once("migrate_from"),
      reload: once("reload"),
      "reload-agent": once("reload-agent"),
    },
    monitors: maintenance || site.maintenance ? [] : monitors.map(toMonitor),
    endedByDemote: (promotable ? [once("promote"), ...monitors] : [])
      .filter(({ action, intervalMs }) => onFailOf(configuration, primitive, action, intervalMs) === "demote")
      .map(({ action, intervalMs }) => ({ action, intervalMs })),
  };
}

/** With defaults filled in, and spelled as agents compare them. Older agents read only the `master` names. */
function cloneMeta(configuration: Configuration, { parents, number }: Lane, nodeCount: number): Record<string, string> {
  const clone = parents.at(-1);
  if (clone?.kind !== "clone") return {};
  const settings = resourceSettings(configuration, clone, []);
  const values = {
    clone: number ?? 0,
    "clone-max": settings.cloneMax ?? nodeCount,
    "clone-node-max": settings.cloneNodeMax,
    "globally-unique": settings.globallyUnique,
    notify: settings.notify,
    ...(settings.promotable && {
      promotable: true,
      "promoted-max": settings.promotedMax,
      "promoted-node-max": settings.promotedNodeMax,
      "master-max": settings.promotedMax,
      "master-node-max": settings.promotedNodeMax,
    }),
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}

/** A probe without an `op` line of its own borrows the timeout of the most frequent monitor, and nothing else. */
function probeFrom(
  configuration: Configuration,
  primitive: Primitive,
  monitors: readonly OperationSettings[],
): OperationSettings {
  const probe = defaultOperation(configuration, "monitor", primitive);
  const [mostFrequent = probe] = monitors.toSorted((left, right) => left.intervalMs - right.intervalMs);
  return { ...probe, timeoutMs: mostFrequent.timeoutMs };
}

function toMonitor(settings: OperationSettings): MonitorDefinition {
  const { role, intervalOrigin: origin } = settings;
  return { role: role === "Unpromoted" ? "Started" : role, origin, ...toDefinition(settings) };
}

const toDefinition = memoise((settings: OperationSettings): OperationDefinition => {
  const { action, intervalMs, timeoutMs, startDelayMs, parameters } = settings;
  return { action, intervalMs, timeoutMs, startDelayMs, parameters };
});
