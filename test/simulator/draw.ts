// Draws a cluster. Its constraints can always be met, so once the faults are over, everything must run.
import { Configuration } from "../../src/cib/configuration.ts";
import type { Random } from "./random.ts";
import { EVEN, type Skew } from "./skews.ts";

const FEEDS = ["feed-a", "feed-b"];
/** The ways to cut a machine's power, in the order to try them. */
const LEVELS = [[["power"]], [["power"]], [["power"], ["spare-power"]], [["power"], FEEDS], [FEEDS, ["power"]]];

interface Drawn {
  readonly kind: string;
  readonly id: string;
  readonly meta?: readonly { readonly values: Record<string, string> }[];
}

export interface Size {
  readonly nodes: number;
  readonly resources: number;
}

export function drawSize(random: Random, skew = EVEN): Size {
  return { nodes: random.pick(skew.nodes), resources: random.pick(skew.resources) };
}

/** Mostly none, and never so many that they make a majority. */
export function drawWitnesses(random: Random, nodes: readonly string[]): string[] {
  if (nodes.length < 3 || !random.chance(0.25)) return [];
  const count = nodes.length < 5 ? 1 : random.integer(1, 2);
  const first = random.integer(0, nodes.length - count);
  return nodes.slice(first, first + count);
}

export function drawConfiguration(
  random: Random,
  nodes: readonly string[],
  ids: readonly string[],
  skew = EVEN,
): Configuration {
  const resources = drawResources(random, ids, skew);
  const constraints = resources.flatMap((each, i) => drawConstraints(random, nodes, each, resources.slice(0, i)));
  const hasWatchdogs = random.chance(0.3);
  const levels = hasWatchdogs && random.chance(0.6) ? [] : random.pick(LEVELS);
  const isTopology = levels.some((level) => level.length > 1);
  const devices = levels.flat().map((id) => drawDevice(random, id));
  const properties = {
    "stonith-enabled": String(random.chance(0.85)),
    "stonith-timeout": random.pick(["4s", "8s"]),
    "node-timeout": random.pick(["1s", "2s", "3s"]),
    "quorum-timeout": random.pick(["4s", "6s", "15s"]),
    "no-quorum-policy": random.pick(["stop", "stop", "stop", "freeze", "ignore", "demote", "fence", "suicide"]),
    "stonith-action": random.pick(["reboot", "reboot", "off"]),
    "concurrent-fencing": String(random.chance(0.8)),
    ...(hasWatchdogs && { "watchdog-device": "/dev/watchdog", "watchdog-timeout": random.pick(["2s", "3s", "5s"]) }),
    "start-failure-is-fatal": String(random.chance(0.5)),
  };
  return Configuration.parse({
    properties: [{ values: properties }],
    resourceDefaults: [{ values: { "resource-stickiness": random.pick(["0", "1", "100"]) } }],
    operationDefaults: [{ values: { timeout: "4s" } }],
    resources: [...resources, ...devices],
    constraints,
    fencingLevels: isTopology ? levels.map((devices, i) => ({ index: i + 1, target: { pattern: "." }, devices })) : [],
  });
}

function drawDevice(random: Random, id: string) {
  const values = {
    ...(random.chance(0.2) && { pcmk_delay_base: "1s" }),
    ...(random.chance(0.2) && { pcmk_delay_max: "3s" }),
  };
  return { kind: "primitive", id, agent: { class: "stonith", type: "fence_model" }, parameters: [{ values }] };
}

function drawResources(random: Random, ids: readonly string[], skew: Skew): Drawn[] {
  const resources = [];
  const cloneShare = random.pick(skew.cloneShares);
  for (let next = 0; next < ids.length;) {
    const values = random.chance(cloneShare) ? drawCloneMeta(random, skew) : undefined;
    const types = !values ? skew.plainTypes : values.promotable ? ["stateful"] : ["service"];
    const members = ids
      .slice(next, next + random.pick([1, 1, 1, 2, 3]))
      .map((id) => drawPrimitive(random, id, random.pick(types), skew));
    const child = members.length === 1 ? members[0] : { kind: "group", id: `group${next + 1}`, members };
    resources.push(values ? { kind: "clone", id: `clone${next + 1}`, meta: [{ values }], child } : child);
    next += members.length;
  }
  return resources;
}

/** Any one node can hold and promote all the instances of a unique clone. */
function drawCloneMeta(random: Random, skew: Skew): Record<string, string> {
  const anonymous = random.chance(0.3) && { "clone-max": random.pick(["1", "2", "3"]) };
  const unique = { "globally-unique": "true", "clone-max": "2", "clone-node-max": "2", "promoted-node-max": "2" };
  return {
    ...(random.chance(0.25) ? unique : anonymous),
    ...(random.chance(skew.promotableShare) && {
      promotable: "true",
      "promoted-max": random.pick(["1", "1", "1", "2"]),
    }),
    notify: String(random.chance(0.5)),
    ordered: String(random.chance(0.2)),
    interleave: String(random.chance(0.5)),
  };
}

function drawPrimitive(random: Random, id: string, type: string, skew: Skew) {
  const onFail = random.pick(["restart", "restart", "restart", "restart", "stop", "block", "fence", "standby"]);
  const meta = {
    ...(random.chance(0.3) && { "migration-threshold": random.pick(["1", "2"]) }),
    ...(random.chance(0.2) && { "failure-timeout": "5s" }),
    ...(random.chance(0.2) && { "multiple-active": random.pick(["stop_only", "stop_unexpected"]) }),
    ...(type === "service" && random.chance(skew.migratingShare) && { "allow-migrate": "true" }),
  };
  const operations: object[] = [
    { name: "monitor", options: { interval: random.pick(["3s", "5s", "10s"]), "on-fail": onFail } },
  ];
  if (type === "stateful") {
    const options = { interval: "2s", role: "Promoted", "on-fail": random.pick([onFail, "demote"]) };
    operations.push({ name: "monitor", options });
  }
  return {
    kind: "primitive",
    id,
    agent: { class: "ocf", provider: "model", type },
    parameters: [{ values: { tag: "v0" } }],
    meta: [{ values: meta }],
    operations,
  };
}

/** Each resource follows at most one earlier one, so no loop can form. */
function drawConstraints(
  random: Random,
  nodes: readonly string[],
  { kind, id, meta }: Drawn,
  earlier: readonly Drawn[],
) {
  const constraints: object[] = [];
  if (random.chance(0.5)) {
    const score = random.pick([50, 200, 1_000_000]);
    constraints.push({ kind: "location", id: `${id}-home`, resource: id, node: random.pick(nodes), score });
  }
  const promotable = earlier.findLast(({ meta }) => meta?.[0].values.promotable)?.id;
  if (promotable && kind !== "clone" && random.chance(0.6)) {
    return [
      ...constraints,
      { kind: "colocation", id: `${id}-with`, resource: id, with: promotable, withRole: "Promoted", score: 1_000_000 },
      { kind: "order", id: `${id}-after`, first: promotable, firstAction: "promote", then: id, thenAction: "start" },
    ];
  }
  if (earlier.length > 0 && random.chance(0.4)) {
    // A clone that had to follow, or to keep away, could not run all its instances.
    const score = kind === "clone" ? 100 : random.pick([1_000_000, 1_000_000, 100, -100]);
    constraints.push({ kind: "colocation", id: `${id}-with`, resource: id, with: random.pick(earlier).id, score });
  }
  if (earlier.length > 0 && random.chance(0.4)) {
    const strength = random.pick(["Mandatory", "Mandatory", "Optional"]);
    const first = random.pick(earlier);
    // An interleaved clone runs only where the one before it does.
    const wouldConfine = meta?.[0].values.interleave === "true" && first.meta?.[0].values["clone-max"] !== undefined;
    if (!wouldConfine) constraints.push({ kind: "order", id: `${id}-after`, first: first.id, then: id, strength });
  }
  return constraints;
}
