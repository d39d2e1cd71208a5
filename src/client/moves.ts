// Moving and banning. Either leaves a location constraint behind, until it is cleared or its lifetime ends.
import type { Configuration, Resource } from "../cib/configuration.ts";
import { banNode, clearMoves, preferNode } from "../cib/moves.ts";
import { cloneOf, membersOf, parentsOf } from "../cib/resources.ts";
import { resourceSettings } from "../cib/settings.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Client, Underway } from "./client.ts";
import type { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";
import {
  absentFrom,
  atRest,
  demoted,
  promoted,
  promotedAwayFrom,
  runningAwayFrom,
  runningOn,
  type Goal,
} from "./goals.ts";
import { requireNode } from "./lookup.ts";
import { requireObserved } from "./observed.ts";
import { familyOf, primitiveIdsOf, promotableTargetsOf, resourcesMeant } from "./targets.ts";

export interface MoveOptions {
  readonly node?: string;
  readonly lifetimeMs?: number;
  /** Prefer the node even though it cannot take the resource now. */
  readonly force?: boolean;
  /** It is about the promoted role alone. */
  readonly promoted?: boolean;
}

export interface MoveUnderway extends Underway {
  /** The id of the constraint that is left behind. */
  readonly constraint: string;
  readonly effect: "prefers" | "bans";
  readonly promoted: boolean;
  readonly node: string;
  /** ISO 8601. */
  readonly expires?: string;
}

/** To the node; without one, away from where it runs. */
export async function moveResource(client: Client, id: string, options: MoveOptions): Promise<MoveUnderway> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  const { node, force } = options;
  if (node === undefined) {
    const goal = options.promoted ? promotedAwayFrom : runningAwayFrom;
    return place(client, { ...options, id, node: currentNode(overview, id, options), effect: "bans", goal }, deadline);
  }
  requireObserved(overview, id);
  const { state, cordoned, holds } = requireNode(overview, node);
  const isThere = overview.resources.some(
    (each) => [each.id, each.group, each.clone].includes(id) && holds.includes(each.id),
  );
  if ((state !== "online" || (cordoned && !isThere)) && !force) {
    const condition =
      state === "standby" || state === "maintenance" ? `in ${state}` : state === "online" ? "cordoned" : state;
    throw new SystoleError("failed", `${id} cannot move to ${node}, which is ${condition}. Nothing was changed.`);
  }
  return place(
    client,
    { ...options, id, node, effect: "prefers", goal: options.promoted ? promoted : runningOn },
    deadline,
  );
}

/** From the node; without one, from where it runs. Unlike a move, a ban succeeds when it leaves the resource stopped. */
export async function banResource(client: Client, id: string, options: MoveOptions): Promise<MoveUnderway> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  const node =
    options.node === undefined ? currentNode(overview, id, options) : requireNode(overview, options.node).name;
  return place(
    client,
    { ...options, id, node, effect: "bans", goal: options.promoted ? demoted : absentFrom },
    deadline,
  );
}

/** Removes what moves and bans of the resource, or of its members, left behind. With `node`, only those about it. */
export async function clearResource(client: Client, id: string, options: MoveOptions = {}): Promise<Underway> {
  const deadline = client.deadline();
  const { node } = options;
  if (node !== undefined) requireNode(await client.status(deadline), node);
  let resources: Resource[] = [];
  const receipt = await client.edit((configuration) => {
    resources = movedWith(configuration, id);
    const ids = new Set([id, ...resources.flatMap(familyOf).map((part) => part.id)]);
    const role = options.promoted ? "Promoted" : undefined;
    return [...ids].reduce((draft, each) => clearMoves(draft, each, node, role), configuration);
  }, deadline);
  return { ...receipt, goal: atRest(primitiveIdsOf(resources)) };
}

interface Placing extends MoveOptions {
  readonly id: string;
  readonly node: string;
  readonly effect: MoveUnderway["effect"];
  readonly goal: (primitives: readonly string[], node: string) => Goal;
}

async function place(client: Client, placing: Placing, deadline: Deadline): Promise<MoveUnderway> {
  const { id, node, lifetimeMs, effect, goal, promoted = false } = placing;
  const until = lifetimeMs === undefined ? undefined : Date.now() + lifetimeMs;
  let constraint = "";
  let meant: string[] = [];
  const receipt = await client.edit((configuration) => {
    const resources = promoted ? promotableTargetsOf(configuration, [id]) : movedWith(configuration, id);
    meant = resources.flatMap((resource) => meantToRun(configuration, resource));
    const subject = cloneOf(configuration, id)?.id ?? id;
    const role = promoted ? "Promoted" : "Started";
    const move = (effect === "prefers" ? preferNode : banNode)(configuration, subject, node, until, role);
    constraint = move.constraint.id;
    return move.configuration;
  }, deadline);
  const expires = until === undefined ? undefined : new Date(until).toISOString();
  return { ...receipt, goal: goal(meant, node), constraint, effect, promoted, node, expires };
}

/** No part of a clone is placed by itself. */
function movedWith(configuration: Configuration, id: string): Resource[] {
  return resourcesMeant(configuration, id).map((resource) => cloneOf(configuration, resource.id) ?? resource);
}

/** What the operator has stopped is not waited for, and neither are the members of its group that follow it. */
function meantToRun(configuration: Configuration, resource: Resource): string[] {
  const members = membersOf(resource);
  const firstStopped = members.findIndex(
    (member) => resourceSettings(configuration, member, parentsOf(configuration, member.id)).targetRole === "Stopped",
  );
  return members.slice(0, firstStopped === -1 ? undefined : firstStopped).map((member) => member.id);
}

/** The one node on which it runs, or else the one on which it is promoted. */
function currentNode(overview: Overview, id: string, options: MoveOptions): string {
  const instances = requireObserved(overview, id).flatMap((resource) => resource.instances);
  const inRole = instances.filter(({ role }) => role === "Promoted");
  const isAboutRole = options.promoted === true || inRole.length > 0;
  const nodes = new Set((isAboutRole ? inRole : instances).map(({ node }) => node));
  const [node] = nodes;
  if (node !== undefined && nodes.size === 1) return node;
  const [some, none] = isAboutRole ? ["is promoted", "is not promoted"] : ["runs", "is not running"];
  const state = node === undefined ? none : `${some} on ${[...nodes].join(" and ")}`;
  throw new SystoleError("failed", `${id} ${state}, so a node must be named. Nothing was changed.`);
}
