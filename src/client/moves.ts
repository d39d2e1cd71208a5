// Moving and banning. Either leaves a location constraint behind, until it is cleared or its lifetime ends.
import type { Configuration } from "../cib/configuration.ts";
import { banNode, clearMoves, preferNode } from "../cib/moves.ts";
import { membersOf, parentsOf } from "../cib/resources.ts";
import { resourceSettings } from "../cib/settings.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Client, Underway } from "./client.ts";
import type { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";
import { absentFrom, atRest, runningAwayFrom, runningOn, type Goal } from "./goals.ts";
import { requireNode, requireObserved, requireResource } from "./lookup.ts";
import { editEach } from "./resources.ts";

export interface MoveOptions {
  readonly node?: string;
  readonly lifetimeMs?: number;
  /** Prefer the node even though it cannot take the resource now. */
  readonly force?: boolean;
}

export interface MoveUnderway extends Underway {
  /** The id of the constraint that is left behind. */
  readonly constraint: string;
  readonly effect: "prefers" | "bans";
  readonly node: string;
  /** ISO 8601. */
  readonly expires?: string;
}

/** To the node; without one, away from where it runs. */
export async function moveResource(client: Client, id: string, options: MoveOptions): Promise<MoveUnderway> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  const { node, lifetimeMs, force } = options;
  if (node === undefined) {
    const from = currentNode(overview, id);
    return place(client, { id, node: from, lifetimeMs, effect: "bans", goal: runningAwayFrom }, deadline);
  }
  requireObserved(overview, id);
  const { state } = requireNode(overview, node);
  if (state !== "online" && !force) {
    const condition = state === "standby" || state === "maintenance" ? `in ${state}` : state;
    throw new SystoleError("failed", `${id} cannot move to ${node}, which is ${condition}. Nothing was changed.`);
  }
  return place(client, { id, node, lifetimeMs, effect: "prefers", goal: runningOn }, deadline);
}

/** From the node; without one, from where it runs. Unlike a move, a ban succeeds when it leaves the resource stopped. */
export async function banResource(client: Client, id: string, options: MoveOptions): Promise<MoveUnderway> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  const node = options.node === undefined ? currentNode(overview, id) : requireNode(overview, options.node).name;
  return place(client, { id, node, lifetimeMs: options.lifetimeMs, effect: "bans", goal: absentFrom }, deadline);
}

/** Removes what moves and bans of the resource, or of its members, left behind. With `node`, only those about it. */
export async function clearResource(client: Client, id: string, node?: string): Promise<Underway> {
  const deadline = client.deadline();
  if (node !== undefined) requireNode(await client.status(deadline), node);
  const change = (configuration: Configuration): Configuration => {
    const resource = requireResource(configuration, id);
    return [resource, ...membersOf(resource)].reduce((draft, one) => clearMoves(draft, one.id, node), configuration);
  };
  return editEach(client, [id], change, atRest, deadline);
}

interface Placing {
  readonly id: string;
  readonly node: string;
  readonly lifetimeMs: number | undefined;
  readonly effect: MoveUnderway["effect"];
  readonly goal: (primitives: readonly string[], node: string) => Goal;
}

async function place(client: Client, placing: Placing, deadline: Deadline): Promise<MoveUnderway> {
  const { id, node, lifetimeMs, effect, goal } = placing;
  const until = lifetimeMs === undefined ? undefined : Date.now() + lifetimeMs;
  let constraint = "";
  let meant: string[] = [];
  const receipt = await client.edit((configuration) => {
    meant = meantToRun(configuration, id);
    const move = (effect === "prefers" ? preferNode : banNode)(configuration, id, node, until);
    constraint = move.constraint.id;
    return move.configuration;
  }, deadline);
  const expires = until === undefined ? undefined : new Date(until).toISOString();
  return { ...receipt, goal: goal(meant, node), constraint, effect, node, expires };
}

/** What the operator has stopped is not waited for, and neither are the members of its group that follow it. */
function meantToRun(configuration: Configuration, id: string): string[] {
  const members = membersOf(requireResource(configuration, id));
  const firstStopped = members.findIndex(
    (member) => resourceSettings(configuration, member, parentsOf(configuration, member.id)).targetRole === "Stopped",
  );
  return members.slice(0, firstStopped === -1 ? undefined : firstStopped).map((member) => member.id);
}

function currentNode(overview: Overview, id: string): string {
  const nodes = new Set(requireObserved(overview, id).flatMap(({ instances }) => instances.map(({ node }) => node)));
  const [node] = nodes;
  if (node !== undefined && nodes.size === 1) return node;
  const state = node === undefined ? "is not running" : `runs on ${[...nodes].join(" and ")}`;
  throw new SystoleError("failed", `${id} ${state}, so a node must be named. Nothing was changed.`);
}
