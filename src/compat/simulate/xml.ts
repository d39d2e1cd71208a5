// A simulation as crm_simulate's XML.
import { formatScore } from "../../cib/values.ts";
import type { Step } from "../../client/simulation/steps.ts";
import type { Allocation, ResourceChange } from "../../client/simulation/transition.ts";
import { markup, type Markup } from "../../formats/xml/markup.ts";
import { statusXml } from "../status/xml.ts";
import type { Modification } from "./events.ts";
import { capacities, type Amounts, type Report } from "./report.ts";

export function reportXml(report: Report): Markup[] {
  const { current, modifications, changes, execution, revised } = report;
  const quorum = modifications.findLast(({ flag }) => flag === "quorum")?.value;
  const actions = changes && [
    ...changes.nodes.map(({ task, node, reason }) => markup("node_action", { task, node, reason })),
    ...changes.resources.map(changeXml),
  ];
  const { fenceAction } = current.snapshot.settings;
  return [
    markup("cluster_status", {}, statusXml(current)),
    modifications.length > 0 && markup("modifications", { quorum }, modifications.flatMap(modificationXml)),
    allocationsXml(report),
    actions && markup("actions", {}, actions),
    execution &&
      markup(
        "transition",
        {},
        execution.steps.flatMap((step) => stepXml(step, fenceAction)),
      ),
    revised && markup("revised_cluster_status", {}, statusXml(revised)),
  ].filter((part) => typeof part === "object");
}

const NODE_EVENTS = new Map(Object.entries({ nodeUp: "Online", nodeDown: "Offline", nodeFail: "Failing" }));
const TICKET_EVENTS = new Map(
  Object.entries({ grant: "Granting", revoke: "Revoking", standby: "Standby", activate: "Activating" }),
);

function modificationXml({ flag, value }: Modification): Markup[] {
  if (NODE_EVENTS.has(flag)) return [markup("modify_node", { action: NODE_EVENTS.get(flag), node: value })];
  if (TICKET_EVENTS.has(flag)) return [markup("modify_ticket", { action: TICKET_EVENTS.get(flag), ticket: value })];
  return flag === "inject" ? [markup("inject_spec", { spec: value })] : [];
}

function allocationsXml({ current, scores, utilization }: Report): Markup | undefined {
  if (!scores && !utilization) return undefined;
  const amountsXml = (amounts: Amounts): Markup[] =>
    [...amounts].map(([kind, amount]) => ({
      ...markup(kind.replace(/^(?=[^a-z_])|[^\w.-]/gi, "_"), {}),
      text: String(amount),
    }));
  const capacityXml = (comment: string, allocated: readonly Allocation[]): Markup[] =>
    (utilization ? capacities(current, allocated) : []).map(([node, free]) =>
      markup("capacity", { node, comment }, amountsXml(free)),
    );
  const scoresXml = ({ id, node, promotionScore, ...one }: Allocation): Markup[] => [
    ...one.scores.map(([name, score]) =>
      markup("node_weight", { function: "pcmk__primitive_assign", node: name, score: formatScore(score), id }),
    ),
    ...(promotionScore === undefined
      ? []
      : [markup("promotion_score", { id, score: formatScore(promotionScore), node })]),
  ];
  const useXml = ({ id, node, utilization: amounts }: Allocation): Markup =>
    markup("utilization", { resource: id, node, function: "pcmk__finalize_assignment" }, amountsXml(amounts));
  return markup([scores && "allocations", utilization && "utilizations"].filter(Boolean).join("_"), {}, [
    ...capacityXml("Original", []),
    ...(scores ?? []).flatMap(scoresXml),
    ...(utilization ?? []).filter(({ node }) => node).map(useXml),
    ...capacityXml("Remaining", utilization ?? []),
  ]);
}

function changeXml({ change, id, from, to, reason, blocked }: ResourceChange): Markup {
  const role = from?.role ?? "Stopped";
  const hasRoles = role === "Promoted" || role === "Unpromoted" || to?.role === "Promoted";
  const changesRole = to !== undefined && to.role !== role;
  const moves = from && to && from.node !== to.node;
  return markup("rsc_action", {
    action: change.toLowerCase(),
    resource: id,
    ...(hasRoles && { role, "next-role": changesRole ? to.role : undefined }),
    ...(moves ? { source: from.node, dest: to.node } : { node: (from ?? to)?.node }),
    reason,
    blocked: blocked ? true : undefined,
  });
}

function stepXml({ action, resource, node, intervalMs }: Step, fenceAction: string): Markup[] {
  if (node === undefined) return [];
  if (action === "fence" || action === "unfence")
    return [markup("fencing_action", { target: node, op: action === "fence" ? fenceAction : "on" })];
  if (resource === undefined) return [markup("cluster_action", { task: "do_shutdown", node })];
  if (action === "cleanup") return [markup("cluster_action", { task: "clear_failcount", node, id: resource })];
  return [markup("rsc_action", { resource, op: action === "probe" ? "monitor" : action, node, interval: intervalMs })];
}
