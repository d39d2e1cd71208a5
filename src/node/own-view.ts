// The cluster as a node sees it while no controller can tell it. Agents still ask, and some do so until they are answered.
import type { Configuration } from "../cib/configuration.ts";
import type { NodeStatus } from "../cib/status.ts";
import type { Attribute } from "../cluster/attributes.ts";
import type { Ledger, Member } from "../cluster/ledger.ts";
import type { Observation } from "../cluster/requests.ts";

interface Knowledge {
  readonly name: string;
  readonly ledger: Ledger;
  readonly configuration: Configuration;
  readonly instances: NodeStatus["instances"];
  readonly attributes: readonly Attribute[];
  readonly hears: (name: string) => boolean;
  readonly wall: number;
}

/** Only a controller reads the reports of other nodes, so they show no resources and no attributes. */
export function ownView(known: Knowledge): Observation {
  const { ledger, configuration, hears, wall } = known;
  const nodes = ledger.members.filter(({ witness }) => !witness).map((member) => statusOf(member, known));
  return {
    configuration,
    status: { quorum: false, tickets: ledger.tickets, nodes, formerDependencies: ledger.removed.dependencies },
    voters: ledger.members.map(({ name }) => ({ name, heard: hears(name) })),
    wall,
  };
}

function statusOf({ name, standing }: Member, known: Knowledge): NodeStatus {
  const blank = { name, leaving: false, fenceable: false, attributes: {}, instances: [] };
  if (name !== known.name) {
    return { ...blank, state: known.hears(name) ? "pending" : standing.state === "down" ? "offline" : "lost" };
  }
  const shown = known.attributes.flatMap((each) =>
    each.value === undefined || each.private ? [] : [[each.name, each.value] as const],
  );
  return { ...blank, state: "online", attributes: Object.fromEntries(shown), instances: known.instances };
}
