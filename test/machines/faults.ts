// The faults that a lab can suffer, each with what it excuses.
import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "../simulator/random.ts";
import { until } from "../support/until.ts";
import { type LabCluster, NODES, othersThan, serviceOf } from "./cluster.ts";
import type { Path } from "./lab.ts";

const DAEMON = "systole\\.cjs daemon";
const STORE = "^[^ ]*redis-server";
/** What the systemd unit waits before it starts a daemon again. */
const RESTART_MS = 200;

export interface Fault {
  readonly kind: string;
  /** Whom it strikes, in words. */
  readonly target: string;
  /** The nodes that may be fenced for it. */
  readonly mayFence?: readonly string[];
  /** Further nodes whose services may move. */
  readonly mayEmpty?: readonly string[];
  /** The nodes that it silences for a moment. Two such moments in a row may add up to a fence. */
  readonly hushes?: readonly string[];
  /** The node whose service must move while the fault lasts. */
  readonly evicts?: string;
  /** The node that is left in a minority, and so must start nothing and fence nobody. */
  readonly isolates?: string;
  /** How long it lasts once struck, unless it evicts. Default: long enough for a fence. */
  readonly holdMs?: number;
  readonly strike: (cluster: LabCluster) => Promise<unknown>;
  /** What is left to undo once the network is healed and every machine is thawed. */
  readonly mend?: (cluster: LabCluster) => Promise<unknown>;
}

const from = (node: string) => othersThan(node).map((other): Path => [node, other]);
const to = (node: string) => othersThan(node).map((other): Path => [other, node]);
const around = (node: string) => [...from(node), ...to(node)];

function loss(kind: string, node: string, strike: Fault["strike"]): Fault {
  return { kind, target: node, mayFence: [node], evicts: node, isolates: node, strike };
}

export const kill = (node: string) => loss("kill", node, ({ lab }) => lab.power("off", node));
export const freeze = (node: string) => loss("freeze", node, ({ lab }) => lab.power("freeze", node));
export const cutOff = (node: string) => loss("cut off", node, ({ lab }) => lab.cut(around(node)));
export const deafen = (node: string) => loss("cut off one way", node, ({ lab }) => lab.cut(to(node)));
export const mute = (node: string) => loss("cut off one way", node, ({ lab }) => lab.cut(from(node)));

/** The node lives on in its minority, and nothing may move. */
export function cutOffUnfenced(node: string): Fault {
  const strike = ({ lab }: LabCluster) => {
    lab.setFenceDevice("broken");
    return lab.cut(around(node));
  };
  return { ...loss("cut off, fence broken", node, strike), evicts: undefined };
}

/** Whichever end cannot reach the store's primary is lost, if either is. */
export function cutLink(one: string, other: string, isOneWay = false): Fault {
  const paths: Path[] = [
    [one, other],
    [other, one],
  ];
  return {
    kind: "cut one link",
    target: `${one} ${isOneWay ? "to" : "and"} ${other}`,
    mayFence: [one, other],
    strike: ({ lab }) => lab.cut(paths.slice(0, isOneWay ? 1 : 2)),
  };
}

export function stall(...nodes: string[]): Fault {
  return {
    kind: "stall for 1 s",
    target: nodes.join(", "),
    hushes: nodes,
    strike: ({ lab }) => lab.stall(nodes.flatMap(around), 1),
  };
}

export function pause(node: string): Fault {
  const strike = async ({ lab }: LabCluster) => {
    await lab.power("freeze", node);
    await sleep(1000);
    await lab.power("thaw", node);
  };
  return { kind: "pause for 1 s", target: node, hushes: [node], strike };
}

export function crashDaemon(node: string): Fault {
  const strike = async (cluster: LabCluster) => {
    await signal(cluster, node, "KILL", DAEMON);
    await sleep(RESTART_MS);
    await cluster.ok(node, ["cluster", "start"]);
  };
  return {
    kind: "daemon crashes, restarts",
    target: node,
    hushes: [node],
    strike,
    mend: (cluster) => start(cluster, node),
  };
}

export function killDaemon(node: string): Fault {
  const fault = loss("daemon dies", node, (cluster) => signal(cluster, node, "KILL", DAEMON));
  return { ...fault, mend: (cluster) => start(cluster, node) };
}

export function crashStore(node: string): Fault {
  return { kind: "store crashes", target: node, strike: (cluster) => signal(cluster, node, "KILL", STORE) };
}

export function hangStore(node: string): Fault {
  return { kind: "store hangs", target: node, strike: (cluster) => signal(cluster, node, "STOP", STORE) };
}

export function stopCleanly(node: string): Fault {
  return {
    kind: "clean stop",
    target: node,
    mayEmpty: [node],
    evicts: node,
    strike: (cluster) => cluster.ok(node, ["cluster", "stop"]),
    mend: (cluster) => start(cluster, node),
  };
}

export function flushAll(): Fault {
  const strike = async (cluster: LabCluster) => cluster.redis(await cluster.primary(), "FLUSHALL");
  return { kind: "FLUSHALL", target: "the primary", strike };
}

/** A node that boots more than three seconds after the others is rightly fenced. */
export function blackout(): Fault {
  const strike = ({ lab }: LabCluster) => Promise.all(NODES.map((node) => lab.power("off", node)));
  return { kind: "power loss", target: "all nodes", mayFence: NODES, strike };
}

export function blackoutWithout(absent: string): Fault {
  const strike = async (cluster: LabCluster) => {
    await blackout().strike(cluster);
    await Promise.all(othersThan(absent).map((node) => cluster.boot(node)));
  };
  return { ...blackout(), kind: "power loss, two return", target: `all but ${absent}`, evicts: absent, strike };
}

/** It lasts until the survivor has given up its service, as `no-quorum-policy` tells it to. */
export function loseMajority(survivor: string): Fault {
  const lost = othersThan(survivor);
  const strike = async ({ lab }: LabCluster) => {
    await Promise.all(lost.map((node) => lab.power("off", node)));
    await until(`${survivor} to stop its service`, () => lab.record.ownerOf(serviceOf(survivor)) !== survivor);
  };
  const excuses = { mayFence: lost, mayEmpty: NODES, isolates: survivor };
  return { kind: "two nodes die", target: lost.join(", "), ...excuses, holdMs: 0, strike };
}

async function signal({ lab }: LabCluster, node: string, name: string, pattern: string): Promise<void> {
  if (!(await lab.signal(node, name, pattern))) throw new Error(`Nothing on ${node} matches ${pattern}.`);
}

async function start(cluster: LabCluster, node: string): Promise<void> {
  if (cluster.lab.record.isOn(node)) await cluster.run(node, ["cluster", "start"]);
}

const CATALOGUE: [weight: number, draw: (node: string, random: Random) => Fault][] = [
  [4, kill],
  [4, freeze],
  [4, cutOff],
  [1, deafen],
  [1, mute],
  [1, cutOffUnfenced],
  [2, (node, random) => cutLink(node, random.pick(othersThan(node)), random.chance(0.5))],
  [2, (node, random) => (random.chance(0.3) ? stall(...NODES) : stall(node))],
  [1, pause],
  [2, crashDaemon],
  [1, killDaemon],
  [2, crashStore],
  [1, hangStore],
  [2, stopCleanly],
  [1, flushAll],
  [1, blackout],
  [1, blackoutWithout],
  [1, loseMajority],
];

export function drawFault(random: Random): Fault {
  const [, draw] = random.weighted(CATALOGUE, ([weight]) => weight);
  return draw(random.pick(NODES), random);
}
