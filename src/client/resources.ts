// What an operator does to resources. An id may name a primitive or a group.
import { valuesOf } from "../cib/attributes.ts";
import type { Configuration } from "../cib/configuration.ts";
import { setMeta, setTargetRole } from "../cib/edits.ts";
import { findResource, membersOf } from "../cib/resources.ts";
import type { Overview } from "../cluster/overview.ts";
import { messageOf } from "../system/errors.ts";
import type { Client, Receipt, Underway } from "./client.ts";
import { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";
import { atRest, started, stopped, type Goal } from "./goals.ts";
import { primitiveIds, requireNode, requireObserved, requireResource } from "./lookup.ts";

/** For putting the roles back after a restart has used up its own time. */
const RESTORE_TIMEOUT_MS = 10_000;

export async function startResources(client: Client, ids: readonly string[]): Promise<Underway> {
  return editEach(client, ids, (configuration, id) => setTargetRole(configuration, id, "Started"), started);
}

export async function stopResources(client: Client, ids: readonly string[]): Promise<Underway> {
  return editEach(client, ids, (configuration, id) => setTargetRole(configuration, id, "Stopped"), stopped);
}

/** Sets `is-managed` or `maintenance`. A group's members give up their own value, which would outrank the group's. */
export async function setSwitch(
  client: Client,
  ids: readonly string[],
  name: "is-managed" | "maintenance",
  on: boolean,
): Promise<Underway> {
  const change = (configuration: Configuration, id: string): Configuration => {
    const members = primitiveIds(configuration, [id]).filter((member) => member !== id);
    const cleared = members.reduce((draft, member) => setMeta(draft, member, name, undefined), configuration);
    return setMeta(cleared, id, name, String(on));
  };
  return editEach(client, ids, change, atRest);
}

/** Makes one edit of a change to each resource. The goal is about their primitives. */
export async function editEach(
  client: Client,
  ids: readonly string[],
  change: (configuration: Configuration, id: string) => Configuration,
  goalFor: (primitives: readonly string[]) => Goal,
  deadline = client.deadline(),
): Promise<Underway> {
  let primitives: string[] = [];
  const receipt = await client.edit((configuration) => {
    primitives = primitiveIds(configuration, ids);
    return ids.reduce((draft, id) => change(draft, id), configuration);
  }, deadline);
  return { ...receipt, goal: goalFor(primitives) };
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
  return { ...(await client.request({ type, resources, node }, deadline)), goal: atRest(resources) };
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
      formerRoles = ownRoles(configuration, ids);
      return ids.reduce((draft, id) => setTargetRole(draft, id, "Stopped"), configuration);
    }, deadline);
    await client.waitFor(stopped(running), receipt, signal);
  } catch (error) {
    if (formerRoles.size === 0) throw error;
    await restore();
    if (!(error instanceof SystoleError)) throw error;
    const outlook = `The restart was called off, and the cluster is asked to run ${ids.join(", ")} as before.`;
    throw new SystoleError(error.kind, `${error.message}\n${outlook}`, error.problems);
  }
  return { ...(await restore()), deadline, goal: started(running) };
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
function ownRoles(configuration: Configuration, ids: readonly string[]): Map<string, string | undefined> {
  const resources = ids.map((id) => requireResource(configuration, id)).flatMap((one) => [one, ...membersOf(one)]);
  return new Map(resources.map(({ id, meta }) => [id, valuesOf(meta).get("target-role")]));
}

function withOwnRoles(configuration: Configuration, roles: ReadonlyMap<string, string | undefined>): Configuration {
  return [...roles]
    .filter(([id]) => findResource(configuration, id))
    .reduce((draft, [id, role]) => setMeta(draft, id, "target-role", role), configuration);
}
