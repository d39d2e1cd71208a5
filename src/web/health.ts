// The cluster's health in one word, for load balancers and uptime checks.
import { z } from "zod";
import { abridge } from "../cib/abridge.ts";
import type { Client } from "../client/client.ts";
import { isDown } from "../cluster/conditions.ts";
import { type Glance, glanceAt } from "./metrics/glance.ts";

const NAMES_SHOWN = 10;

export const Health = z.object({ status: z.enum(["ok", "degraded", "down"]), problems: z.array(z.string()) });
export type Health = z.infer<typeof Health>;

export async function healthOf(client: Client): Promise<Health> {
  const glance = await glanceAt(client);
  return "unreachable" in glance ? { status: "down", problems: [glance.unreachable] } : judgeHealth(glance);
}

/** What the operator has asked for, such as a standby or a stop, is no problem. */
function judgeHealth({ overview, store, suspects }: Glance): Health {
  const { quorum, controller, blocked, nodes, resources } = overview;
  if (!quorum) return { status: "down", problems: ["The cluster has no quorum."] };
  const [copies, wanted] = [(store?.followers ?? 0) + 1, store?.copies ?? 1];
  const problems = [
    ...(controller === null ? ["There is no controller."] : []),
    ...(blocked === undefined ? [] : [`Blocked: ${blocked}`]),
    ...listing(
      "Lost nodes",
      nodes.filter(({ state }) => state === "lost"),
    ),
    ...listing(
      "Offline nodes",
      nodes.filter(({ state }) => state === "offline"),
    ),
    ...listing(
      "Blocked resources",
      resources.filter((resource) => resource.blocked !== undefined),
    ),
    ...listing("Resources that should run and do not", resources.filter(isDown)),
    ...listing(
      "Resources with failures",
      resources.filter(({ failures }) => failures.length > 0),
    ),
    ...listing("Volumes with stale locks", suspects),
    ...(copies < wanted ? [`The store has ${copies} of ${wanted} copies.`] : []),
  ];
  return { status: problems.length > 0 ? "degraded" : "ok", problems };
}

function listing(heading: string, items: readonly ({ id: string } | { name: string })[]): string[] {
  const names = new Set(items.map((item) => ("id" in item ? item.id : item.name)));
  return names.size > 0 ? [`${heading}: ${abridge([...names], NAMES_SHOWN)}.`] : [];
}
