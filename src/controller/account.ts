// Writes the overview: the situation as an operator wants to hear it.
import type { Configuration } from "../cib/configuration.ts";
import { memoise } from "../cib/memoise.ts";
import { agentName, primitivesOf } from "../cib/resources.ts";
import { nodeSettings, resourceSettings } from "../cib/settings.ts";
import { isActive, type InstanceStatus, type NodeStatus } from "../cib/status.ts";
import type {
  FailureOverview,
  InstanceOverview,
  NodeOverview,
  Overview,
  ResourceOverview,
} from "../cluster/overview.ts";
import { storeKeepers } from "../cluster/seats.ts";
import { shortReason } from "../scheduler/explain.ts";
import { isJoining, type MemberView } from "./roster.ts";
import { instancesOn, type Situation } from "./situation.ts";
import { waitsOf, type Progress, type Waits } from "./waits.ts";
import { warningsOf } from "./warnings.ts";

const NO_QUORUM = "there is no quorum: most nodes are silent, so nothing is started or fenced. Start them.";

interface Sighting {
  readonly node: NodeStatus;
  readonly instance: InstanceStatus;
}

type Identity = Pick<ResourceOverview, "id" | "agent" | "group" | "managed" | "removed">;

export function overviewOf(situation: Situation, controller: string, quorum: boolean, progress: Progress): Overview {
  const waits = waitsOf(situation, progress);
  const { waitingFor, blocked } = quorum ? waits.cluster : { waitingFor: ["quorum"], blocked: NO_QUORUM };
  const resources = resourcesOf(situation, waits);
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
      condemned: member.standing.state === "condemned",
      fenceError: progress.fenceError(member),
    })),
    applicants: situation.ledger.applicants.map(({ name }) => name),
    resources: quorum ? resources : resources.map((resource) => ({ ...resource, waitingFor, blocked })),
  };
}

function stateOf(member: MemberView, situation: Situation, quorum: boolean): NodeOverview["state"] {
  const { name, state, heard } = member;
  if (member.witness) return heard ? "online" : "offline";
  if (state === "offline" || state === "away") return isJoining(member) ? "pending" : "offline";
  if (!quorum && !heard) return "lost";
  if (state !== "online") return state;
  const { standby, maintenance } = nodeSettings(situation.configuration, name);
  return maintenance ? "maintenance" : standby ? "standby" : state;
}

const configuredIn = memoise((configuration: Configuration): readonly Identity[] =>
  primitivesOf(configuration).map(({ primitive, parents }) => ({
    id: primitive.id,
    agent: agentName(primitive.agent),
    group: parents[0]?.id,
    managed: resourceSettings(configuration, primitive, parents).managed,
  })),
);

/** The configured primitives, and then the removed ones that some node still knows. */
function resourcesOf(situation: Situation, waits: Waits): ResourceOverview[] {
  const known = new Map<string, { identity: Identity; sightings: Sighting[] }>();
  for (const identity of configuredIn(situation.configuration)) known.set(identity.id, { identity, sightings: [] });
  for (const node of situation.status.nodes) {
    for (const instance of node.instances) {
      const { resource: id, agent } = instance;
      if (!known.has(id)) known.set(id, { identity: { id, agent, managed: true, removed: true }, sightings: [] });
      known.get(id)?.sightings.push({ node, instance });
    }
  }
  return [...known.values()].map(({ identity, sightings }) => resourceOf(identity, sightings, situation, waits));
}

function holdingsOf(instances: readonly InstanceStatus[]): string[] {
  const held = instances.filter(({ role, pending }) => role !== "Stopped" || pending.includes("start"));
  return held.map(({ resource }) => resource);
}

function resourceOf(
  identity: Identity,
  sightings: readonly Sighting[],
  { plan }: Situation,
  waits: Waits,
): ResourceOverview {
  const { id, agent, group, managed, removed } = identity;
  const instances: InstanceOverview[] = [];
  const failures: FailureOverview[] = [];
  for (const sighting of sightings) {
    const { name: node, state } = sighting.node;
    const { instance } = sighting;
    if (isActive(instance)) {
      instances.push({
        node,
        role: instance.role,
        failed: instance.failed && true,
        lost: state === "lost" || undefined,
      });
    }
    for (const { action, intervalMs, ending, rc, exitReason, count, at } of instance.failures) {
      failures.push({ node, action, intervalMs, ending, rc, exitReason, count, at: new Date(at).toISOString() });
    }
  }
  const { waitingFor = [], blocked } = waits.byResource.get(id) ?? {};
  const mayYetStart = instances.length === 0 && !removed && waitingFor.length === 0;
  return {
    id,
    agent,
    group,
    managed,
    removed,
    instances,
    failures,
    reason: blocked ?? shortReason(plan, id),
    waitingFor: mayYetStart ? waits.joining : waitingFor,
    blocked,
  };
}
