// A simulation as crm_simulate's text.
import { formatScore } from "../../cib/values.ts";
import type { Step } from "../../client/simulation/steps.ts";
import type { Allocation, ResourceChange } from "../../client/simulation/transition.ts";
import { list, type Item, type Part } from "../status/outline.ts";
import { banner, statusText } from "../status/text.ts";
import type { View } from "../status/view.ts";
import { capacities, type Amounts, type Report } from "./report.ts";

export function reportText(report: Report, quiet: boolean): Part[] {
  const { notice, current, modifications, changes, execution, revised } = report;
  if (quiet) return allocationList(report);
  const { instances, disabled, blocked } = current.counts();
  const counts = `${disabled} of ${instances} resource instances DISABLED and ${blocked} BLOCKED`;
  const notices = [
    ...(notice === undefined ? [] : [notice]),
    ...banner(current),
    ...(banner(current).length > 0 ? [""] : []),
    ...(disabled + blocked > 0 ? [`${counts} from further action due to failure`, ""] : []),
  ];
  const nodeLines = changes?.nodes.map(({ task, node, reason }) => `${task} ${node}${reason ? ` '${reason}'` : ""}`);
  const action = current.snapshot.settings.fenceAction;
  const stepLines = execution?.steps.flatMap((step) => stepLine(step, action) ?? []) ?? [];
  const pretence =
    execution?.failure && `Pretending action ${execution.steps.length} failed with rc=${execution.failure.rc}`;
  return [
    { lines: notices },
    statusList("Current cluster status", current),
    ...(modifications.length > 0
      ? [
          list(
            "Performing Requested Modifications",
            modifications.map(({ words }) => words),
          ),
        ]
      : []),
    ...allocationList(report),
    ...(changes ? [list("Transition Summary", [...(nodeLines ?? []), ...changeLines(changes.resources)])] : []),
    ...(execution ? [{ ...list("Executing Cluster Transition", stepLines), footer: pretence ? [pretence] : [] }] : []),
    ...(revised ? [statusList("Revised Cluster Status", revised)] : []),
  ];
}

function statusList(title: string, view: View): Item {
  return { title, items: statusText(view), spaced: true };
}

function allocationList({ current, scores, utilization }: Report): Item[] {
  const allocations = scores ?? utilization;
  if (!allocations) return [];
  const spell = (amounts: Amounts): string => [...amounts].map(([kind, amount]) => ` ${kind}=${amount}`).join("");
  const capacityLines = (label: string, allocated: readonly Allocation[]): string[] =>
    utilization
      ? capacities(current, allocated).map(([node, free]) => `${label}: ${node} capacity:${spell(free)}`)
      : [];
  const linesOf = ({ id, node, ...one }: Allocation): string[] => [
    ...(scores ? one.scores : []).map(
      ([name, score]) => `pcmk__primitive_assign: ${id} allocation score on ${name}: ${formatScore(score)}`,
    ),
    ...(utilization && node
      ? [`pcmk__finalize_assignment: ${id} utilization on ${node}:${spell(one.utilization)}`]
      : []),
  ];
  const promotions = (scores ?? []).flatMap(({ id, node = "none", promotionScore }) =>
    promotionScore === undefined ? [] : [`${id} promotion score on ${node}: ${formatScore(promotionScore)}`],
  );
  const title = [scores && "Allocation Scores", utilization && "Utilization Information"].filter(Boolean).join(" and ");
  return [
    list(title, [
      ...capacityLines("Original", []),
      ...allocations.flatMap(linesOf),
      ...promotions,
      ...capacityLines("Remaining", allocations),
    ]),
  ];
}

function changeLines(changes: readonly ResourceChange[]): string[] {
  const idWidth = changes.reduce((width, { id }) => (id.length > width ? id.length + 2 : width), 5);
  const placeWidth = changes.reduce((width, change) => Math.max(width, placesOf(change).length), 5);
  return changes.map((one) => {
    const { change, id, reason, blocked } = one;
    const why = reason ? `  due to ${reason}${blocked ? " (blocked)" : ""}` : "";
    return `${change.padEnd(8)}   ${id.padEnd(idWidth)}   ( ${placesOf(one).padStart(placeWidth)} )${why}`;
  });
}

/** Roles are named only where one of them says more than "started". */
function placesOf({ from, to }: ResourceChange): string {
  const hasRoles = (from !== undefined && from.role !== "Started") || to?.role === "Promoted";
  if (!from) return to && hasRoles ? `Stopped -> ${to.role} ${to.node}` : (to?.node ?? "");
  if (!to || (from.node === to.node && from.role === to.role))
    return hasRoles ? `${from.role} ${from.node}` : from.node;
  if (from.role === to.role) return `${from.node} -> ${to.node}${hasRoles ? ` ${from.role}` : ""}`;
  if (from.node === to.node) return `${from.role} -> ${to.role} ${from.node}`;
  return `${from.role} ${from.node} -> ${to.role} ${to.node}`;
}

function stepLine({ action, resource, node, intervalMs }: Step, fenceAction: string): string | undefined {
  if (node === undefined) return undefined;
  if (action === "fence" || action === "unfence") return `Fencing ${node} (${action === "fence" ? fenceAction : "on"})`;
  if (resource === undefined) return `Cluster action:  do_shutdown on ${node}`;
  if (action === "cleanup") return `Cluster action:  clear_failcount for ${resource} on ${node}`;
  const task = action === "probe" ? "monitor" : action;
  return `Resource action: ${resource.padEnd(15)} ${task}${intervalMs ? `=${intervalMs}` : ""} on ${node}`;
}
