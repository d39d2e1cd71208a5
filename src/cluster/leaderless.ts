// What can still be said about a cluster while no controller speaks for it.
import type { InstanceStatus } from "../cib/status.ts";
import { majorityOf } from "./ledger.ts";
import type { Report } from "./messages.ts";
import {
  instanceOverview,
  splitLane,
  type InstanceOverview,
  type NodeOverview,
  type Overview,
  type ResourceOverview,
} from "./overview.ts";

/** Brings the last controller's overview up to date with the reports of the nodes that are alive. */
export function withoutController(last: Overview, alive: ReadonlyMap<string, Report | undefined>): Overview {
  const quorum = alive.size >= majorityOf(last.nodes.length);
  const noQuorum = `there is no quorum: ${alive.size} of ${last.nodes.length} nodes answer, so nothing is started or fenced. Start the others.`;
  const waitingFor = [quorum ? "a controller to be elected" : "quorum"];
  const reported = new Map(
    [...alive].flatMap(([node, report]) => (report ? [[node, byPrimitive(report.instances)] as const] : [])),
  );
  const update = (resource: ResourceOverview): ResourceOverview => {
    const instances = instancesOf(resource, reported);
    return {
      ...resource,
      instances,
      reason: quorum || instances.length > 0 ? resource.reason : "there is no quorum",
      waitingFor,
      blocked: quorum ? undefined : noQuorum,
    };
  };
  return {
    quorum,
    controller: null,
    settled: false,
    version: last.version,
    warnings: [quorum ? "There is no controller at the moment; this is as last known." : capitalised(noQuorum)],
    waitingFor,
    blocked: quorum ? undefined : noQuorum,
    nodes: last.nodes.map((node) => ({ ...node, state: stateOf(node, alive.has(node.name)) })),
    applicants: last.applicants,
    resources: last.resources.map(update),
    tags: last.tags,
    tickets: last.tickets,
    drains: last.drains,
    windows: last.windows,
  };
}

function byPrimitive(records: readonly InstanceStatus[]): Map<string, InstanceStatus[]> {
  const grouped = new Map<string, InstanceStatus[]>();
  for (const record of records) {
    const { id } = splitLane(record.resource);
    grouped.set(id, [...(grouped.get(id) ?? []), record]);
  }
  return grouped;
}

function stateOf({ state, witness }: NodeOverview, alive: boolean): NodeOverview["state"] {
  if (witness) return alive ? "online" : "offline";
  if (alive) return state === "lost" || state === "offline" ? "pending" : state;
  return state === "offline" ? state : "lost";
}

function instancesOf(
  resource: ResourceOverview,
  reported: ReadonlyMap<string, ReadonlyMap<string, readonly InstanceStatus[]>>,
): InstanceOverview[] {
  const instances: InstanceOverview[] = resource.instances
    .filter(({ node }) => !reported.has(node))
    .map((instance) => ({ ...instance, lost: true }));
  for (const [node, known] of reported) {
    instances.push(
      ...(known.get(resource.id) ?? []).flatMap((record) => instanceOverview(node, record, resource) ?? []),
    );
  }
  return instances;
}

function capitalised(sentence: string): string {
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}
