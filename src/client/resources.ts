// What an operator does to resources. An id may name a primitive, a group, a clone or a tag.
import { valuesOf } from "../cib/attributes.ts";
import type { Configuration, Constraint, Resource, Role } from "../cib/configuration.ts";
import { setMeta } from "../cib/edits.ts";
import { lower } from "../cib/inventory/lower.ts";
import { banNode } from "../cib/moves.ts";
import { emptyConfiguration, findResource } from "../cib/resources.ts";
import { splitLane, type Overview } from "../cluster/overview.ts";
import { messageOf } from "../system/errors.ts";
import type { Client, Receipt, Underway } from "./client.ts";
import { Deadline } from "./deadline.ts";
import { Withheld } from "./dry-run.ts";
import { SystoleError } from "./errors.ts";
import { absentFrom, atRest, demoted, promoted, started, stopped, type Goal } from "./goals.ts";
import { requireNode } from "./lookup.ts";
import { requireObserved } from "./observed.ts";
import { familyOf, primitiveIdsOf, promotableTargetsOf, targetsOf } from "./targets.ts";

/** For putting the roles back after a restart has used up its own time. */
const RESTORE_TIMEOUT_MS = 10_000;

export async function startResources(client: Client, ids: readonly string[]): Promise<Underway> {
  return editEach(client, ids, { find: targetsOf, change: toRole("Started"), goal: started });
}

export async function stopResources(client: Client, ids: readonly string[]): Promise<Underway> {
  return editEach(client, ids, { find: targetsOf, change: toRole("Stopped"), goal: stopped });
}

/** It lets the cluster promote. Which instance that is, the promotion scores decide. */
export async function promoteResources(client: Client, ids: readonly string[]): Promise<Underway> {
  return editEach(client, ids, { find: promotableTargetsOf, change: toRole("Promoted"), goal: promoted });
}

export async function demoteResources(client: Client, ids: readonly string[]): Promise<Underway> {
  return editEach(client, ids, { find: promotableTargetsOf, change: toRole("Unpromoted"), goal: demoted });
}

export async function setSwitch(
  client: Client,
  ids: readonly string[],
  name: "is-managed" | "maintenance",
  on: boolean,
): Promise<Underway> {
  return editEach(client, ids, { find: targetsOf, change: imposing(name, String(on)), goal: atRest });
}

/** The edit behind a start, a stop or a switch, for where there is no cluster to wait for. */
export function withImposed(before: Configuration, ids: readonly string[], name: string, value: string): Configuration {
  return targetsOf(before, ids).reduce(imposing(name, value), before);
}

type ResourceChange = (configuration: Configuration, resource: Resource) => Configuration;

interface Editing {
  readonly find: (configuration: Configuration, ids: readonly string[]) => Resource[];
  readonly change: ResourceChange;
  readonly goal: (primitives: readonly string[]) => Goal;
}

/** Makes one edit of a change to each resource. */
async function editEach(client: Client, ids: readonly string[], { find, change, goal }: Editing): Promise<Underway> {
  let targets: Resource[] = [];
  const receipt = await client.edit((configuration) => {
    targets = find(configuration, ids);
    return targets.reduce(change, configuration);
  });
  return { ...receipt, goal: goal(primitiveIdsOf(targets)) };
}

/** What a resource holds gives up its own value, which would outrank the new one. */
function imposing(name: string, value: string): ResourceChange {
  return (configuration, resource) =>
    familyOf(resource)
      .filter((part) => part === resource || part.meta.some(({ values }) => Object.hasOwn(values, name)))
      .reduce((draft, part) => setMeta(draft, part.id, name, part === resource ? value : undefined), configuration);
}

function toRole(role: Role): ResourceChange {
  return imposing("target-role", role);
}

/** Without `id` or `node`, all of them. */
export async function recheck(
  client: Client,
  type: "cleanup" | "refresh",
  { id, node }: { readonly id?: string; readonly node?: string },
): Promise<Underway> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  const resources = id === undefined ? undefined : requireObserved(overview, id).map((resource) => resource.id);
  if (node !== undefined) requireNode(overview, node);
  const { number } = splitLane(id ?? "");
  const lanes = number === undefined ? resources : resources?.map((resource) => `${resource}:${number}`);
  return { ...(await client.request({ type, resources: lanes, node }, deadline)), goal: atRest(resources) };
}

/**
 * Stops the resources, then gives them back the roles that they had. It returns once that second edit is stored.
 * The roles are put back even if the stop fails, times out or is aborted; failing that, the error says so.
 */
export async function restartResources(
  client: Client,
  ids: readonly string[],
  signal?: AbortSignal,
): Promise<Underway> {
  const deadline = client.deadline();
  const running = requireRestartable(await client.freshStatus(deadline), ids);
  let formerRoles = new Map<string, string | undefined>();
  const restore = async (): Promise<Receipt> => {
    try {
      const time = new Deadline(Math.max(deadline.remainingMs, RESTORE_TIMEOUT_MS));
      return await client.edit((configuration) => withOwnRoles(configuration, formerRoles), time);
    } catch (error) {
      const remedy = `${ids.join(", ")} may be left stopped: run "systole resource start ${ids.join(" ")}".`;
      throw new SystoleError(error instanceof SystoleError ? error.kind : "failed", `${messageOf(error)}\n${remedy}`);
    }
  };
  try {
    const receipt = await client.edit((configuration) => {
      const targets = targetsOf(configuration, ids);
      formerRoles = ownRoles(targets);
      return targets.reduce(toRole("Stopped"), configuration);
    }, deadline);
    await client.waitFor(stopped(running), receipt, signal);
  } catch (error) {
    if (error instanceof Withheld) throw Object.assign(error, { isUndone: true });
    if (formerRoles.size === 0) throw error;
    await restore();
    if (!(error instanceof SystoleError)) throw error;
    const outlook = `The restart was called off, and the cluster is asked to run ${ids.join(", ")} as before.`;
    throw new SystoleError(error.kind, `${error.message}\n${outlook}`, error.problems);
  }
  return { ...(await restore()), deadline, goal: started(running) };
}

/** Restarts what a clone runs on one node, by a ban that is lifted again whatever becomes of the stop. */
export async function restartOn(client: Client, id: string, node: string, signal?: AbortSignal): Promise<Underway> {
  const deadline = client.deadline();
  const running = requireRestartable(await client.freshStatus(deadline), [id]);
  // It has an id of its own, to leave the operator's moves alone. Should this process be killed, it lapses.
  const { constraint } = banNode(emptyConfiguration(), id, node, Date.now() + deadline.remainingMs);
  const rules = constraint.rules.map(({ score, join, tests }) => ({ score, join, tests }));
  const ban = { ...constraint, id: `${constraint.id}-to-restart`, rules };
  const others = ({ constraints }: Configuration): Constraint[] => constraints.filter((each) => each.id !== ban.id);
  const receipt = await client.edit((before) => ({ ...before, constraints: [...others(before), ban] }), deadline);
  let lifted: Receipt;
  try {
    await client.waitFor(absentFrom(running, node), receipt, signal);
  } finally {
    const time = new Deadline(Math.max(deadline.remainingMs, RESTORE_TIMEOUT_MS));
    lifted = await client.edit((before) => ({ ...before, constraints: others(before) }), time);
  }
  return { ...lifted, deadline, goal: started(running) };
}

/** Gives the primitives that run. */
function requireRestartable(overview: Overview, ids: readonly string[]): string[] {
  return ids.flatMap((id) => {
    const running = requireObserved(overview, id).filter(({ instances }) => instances.length > 0);
    if (running.length === 0) {
      throw new SystoleError("failed", `${id} is not running. To start it, run "systole resource start ${id}".`);
    }
    const unmanaged = running.find(({ managed }) => !managed);
    if (unmanaged) throw new SystoleError("failed", `${unmanaged.id} is not managed, so it cannot be restarted.`);
    return running.map((resource) => resource.id);
  });
}

/** The `target-role` that each resource and each of its members has of its own. */
function ownRoles(resources: readonly Resource[]): Map<string, string | undefined> {
  return new Map(resources.flatMap(familyOf).map(({ id, meta }) => [id, valuesOf(meta).get("target-role")]));
}

function withOwnRoles(configuration: Configuration, roles: ReadonlyMap<string, string | undefined>): Configuration {
  return [...roles]
    .filter(([id]) => findResource(lower(configuration), id))
    .reduce((draft, [id, role]) => setMeta(draft, id, "target-role", role), configuration);
}
