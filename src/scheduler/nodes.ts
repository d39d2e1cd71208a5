// Each node's attributes, and whether it takes resources.
import type { Configuration } from "../cib/configuration.ts";
import { nodeAttributesOf } from "../cib/node-attributes.ts";
import { NODE_ATTRIBUTES, readOptions } from "../cib/options.ts";
import { nodeSettings } from "../cib/settings.ts";
import type { ClusterStatus, NodeStatus } from "../cib/status.ts";
import type { Closure } from "./reasons.ts";
import type { Cluster, Node } from "./state.ts";

export function nodesOf(configuration: Configuration, status: ClusterStatus): Node[] {
  return status.nodes
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((node, index) => newNode(configuration, node, index));
}

function newNode(configuration: Configuration, status: NodeStatus, index: number): Node {
  const { name, state, leaving, eviction } = status;
  const attributes = withFailCounts(nodeAttributesOf(configuration, status), status);
  const { standby, maintenance, cordoned } = readOptions(NODE_ATTRIBUTES, attributes);
  let closure: Closure | undefined;
  if (state === "offline" || state === "lost") closure = { kind: state, node: name };
  else if (maintenance) closure = { kind: "node-maintenance", node: name };
  else if (standby) closure = { kind: "standby", node: name };
  else if (leaving) closure = { kind: "leaving", node: name };
  else if (state === "pending") closure = { kind: state, node: name };
  const { capacity } = nodeSettings(configuration, name);
  return {
    index,
    name,
    status,
    attributes,
    maintenance,
    capacity,
    // A drain keeps its node cordoned even if an edit or a rollback takes the attribute away.
    cordon: cordoned || eviction ? { kind: "cordoned", node: name, draining: eviction !== undefined } : undefined,
    evicted: new Set(eviction?.resources),
    closure,
    fence: state === "lost" ? closure : undefined,
  };
}

/** Rules can read fail counts, as they can in Pacemaker. That is how a failed promotion is kept from being tried again. */
function withFailCounts(others: Node["attributes"], { instances }: NodeStatus): Node["attributes"] {
  const failing = instances.filter(({ failures }) => failures.length > 0);
  if (failing.length === 0) return others;
  const attributes = new Map(others);
  for (const { resource, failures } of failing) {
    for (const { action, intervalMs, count } of failures)
      attributes.set(`fail-count-${resource}#${action}_${intervalMs}`, String(count));
  }
  return attributes;
}

/** A node that is well is fenced all the same if its `terminate` attribute or `no-quorum-policy` says so. */
export function condemnNodes({ nodes, settings }: Cluster, { quorum, hadQuorum }: ClusterStatus): void {
  if (!settings.fencingEnabled) return;
  const panics = !quorum && hadQuorum && (settings.noQuorumPolicy === "fence" || settings.noQuorumPolicy === "suicide");
  for (const node of nodes) {
    if (readOptions(NODE_ATTRIBUTES, node.attributes).terminate) condemn(node, { kind: "terminate", node: node.name });
    else if (panics) condemn(node, { kind: "fenced-without-quorum", node: node.name });
  }
}

export function condemn(node: Node, cause: Closure): void {
  if (node.status.state !== "offline" && node.status.fenceable && !node.fence) node.closure = node.fence = cause;
}
