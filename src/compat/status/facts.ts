// Facts that Pacemaker's status gives, and that follow from a snapshot only by its conventions.
import { FEATURE_SET } from "../../cib/pacemaker.ts";
import { primitivesOf } from "../../cib/resources.ts";
import { parametersOf } from "../../cib/settings.ts";
import type { TicketState } from "../../cib/status.ts";
import type { NodePicture } from "../../client/simulation/picture.ts";
import type { View } from "./view.ts";

/** Of a node that is up. Pacemaker's nodes have told theirs since 3.15.1. */
export function featureSetOf({ snapshot }: View, node: NodePicture): string | undefined {
  if (node.state !== "online") return undefined;
  return node.attributes.get("#feature-set") ?? (snapshot.impliedProperties ? FEATURE_SET : "<3.15.1");
}

export function hasMixedVersions(view: View): boolean {
  return new Set(view.snapshot.nodes.flatMap((node) => featureSetOf(view, node) ?? [])).size > 1;
}

/** If a `ping` resource on the node writes that attribute: the value that it has while every host answers. */
export function expectedPing({ snapshot }: View, node: NodePicture, attribute: string): number | undefined {
  for (const { primitive, parents } of primitivesOf(snapshot.configuration)) {
    if (primitive.agent.type !== "ping" && primitive.agent.type !== "pingd") continue;
    if (!node.instances.some(({ resource, role }) => resource === primitive.id && role === "Started")) continue;
    const {
      name = "pingd",
      host_list: hosts = "",
      multiplier = "1",
    } = parametersOf(primitive, parents, node.attributes);
    if (name === attribute) return hosts.split(/\s+/).filter(Boolean).length * (Number(multiplier) || 1);
  }
  return undefined;
}

/** Those that have a state, and those that only a constraint names. */
export function ticketsOf({ snapshot }: View): (TicketState & { grantedAt: number | undefined })[] {
  const { configuration, tickets, grants } = snapshot;
  const named = configuration.constraints.flatMap((each) => (each.kind === "ticket" ? [each.ticket] : []));
  return [...new Set([...tickets.keys(), ...named])].map((name) => ({
    ...(tickets.get(name) ?? { name, granted: false, standby: false, wasGranted: false }),
    grantedAt: grants.get(name),
  }));
}
