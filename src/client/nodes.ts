// What an operator does to nodes.
import { setNodeAttribute } from "../cib/edits.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Client, Receipt, Underway } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { anyOverview, atRest, fenced, vacated } from "./goals.ts";
import { callAttribute } from "./local-daemon.ts";
import { requireNode } from "./lookup.ts";

export async function setNodeMode(
  client: Client,
  nodes: readonly string[],
  mode: "standby" | "maintenance" | "cordoned",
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
  const hosted = overview.resources
    .filter(({ instances }) => instances.some(({ node }) => nodes.includes(node)))
    .map(({ id }) => id);
  if (!on) return { ...(await endTransientMode(client, overview, nodes, mode, receipt)), goal: atRest() };
  if (mode === "cordoned") return { ...receipt, goal: anyOverview };
  return { ...receipt, goal: mode === "standby" ? vacated(nodes, hosted) : atRest(hosted) };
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

export async function fenceNode(client: Client, node: string): Promise<Underway> {
  const deadline = client.deadline();
  const before = requireNode(await client.freshStatus(deadline), node);
  return { ...(await client.request({ type: "fence", node }, deadline)), goal: fenced(before) };
}

/** The operator's word that a lost node runs nothing. If it is untrue, a resource may run twice. */
export async function clearNodeState(client: Client, node: string): Promise<Underway> {
  const deadline = client.deadline();
  const { timesUp } = requireNode(await client.freshStatus(deadline), node);
  // The answer comes once the node is committed as down, so any overview that reflects it will do.
  return { ...(await client.request({ type: "clearstate", node, timesUp }, deadline)), goal: anyOverview };
}
