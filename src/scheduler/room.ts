// What leaves a node does so before what needs its room arrives: the room of a rival, or its share of the capacity.
import type { OrderedAction } from "../cib/configuration.ts";
import { INFINITY } from "../cib/values.ts";
import { blueprintOf } from "./blueprint.ts";
import type { CloneRole, End } from "./bonds.ts";
import type { Migration } from "./fate.ts";
import { pointsFor } from "./graph.ts";
import type { Relations, Unit } from "./relations.ts";
import type { Cluster, Node } from "./state.ts";
import { type Act, type Work, phasesOf, trackOf } from "./tracks.ts";

/** The actions by which an instance leaves and enters the role that a colocation names. */
const LEAVING: Record<CloneRole | "any", readonly OrderedAction[]> = {
  any: ["stop"],
  Promoted: ["demote"],
  Unpromoted: ["stop", "promote"],
};
const ENTERING: typeof LEAVING = { any: ["start"], Promoted: ["promote"], Unpromoted: ["start", "demote"] };

interface Rival {
  readonly unit: Unit;
  readonly role: CloneRole | "any";
  readonly isCollective: boolean;
}

/** Resources that must be apart never share a node, not even in passing. */
export function orderRivals({ configuration }: Cluster, work: Work, { unitOf }: Relations): void {
  const rivalOf = ({ resource, role }: End): Rival => ({
    unit: unitOf(resource.id),
    role: role ?? "any",
    isCollective: resource.kind !== "primitive",
  });
  for (const { score, dependent, primary, attribute } of blueprintOf(configuration).pairings) {
    if (score > -INFINITY) continue;
    const [one, other] = [rivalOf(dependent), rivalOf(primary)];
    const placeOf = (node: Node): string | undefined =>
      attribute === undefined ? node.name : node.attributes.get(attribute)?.toLowerCase();
    for (const [leaving, entering] of [[one, other] as const, [other, one] as const]) {
      enterAfterLeaving(work, leaving, entering, placeOf);
      if (one.isCollective || other.isCollective) enterAfterAllLeave(work, leaving, entering);
    }
  }
}

function countsAs({ verb }: Act, actions: readonly OrderedAction[]): boolean {
  return verb !== "inquire" && actions.includes(verb === "migrate" ? "start" : verb === "vacate" ? "stop" : verb);
}

function enterAfterLeaving(work: Work, leaving: Rival, entering: Rival, placeOf: (node: Node) => unknown): void {
  const { graph } = work;
  const absentFrom = pointsFor(graph);
  // Two replicas that swap roles cannot both wait for the other.
  const strength = leaving.role === "Unpromoted" || entering.role === "Unpromoted" ? "optional" : "mandatory";
  for (const instance of entering.unit.instances) {
    for (const act of trackOf(work, instance).acts)
      if (!act.given && countsAs(act, ENTERING[entering.role]))
        graph.order(absentFrom(placeOf(act.node)), act.step, strength);
  }
  for (const instance of leaving.unit.instances) {
    for (const act of trackOf(work, instance).acts)
      if (act.verb === "inquire" || countsAs(act, LEAVING[leaving.role]))
        graph.order(act.step, absentFrom(placeOf(act.node)));
  }
}

/** A group or a clone comes and goes as a whole, on whichever nodes. */
function enterAfterAllLeave(work: Work, leaving: Rival, entering: Rival): void {
  const [first, then] = [phasesOf(work, leaving.unit), phasesOf(work, entering.unit)];
  for (const firstAction of LEAVING[leaving.role]) {
    for (const thenAction of ENTERING[entering.role]) {
      const [left, enters] = [first[firstAction]?.done, then[thenAction]?.open];
      if (left !== undefined && enters !== undefined) work.graph.order(left, enters, "optional");
    }
  }
}

export function orderByCapacity({ settings }: Cluster, { graph, tracks }: Work): void {
  if (settings.placementStrategy === "default") return;
  const relieved = pointsFor(graph);
  const awaited = new Map<Node, Set<Node>>();
  for (const { instance, acts } of tracks.values()) {
    if (instance.resource?.utilization.size === 0) continue;
    const waitsForRoom = instance.migration?.next === "migrate_to" && mayAwait(awaited, instance.migration);
    for (const { verb, node, step, given } of acts) {
      if (verb === "stop" || verb === "vacate") graph.order(step, relieved(node), "optional");
      else if (verb === "start" && !given) graph.order(relieved(node), step, "optional");
      else if (verb === "migrate" && waitsForRoom) graph.order(relieved(node), step, "precaution");
    }
  }
}

/** A migration has its source wait for room on its target. One that would close a ring of such nodes goes ahead. */
function mayAwait(awaited: Map<Node, Set<Node>>, { source, target }: Migration): boolean {
  const reached = new Set([target]);
  for (const node of reached) for (const further of awaited.get(node) ?? []) reached.add(further);
  if (reached.has(source)) return false;
  awaited.set(source, (awaited.get(source) ?? new Set<Node>()).add(target));
  return true;
}
