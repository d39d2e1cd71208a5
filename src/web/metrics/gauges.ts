// The gauges, each a function of one look at the cluster. docs/monitoring.md lists them.
import { healthyInstances, isBlocked, isDown } from "../../cluster/conditions.ts";
import type { DrainOverview } from "../../cluster/drains.ts";
import type { NodeOverview, ResourceOverview } from "../../cluster/overview.ts";
import type { Glance } from "./glance.ts";
import type { HeldLock } from "./lock-ages.ts";

export interface Facts extends Glance {
  readonly locks: readonly HeldLock[];
  /** In milliseconds since 1970. */
  readonly now: number;
}

/** A value, and those of its labels. Samples with the same labels add up. */
type Sample = readonly [value: number | boolean, ...labels: string[]];

interface GaugeSpec {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
  readonly read: (facts: Facts) => readonly Sample[];
}

const NODE_STATES: readonly NodeOverview["state"][] = [
  "online",
  "standby",
  "maintenance",
  "pending",
  "lost",
  "offline",
];
const GONE: readonly string[] = ["moved", "stopped", "staying"];

function gauge(name: string, labelNames: readonly string[], help: string, read: GaugeSpec["read"]): GaugeSpec {
  return { name: `systole_${name}`, help, labelNames, read };
}

function ofNodes(read: (node: NodeOverview) => Sample[]): GaugeSpec["read"] {
  return ({ overview }) => overview.nodes.flatMap(read);
}

function ofResources(read: (resource: ResourceOverview) => Sample[]): GaugeSpec["read"] {
  return ({ overview }) => overview.resources.flatMap(read);
}

function ofDrains(read: (drain: DrainOverview) => Sample): GaugeSpec["read"] {
  return ({ overview }) => overview.drains?.map(read) ?? [];
}

function secondsSince(at: number, now: number): number {
  return Math.max(0, now - at) / 1000;
}

export const GAUGES: readonly GaugeSpec[] = [
  gauge("quorum", [], "1 if the cluster has quorum.", ({ overview }) => [[overview.quorum]]),
  gauge("settled", [], "1 if nothing is left to do.", ({ overview }) => [[overview.settled]]),
  gauge("blocked", [], "1 if something waits for the operator.", ({ overview }) => [[isBlocked(overview)]]),
  gauge("configuration_version", [], "The version of the configuration.", ({ overview }) => [[overview.version]]),
  gauge("controller", ["node"], "1 for the node that is the controller.", ({ overview }) =>
    overview.nodes.map(({ name }) => [name === overview.controller, name]),
  ),
  gauge("nodes", ["state"], "How many nodes are in each state.", ({ overview }) =>
    NODE_STATES.map((state) => [overview.nodes.filter((node) => node.state === state).length, state]),
  ),
  gauge(
    "node_state",
    ["node", "state"],
    "1 for the state that the node is in.",
    ofNodes((node) => NODE_STATES.map((state) => [node.state === state, node.name, state])),
  ),
  gauge(
    "node_cordoned",
    ["node"],
    "1 if nothing new is placed on the node.",
    ofNodes(({ name, cordoned = false }) => [[cordoned, name]]),
  ),
  gauge(
    "resource_instances",
    ["resource", "node", "role"],
    "The resource's instances that are neither failed nor lost.",
    ofResources((resource) =>
      healthyInstances(resource).map(({ node, role }) => [1, resource.id, node, role.toLowerCase()]),
    ),
  ),
  gauge(
    "resource_down",
    ["resource"],
    "1 if the resource is meant to run and does not.",
    ofResources((resource) => [[isDown(resource), resource.id]]),
  ),
  gauge(
    "resource_blocked",
    ["resource"],
    "1 if the resource waits for the operator.",
    ofResources(({ id, blocked }) => [[blocked !== undefined, id]]),
  ),
  gauge(
    "resource_failures",
    ["resource", "node"],
    "The resource's fail count on the node. INFINITY counts as 1000000.",
    ofResources(({ id, failures }) => failures.map(({ count, node }) => [count, id, node])),
  ),
  gauge("lock_age_seconds", ["volume", "node"], "For how long the node has held the volume's lock.", ({ locks, now }) =>
    locks.map(({ volume, node, since }) => [secondsSince(since, now), volume, node]),
  ),
  gauge("stale_locks", [], "How many locks the audit finds nothing to account for.", ({ suspects }) => [
    [suspects.length],
  ]),
  gauge(
    "stale_lock_age_seconds",
    ["volume"],
    "The time since the audit found the volume's oldest such lock.",
    ({ suspects, now }) => {
      const oldest = new Map(suspects.toSorted((a, b) => b.firstSeen - a.firstSeen).map((it) => [it.id, it.firstSeen]));
      return [...oldest].map(([volume, since]) => [secondsSince(since, now), volume]);
    },
  ),
  gauge("store_copies", [], "The copies of the store that are up to date, with the primary.", ({ store }) => [
    [(store?.followers ?? 0) + 1],
  ]),
  gauge("store_copies_wanted", [], "The copies that the cluster's own store should have, else 1.", ({ store }) => [
    [store?.copies ?? 1],
  ]),
  gauge(
    "drain_state",
    ["node", "state"],
    "1 for the state of the node's latest drain.",
    ofDrains(({ node, outcome }) => [1, node, outcome?.type ?? "running"]),
  ),
  gauge(
    "drain_remaining_resources",
    ["node"],
    "What the node's latest drain has not moved yet.",
    ofDrains(({ node, departures }) => [departures.filter(({ step }) => !GONE.includes(step)).length, node]),
  ),
];
