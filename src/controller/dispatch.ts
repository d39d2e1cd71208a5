// Turns the actions of a plan that wait for nothing into orders.
import assert from "node:assert";
import { lanesByName } from "../cib/define.ts";
import type { Grant } from "../cib/definition.ts";
import { primitiveIdOf } from "../cib/resources.ts";
import { clusterSettings, hasParameterRules, parametersOf } from "../cib/settings.ts";
import { bringsUp, isActive, isArriving, type LaneAction, type Migration, type NodeStatus } from "../cib/status.ts";
import type { Order } from "../cluster/messages.ts";
import { motive } from "../scheduler/explain.ts";
import type { Action } from "../scheduler/plan.ts";
import type { Causes } from "./causes.ts";
import { frontOf } from "./front.ts";
import type { Herald } from "./herald.ts";
import { idleWarnings, recordOn } from "./migrations.ts";
import type { MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";
import { Throttle } from "./throttle.ts";

type Errand = Omit<Order, "sequence" | "version" | "basis" | "parameters">;
type LaneStep = Action & { readonly action: LaneAction; readonly resource: string; readonly node: string };

export function order(member: MemberView, situation: Situation, what: Errand): Order {
  assert(member.outbox && member.report, "orders go only to a member that is online");
  const { version } = situation.ledger.edition;
  const parameters = parametersFor(what, member.name, situation);
  return member.outbox.add({ ...what, parameters, version, basis: member.report.number });
}

/** Orders the notifications that are due, and says whether there were any. */
export function proclaim(situation: Situation, herald: Herald, causes: Causes): boolean {
  const notices = herald.proclaim(situation);
  for (const { node, ...notice } of notices) {
    const member = onlineMember(situation, node);
    if (member) order(member, situation, { action: "notify", ...notice, change: causes.changeOf(notice.resource) });
  }
  return notices.length > 0;
}

/** `nextGeneration` numbers the starts. */
export function dispatch(situation: Situation, herald: Herald, causes: Causes, nextGeneration: () => string): void {
  const { configuration, plan, status } = situation;
  const front = frontOf(plan.actions);
  const throttle = new Throttle(clusterSettings(configuration), status.nodes, front);
  for (const step of front.filter(isLaneStep)) {
    const { action, resource, node, replica } = step;
    const member = onlineMember(situation, node);
    if (step.inFlight || !member || herald.holds(step)) continue;
    // These wait until their target-role is committed, or they would be started again as soon as they had stopped.
    if (plan.toKeepStopped.includes(primitiveIdOf(resource)) || !throttle.admit(step)) continue;
    const migration = migrationOf(step);
    if (action === "migrate_to" && migration && !warnTarget(resource, migration, situation)) continue;
    const takesOver = bringsUp(action);
    order(member, situation, {
      action,
      resource,
      why: motive(plan, step),
      change: causes.changeOf(resource),
      grant: takesOver ? grantFor(resource, nextGeneration(), situation) : undefined,
      meta: herald.begin(step) ?? (takesOver && replica ? { clone: String(replica.number) } : undefined),
      migration,
      graceMs: action === "stop" ? graceFor(resource, node, situation) : undefined,
      stopFollows: (action === "demote" && isToStop(resource, node, situation)) || undefined,
    });
  }
  liftIdleWarnings(situation);
  probeReprieved(situation);
}

function isLaneStep(step: Action): step is LaneStep {
  return step.resource !== undefined && step.node !== undefined && !["fence", "unfence"].includes(step.action);
}

function onlineMember({ members }: Situation, node: string): MemberView | undefined {
  return members.find(({ name, state }) => name === node && state === "online");
}

/**
 * A node has another clock, and knows less of its attributes, so what rules decide comes with the order.
 * So does what a reload is for: the configuration may by then hold a change that takes a restart.
 * A start must have the volumes that were locked for it, if any. What migrates keeps the parameters that it runs with.
 */
function parametersFor(
  { action, resource, migration }: Errand,
  node: string,
  situation: Situation,
): Order["parameters"] {
  const { configuration, status, plan } = situation;
  if (migration?.target === node) return recordOn(status.nodes, migration.source, resource)?.parameters;
  const lane = lanesByName(configuration, status.nodes.length).get(resource);
  if (!lane || action === "notify") return undefined;
  const mayGainVolumes = action === "start" && configuration.inventory !== undefined;
  if (action !== "reload" && !mayGainVolumes && !hasParameterRules(lane.primitive, lane.parents)) return undefined;
  return parametersOf(lane.primitive, lane.parents, plan.nodes.find(({ name }) => name === node)?.attributes);
}

function graceFor(resource: string, node: string, { status }: Situation): number | undefined {
  const eviction = status.nodes.find(({ name }) => name === node)?.eviction;
  return eviction?.resources.includes(primitiveIdOf(resource)) ? eviction.graceMs : undefined;
}

function migrationOf({ action, node, peer }: LaneStep): Migration | undefined {
  if (peer === undefined) return undefined;
  return action === "migrate_to" ? { source: node, target: peer } : { source: peer, target: node };
}

/** Says whether the target is known to have been warned; warns it otherwise. */
function warnTarget(resource: string, migration: Migration, situation: Situation): boolean {
  const target = onlineMember(situation, migration.target);
  const record = recordOn(situation.status.nodes, migration.target, resource);
  if (!target || record?.pending.length) return false;
  // A stop there would have it report the resource as stopped just as that arrives.
  if (record && isActive(record)) return !isToStop(resource, migration.target, situation);
  if (record?.awaits === migration.source) return true;
  order(target, situation, { action: "probe", resource, why: "it is about to migrate here", migration });
  return false;
}

function liftIdleWarnings(situation: Situation): void {
  for (const { resource, node } of idleWarnings(situation.status.nodes)) {
    const member = onlineMember(situation, node);
    const isPlanned = situation.plan.actions.some(
      (step) => step.action === "migrate_to" && step.resource === resource && step.peer === node,
    );
    if (member && !isPlanned) order(member, situation, { action: "probe", resource, why: "it did not migrate here" });
  }
}

/** An instance that was demoted for a stop which is no longer planned would never be monitored again. */
function probeReprieved(situation: Situation): void {
  for (const { name, instances } of situation.status.nodes) {
    for (const { resource, stopFollows, pending } of instances) {
      if (!stopFollows || pending.length > 0 || isToStop(resource, name, situation)) continue;
      const member = onlineMember(situation, name);
      if (member) order(member, situation, { action: "probe", resource, why: "it is not to stop after all" });
    }
  }
}

function isToStop(resource: string, node: string, { plan }: Situation): boolean {
  return plan.actions.some((step) => step.action === "stop" && step.resource === resource && step.node === node);
}

function grantFor(resource: string, generation: string, { status, ledger }: Situation): Grant {
  const released = status.nodes.filter((each) => hasReleased(each, resource));
  // A witness runs nothing, but may bear the name of a former member that did.
  const witnesses = ledger.members.filter(({ witness }) => witness);
  return { generation, releasedBy: [...[...released, ...witnesses].map(({ name }) => name), ...ledger.former] };
}

function hasReleased({ state, instances }: NodeStatus, resource: string): boolean {
  const instance = instances.find((each) => each.resource === resource);
  return state === "offline" || (instance?.role === "Stopped" && !isArriving(instance));
}
