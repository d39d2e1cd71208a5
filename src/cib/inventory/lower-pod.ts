// The primitive that runs a pod.
import type { Agent, Primitive } from "../configuration.ts";
import type { Definition, OperationDefinition } from "../definition.ts";
import { agentName, parseAgentName } from "../resources.ts";
import { podId } from "./names.ts";
import { annotatedParameters, containerParameters, podParameters } from "./pod-parameters.ts";
import type { Inventory } from "./schema.ts";
import { ownAgent, standIn, type Values } from "./stand-in.ts";
import { environmentOf } from "./variables.ts";
import type { Pod } from "./workload-schema.ts";

export const AGENT_ANNOTATION = "systole/agent";
const START_TIMEOUT_ANNOTATION = "systole/start-timeout";

const POD_AGENT = ownAgent("pod");

/** It outweighs any preference, so that a pod moves only if it must or is told to. */
const STICKINESS = 100_000;
/** For the service to get ready, on top of what its probe allows for. */
const START_S = 120;
/** For the agent and podman, on top of a grace period or a probe's timeout. */
const OVERHEAD_S = 30;

export function podPrimitive(inventory: Inventory, pod: Pod): Primitive {
  const environment = environmentOf(pod);
  const agent = agentOf(pod);
  const parameters = {
    ...(agentName(agent) === agentName(POD_AGENT) && containerParameters(pod)),
    ...podParameters(inventory, pod, environment),
    ...annotatedParameters(inventory, pod, environment),
    // A new pod with an old name must not adopt what the old one left running, nor answer for its failures.
    systole_uid: pod.uid,
  };
  return standIn(podId(pod), { agent, parameters, meta: metaOf(pod), operations: operationsOf(pod) });
}

/** A pod's stop with another grace period, and the time to sit it out. Nothing but a pod has one. */
export function withGrace(
  stop: OperationDefinition,
  { parameters }: Definition,
  graceMs: number | undefined,
): OperationDefinition {
  if (graceMs === undefined || parameters.pod_grace === undefined) return stop;
  const graceS = Math.ceil(graceMs / 1000);
  const timeoutMs = Math.max(stop.timeoutMs, (graceS + OVERHEAD_S) * 1000);
  return { ...stop, timeoutMs, parameters: { ...stop.parameters, pod_grace: String(graceS) } };
}

function agentOf({ annotations }: Pod): Agent {
  const name = annotations[AGENT_ANNOTATION];
  // Validation refuses a name that does not read.
  return name === undefined ? POD_AGENT : (parseAgentName(name) ?? { class: "ocf", type: name });
}

function metaOf({ meta, deleting }: Pod): Values {
  const defaults = { "resource-stickiness": String(STICKINESS), "failure-timeout": "30s" };
  // As with any deleted resource, what kept the cluster's hands off it goes with it.
  const parting = deleting && { "target-role": "Stopped", "is-managed": "true", maintenance: "false" };
  return { ...defaults, ...meta, ...parting };
}

function operationsOf({ spec, annotations }: Pod): Record<string, Values> {
  const { readiness, liveness } = spec.container;
  const readyS = readiness ? readiness.initialDelaySeconds + readiness.periodSeconds * readiness.failureThreshold : 0;
  const probesS = (readiness?.timeoutSeconds ?? 0) + (liveness?.timeoutSeconds ?? 0);
  return {
    start: { timeout: annotations[START_TIMEOUT_ANNOTATION] ?? `${START_S + readyS}s` },
    stop: { timeout: `${spec.graceSeconds + OVERHEAD_S}s` },
    monitor: { interval: `${liveness?.periodSeconds ?? 10}s`, timeout: `${probesS + OVERHEAD_S}s` },
  };
}
