// Says in words what the cluster, and each resource, is waiting for (G6).
import { isActive } from "../cib/status.ts";
import { type Overview, splitLane } from "../cluster/overview.ts";
import type { Action } from "../scheduler/plan.ts";
import { frontOf, rootsOf } from "./front.ts";
import { upkeepOf } from "./inventory/upkeep.ts";
import { noteWaitsOfConsumers, UPKEEP } from "./inventory/waits.ts";
import { unseenArrivals } from "./migrations.ts";
import { isAbsent, isJoining, type MemberView } from "./roster.ts";
import { instancesOn, type Situation } from "./situation.ts";

const RESUME = "End any maintenance, and manage it, so that the cluster can see to that.";

export interface Wait {
  readonly waitingFor: string[];
  blocked?: string;
}

/** What only the controller knows. */
export interface Progress {
  readonly drains: Overview["drains"];
  readonly hasLatestLedger: (member: MemberView) => boolean;
  readonly fenceError: (member: MemberView) => string | undefined;
  /** Its fence has failed, and is not being tried again just yet. */
  readonly isReprieved: (member: MemberView) => boolean;
}

export interface Waits {
  readonly cluster: Wait;
  /** By the id of a primitive, for all its instances. */
  readonly byResource: ReadonlyMap<string, Wait>;
  /** What a resource that runs nowhere waits for besides: a node on its way in may yet take it. */
  readonly joining: readonly string[];
}

export function waitsOf(situation: Situation, progress: Progress): Waits {
  const { plan, members } = situation;
  const byResource = new Map<string, Wait>();
  const note = (lane: string, what: string, blocked: string | undefined): void => {
    const { id: resource } = splitLane(lane);
    const wait = byResource.get(resource) ?? { waitingFor: [] };
    byResource.set(resource, wait);
    if (!wait.waitingFor.includes(what)) wait.waitingFor.push(what);
    wait.blocked ??= blocked;
  };
  const blockages = new Map(members.map((member) => [member.name, blockageOf(member, progress)]));
  const blockageOfFence = (root: Action | undefined): string | undefined =>
    root?.action === "unfence"
      ? blockageOfUnfencing(members.find(({ name }) => name === root.node))
      : blockages.get(root?.node ?? "");

  const front = frontOf(plan.actions);
  const failedFences = plan.actions.filter(
    (action) => (action.action === "fence" || action.action === "unfence") && blockageOfFence(action),
  );
  const [heldBy, stuckBehind] = [rootsOf(plan.actions, front), rootsOf(plan.actions, failedFences)];
  for (const action of plan.actions) {
    const root = heldBy.get(action) ?? action;
    const what = root === action ? describe(action) : `${describe(action)}, after ${describe(root)}`;
    const resource = action.resource ?? action.causedBy;
    if (resource !== undefined) note(resource, what, blockageOfFence(stuckBehind.get(action)));
  }

  const cluster: Wait = { waitingFor: front.map(describe), blocked: blockageOfFence(failedFences[0]) };
  const joining: string[] = [];
  for (const member of members) {
    const what = awaitedFrom(member, progress);
    if (what === undefined) continue;
    if (!cluster.waitingFor.includes(what)) cluster.waitingFor.push(what);
    if (member.departing && front.length === 0) cluster.blocked ??= blockageOfDeparture(member);
    if (member.state === "pending" || isJoining(member)) joining.push(what);
    for (const { resource, role, pending } of instancesOn(situation, member.name)) {
      if (role === "Stopped" && pending.length === 0) continue;
      note(resource, what, member.state === "lost" ? blockages.get(member.name) : undefined);
    }
  }
  // With nothing planned to finish a migration, no wait may take its target for empty (G5).
  for (const { resource, node } of unseenArrivals(situation.status.nodes)) {
    if (!byResource.has(splitLane(resource).id))
      note(resource, `migration of ${resource} to ${node}`, `${resource} may have migrated to ${node}. ${RESUME}`);
  }
  for (const { node, outcome } of situation.ledger.drains ?? [])
    if (!outcome) cluster.waitingFor.push(`drain of ${node}`);
  if (upkeepOf(situation)) cluster.waitingFor.push(UPKEEP);
  if (situation.configuration.inventory) noteWaitsOfConsumers(situation, { byResource, note });
  return { cluster, byResource, joining };
}

function describe({ action, resource, node = "" }: Action): string {
  return resource === undefined ? `${action} of ${node}` : `${action} of ${resource} on ${node}`;
}

function awaitedFrom(member: MemberView, progress: Progress): string | undefined {
  const { name, state, heard, report } = member;
  if (state === "lost") return `fence of ${name}`;
  if (member.departing) return `${name} to leave the cluster`;
  if (isAbsent(member)) return isJoining(member) ? `${name} to join` : undefined;
  if (state === "pending") return `${name} to report`;
  if (report?.intent === "leaving") return `${name} to shut down`;
  return heard && (progress.hasLatestLedger(member) || report?.cannotSave === true) ? undefined : `${name} to answer`;
}

function blockageOfDeparture({ name, state, instances }: MemberView): string | undefined {
  const left = instances.filter(isActive).map(({ resource }) => resource);
  if (state !== "online" || left.length === 0 || instances.some(({ pending }) => pending.length > 0)) return undefined;
  return `${name} cannot leave while it runs ${left.join(", ")}. End any maintenance, and manage or clean up what is left.`;
}

/** Not while another attempt is under way, which a mended device may let through. */
function blockageOfUnfencing(member: MemberView | undefined): string | undefined {
  const { error, warrant } = member?.unfencing ?? {};
  if (!member || error === undefined || warrant) return undefined;
  return `${member.name} must be unfenced, and that failed (${error}). Mend the fence device. It is tried again meanwhile.`;
}

function blockageOf(member: MemberView, progress: Progress): string | undefined {
  const error = progress.fenceError(member);
  if (member.watchdog && member.standing.state === "condemned") return undefined;
  if (error === undefined || (member.state !== "lost" && !progress.isReprieved(member))) return undefined;
  const { name } = member;
  return member.heard
    ? `${name} must be fenced, and that failed (${error}). Mend the fence device. If a failed resource is the cause, cleaning that up will also do.`
    : `${name} is lost and not fenced (${error}). Mend the fence device, or make sure that ${name} is off and run "systole node clearstate ${name}".`;
}
