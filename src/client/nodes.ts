// What an operator does to nodes.
import { setNodeAttribute } from "../cib/edits.ts";
import type { Cut } from "../cib/fencing.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Client, Receipt, Underway } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { anyOverview, atRest, fenced, vacated, type Goal } from "./goals.ts";
import { callAttribute } from "./local-daemon.ts";
import { requireNode } from "./lookup.ts";

type Mode = "standby" | "maintenance" | "cordoned";

export async function setNodeMode(
  client: Client,
  nodes: readonly string[],
  mode: Mode,
  on: boolean,
): Promise<Underway> {
  const deadline = client.deadline();
  const overview = await client.status(deadline);
  for (const node of nodes) requireNode(overview, node);
  if (mode === "cordoned" && !on) refuseWhileDraining(await client.freshStatus(deadline), nodes);
  const receipt = await client.edit(
    (configuration) =>
      nodes.reduce((draft, node) => setNodeAttribute(draft, node, mode, on ? "on" : undefined), configuration),
    deadline,
  );
  if (!on) return { ...(await endTransientMode(client, overview, nodes, mode, receipt)), goal: atRest() };
  return { ...receipt, goal: goalOf(overview, nodes, mode) };
}

/** A node that is down keeps no such attribute, so none is set unless all of them are up. */
export async function setNodeModeUntilReboot(client: Client, nodes: readonly string[], mode: Mode): Promise<Underway> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  const down = nodes.find((node) => ["offline", "lost"].includes(requireNode(overview, node).state));
  if (down !== undefined)
    throw new SystoleError("failed", `${down} is down, so it keeps nothing until reboot. Nothing was changed.`);
  for (const node of nodes)
    await callAttribute(client.dir, node, { type: "set", name: mode, value: "on", urgent: true });
  return { ...(await client.request({ type: "sync" }, deadline)), goal: goalOf(overview, nodes, mode) };
}

function goalOf({ resources }: Overview, nodes: readonly string[], mode: Mode): Goal {
  if (mode === "cordoned") return anyOverview;
  const hosted = resources
    .filter(({ instances }) => instances.some(({ node }) => nodes.includes(node)))
    .map(({ id }) => id);
  return mode === "standby" ? vacated(nodes, hosted) : atRest(hosted);
}

function refuseWhileDraining({ drains = [] }: Overview, nodes: readonly string[]): void {
  const node = drains.find((drain) => !drain.outcome && nodes.includes(drain.node))?.node;
  if (node === undefined) return;
  throw new SystoleError(
    "failed",
    `${node} is being drained. Wait for that to end, or end it with "systole node drain ${node} --cancel".`,
  );
}

/** An attribute until reboot would keep the node in that mode, whatever the configuration says. */
async function endTransientMode(
  client: Client,
  overview: Overview,
  nodes: readonly string[],
  mode: string,
  edit: Receipt,
): Promise<Receipt> {
  const held = overview.nodes.filter(({ name, transient }) => nodes.includes(name) && transient?.[mode] !== undefined);
  if (held.length === 0) return edit;
  for (const { name } of held) await callAttribute(client.dir, name, { type: "delete", name: mode, urgent: true });
  return { ...edit, seenFrom: (await client.request({ type: "sync" }, edit.deadline)).seenFrom };
}

export async function fenceNode(client: Client, node: string, cut?: Cut): Promise<Underway> {
  const deadline = client.deadline();
  const before = requireNode(await client.freshStatus(deadline), node);
  return { ...(await client.request({ type: "fence", node, ...(cut && { cut }) }, deadline)), goal: fenced(before) };
}

/** The operator's word that a lost node runs nothing. If it is untrue, a resource may run twice. */
export async function clearNodeState(client: Client, node: string): Promise<Underway> {
  const deadline = client.deadline();
  const { timesUp } = requireNode(await client.freshStatus(deadline), node);
  // The answer comes once the node is committed as down, so any overview that reflects it will do.
  return { ...(await client.request({ type: "clearstate", node, timesUp }, deadline)), goal: anyOverview };
}
