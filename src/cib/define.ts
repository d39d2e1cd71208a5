// Turns the configuration into what one node needs to run each primitive.
import type { Configuration } from "./configuration.ts";
import type { Definition, OperationDefinition } from "./definition.ts";
import { memoiseWithin } from "./memoise.ts";
import { defaultOperation, findOperation, type OperationSettings, operationsOf } from "./operations.ts";
import { type NestedPrimitive, primitivesOf } from "./resources.ts";
import { clusterSettings, metaOf, nodeSettings, parametersOf, resourceSettings } from "./settings.ts";

export function definitionsFor(configuration: Configuration, nodeName: string): ReadonlyMap<string, Definition> {
  return definitionsOf(configuration, nodeSettings(configuration, nodeName).maintenance);
}

const definitionsOf = memoiseWithin(
  (configuration: Configuration, maintenance: boolean): ReadonlyMap<string, Definition> =>
    new Map(
      primitivesOf(configuration).map((nested) => [nested.primitive.id, define(configuration, nested, maintenance)]),
    ),
);

function define(
  configuration: Configuration,
  { primitive, parents }: NestedPrimitive,
  nodeInMaintenance: boolean,
): Definition {
  const { managed, maintenance } = resourceSettings(configuration, primitive, parents);
  const operations = operationsOf(configuration, primitive);
  const monitors = operations.filter(
    ({ action, intervalMs, enabled }) => action === "monitor" && intervalMs > 0 && enabled,
  );
  const once = (action: string): OperationDefinition =>
    toDefinition(findOperation(operations, action, 0) ?? defaultOperation(configuration, action));
  return {
    id: primitive.id,
    agent: primitive.agent,
    parameters: parametersOf(primitive, parents),
    // An agent whose safety rests on fencing can refuse to start without it.
    meta: Object.fromEntries(
      metaOf(configuration, primitive, parents).set(
        "fencing-enabled",
        String(clusterSettings(configuration).fencingEnabled),
      ),
    ),
    managed: managed && !nodeInMaintenance,
    operations: {
      probe: toDefinition(findOperation(operations, "monitor", 0) ?? probeFrom(configuration, monitors)),
      start: once("start"),
      stop: once("stop"),
      promote: once("promote"),
      demote: once("demote"),
    },
    monitors:
      maintenance || nodeInMaintenance
        ? []
        : monitors.map((monitor) => ({ role: monitor.role, ...toDefinition(monitor) })),
  };
}

/** A probe without an `op` line of its own borrows the timeout of the most frequent monitor, and nothing else. */
function probeFrom(configuration: Configuration, monitors: readonly OperationSettings[]): OperationSettings {
  const probe = defaultOperation(configuration, "monitor");
  const [mostFrequent = probe] = monitors.toSorted((left, right) => left.intervalMs - right.intervalMs);
  return { ...probe, timeoutMs: mostFrequent.timeoutMs };
}

function toDefinition(settings: OperationSettings): OperationDefinition {
  const { action, intervalMs, timeoutMs, startDelayMs, parameters } = settings;
  return { action, intervalMs, timeoutMs, startDelayMs, parameters };
}
