// Writes the overview: the situation as an operator wants to hear it.
import type { Configuration, Tag } from "../cib/configuration.ts";
import { memoise, memoiseWithin } from "../cib/memoise.ts";
import { nodeAttributesOf } from "../cib/node-attributes.ts";
import { NODE_ATTRIBUTES, readOptions } from "../cib/options.ts";
import { agentName, primitivesOf, referentsOf } from "../cib/resources.ts";
import { shownValue } from "../cib/secrets.ts";
import { resourceSettings } from "../cib/settings.ts";
import { isActive, isArriving, mayRun, type InstanceStatus, type NodeStatus } from "../cib/status.ts";
import {
  instanceOverview,
  splitLane,
  type FailureOverview,
  type InstanceOverview,
  type NodeOverview,
  type Overview,
  type ResourceOverview,
} from "../cluster/overview.ts";
import { storeKeepers } from "../cluster/seats.ts";
import { shortReason } from "../scheduler/explain.ts";
import { withConsumers } from "./inventory/consumers.ts";
import { notesOf } from "./inventory/notes.ts";
import { releasingOf } from "./inventory/waits.ts";
import { isJoining, type MemberView } from "./roster.ts";
import { instancesOn, type Situation } from "./situation.ts";
import { ticketsOf } from "./tickets.ts";
import { waitsOf, type Progress, type Waits } from "./waits.ts";
import { warningsOf } from "./warnings.ts";

const NO_QUORUM = "there is no quorum: most nodes are silent, so nothing is started or fenced. Start them.";

interface Sighting {
  readonly node: NodeStatus;
  readonly instance: InstanceStatus;
}

type Identity = Omit<ResourceOverview, "instances" | "failures" | "reason" | "waitingFor" | "blocked">;

export function overviewOf(situation: Situation, controller: string, quorum: boolean, progress: Progress): Overview {
  const waits = waitsOf(situation, progress);
  const { waitingFor, blocked } = quorum ? waits.cluster : { waitingFor: ["quorum"], blocked: NO_QUORUM };
  const resources = withConsumers(resourcesOf(situation, waits), situation);
  const notes = situation.configuration.inventory ? notesOf(situation, waits) : [];
  const tags = tagsIn(situation.configuration);
  const tickets = ticketsOf(situation.ledger);
  const keepers = storeKeepers(situation.ledger).filter(({ site }) => site);
  return {
    quorum,
    controller,
    settled: waitingFor.length === 0,
    version: situation.ledger.edition.version,
    warnings: [...(blocked === undefined ? [] : [`Blocked: ${blocked}`]), ...warningsOf(situation)],
    waitingFor,
    blocked,
    nodes: situation.members.map((member) => ({
      name: member.name,
      state: stateOf(member, situation, quorum),
      witness: member.witness,
      cordoned: situation.plan.nodes.some(({ name, cordon }) => cordon && name === member.name) || undefined,
      address: member.site?.host,
      keepsStore: keepers.some(({ name }) => name === member.name) || undefined,
      storePort: member.site?.storePort,
      watchdog: member.watchdog && true,
      release: member.report?.vitals.release,
      departing: member.departing,
      away: member.state === "away" || undefined,
      timesUp: member.timesUp,
      timesDown: member.timesDown,
      holds: holdingsOf(instancesOn(situation, member.name)),
      transient: transientOf(member),
      locks: member.locks?.map(({ resource }) => resource),
      unfenceError: member.unfencing?.error,
      condemned: member.standing.state === "condemned",
      fenceError: progress.fenceError(member),
    })),
    applicants: situation.ledger.applicants.map(({ name }) => name),
    resources: quorum ? resources : resources.map((resource) => ({ ...resource, waitingFor, blocked })),
    tags: tags.length > 0 ? tags : undefined,
    tickets: tickets.length > 0 ? tickets : undefined,
    drains: progress.drains,
    notes: notes.length > 0 ? notes : undefined,
  };
}

function transientOf({ attributes }: MemberView): NodeOverview["transient"] {
  const shown = Object.entries(attributes).map(([name, value]) => [name, shownValue(name, value)] as const);
  return shown.length > 0 ? Object.fromEntries(shown) : undefined;
}

function stateOf(member: MemberView, situation: Situation, quorum: boolean): NodeOverview["state"] {
  const { state, heard } = member;
  if (member.witness) return heard ? "online" : "offline";
  if (state === "offline" || state === "away") return isJoining(member) ? "pending" : "offline";
  if (!quorum && !heard) return "lost";
  if (state !== "online") return state;
  const { standby, maintenance } = readOptions(NODE_ATTRIBUTES, nodeAttributesOf(situation.configuration, member));
  return maintenance ? "maintenance" : standby ? "standby" : state;
}

const tagsIn = memoise((configuration: Configuration): readonly Tag[] =>
  configuration.tags.map(({ id }) => ({ id, members: referentsOf(configuration, id) })),
);

const configuredIn = memoiseWithin((configuration: Configuration, nodeCount: number): readonly Identity[] =>
  primitivesOf(configuration).map(({ primitive, parents }) => {
    const clone = parents.find(({ kind }) => kind === "clone");
    const cloning = clone && resourceSettings(configuration, clone, []);
    const { managed, targetRole } = resourceSettings(configuration, primitive, parents);
    return {
      id: primitive.id,
      agent: agentName(primitive.agent),
      group: parents.find(({ kind }) => kind === "group")?.id,
      clone: clone?.id,
      promotable: cloning?.promotable === true || undefined,
      unique: cloning?.globallyUnique === true || undefined,
      wanted: cloning && (cloning.cloneMax ?? nodeCount),
      managed,
      disabled: targetRole === "Stopped" || undefined,
    };
  }),
);

/** The configured primitives, and then the removed ones that some node still knows, or whose volumes it holds. */
function resourcesOf(situation: Situation, waits: Waits): ResourceOverview[] {
  const known = new Map<string, { identity: Identity; sightings: Sighting[] }>();
  for (const identity of configuredIn(situation.configuration, situation.status.nodes.length))
    known.set(identity.id, { identity, sightings: [] });
  for (const node of situation.status.nodes) {
    for (const instance of node.instances) {
      const { agent } = instance;
      const { id } = splitLane(instance.resource);
      if (!known.has(id)) known.set(id, { identity: { id, agent, managed: true, removed: true }, sightings: [] });
      if (isActive(instance) || instance.failures.length > 0) known.get(id)?.sightings.push({ node, instance });
    }
  }
  const releasing = releasingOf(situation);
  for (const { id, agent } of situation.ledger.removed.resources) {
    if (releasing.has(id) && !known.has(id))
      known.set(id, { identity: { id, agent, managed: true, removed: true }, sightings: [] });
  }
  return [...known.values()].map(({ identity, sightings }) => resourceOf(identity, sightings, situation, waits));
}

function holdingsOf(instances: readonly InstanceStatus[]): string[] {
  const held = instances.filter(
    (instance) => mayRun(instance) || isArriving(instance) || instance.awaits !== undefined,
  );
  return [...new Set(held.map(({ resource }) => splitLane(resource).id))];
}

function resourceOf(
  identity: Identity,
  sightings: readonly Sighting[],
  { plan }: Situation,
  waits: Waits,
): ResourceOverview {
  const { id, agent, group, clone, promotable, unique, wanted, managed, disabled, removed } = identity;
  const instances: InstanceOverview[] = [];
  const failures: FailureOverview[] = [];
  for (const sighting of sightings) {
    const { name: node, state } = sighting.node;
    const { instance } = sighting;
    const shown = instanceOverview(node, instance, identity);
    if (shown) instances.push(state === "lost" ? { ...shown, lost: true } : shown);
    if (instance.failures.length === 0) continue;
    const { number } = splitLane(instance.resource);
    for (const { action, intervalMs, ending, rc, exitReason, count, at } of instance.failures) {
      failures.push({
        node,
        number,
        action,
        intervalMs,
        ending,
        rc,
        exitReason,
        count,
        at: new Date(at).toISOString(),
      });
    }
  }
  const { waitingFor = [], blocked } = waits.byResource.get(id) ?? {};
  const mayYetStart = instances.length === 0 && !removed && waitingFor.length === 0;
  // Spreading `identity` here would double the cost of an overview.
  return {
    id,
    agent,
    group,
    clone,
    promotable,
    unique,
    wanted,
    managed,
    disabled,
    removed,
    instances,
    failures,
    reason: blocked ?? shortReason(plan, id),
    waitingFor: mayYetStart ? waits.joining : waitingFor,
    blocked,
  };
}
