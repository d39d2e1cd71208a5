// What the operator should look at, the most urgent first, and the verdict that follows from it.
import { describeFailure } from "../../client/goals.ts";
import type { NodeOverview, Overview, ResourceOverview } from "../../cluster/overview.ts";
import { reasonOf, withoutRoutineParts } from "./rows.ts";
import { isTrouble, stateOfResource, type State } from "./state.ts";
import { clauses, counted } from "./words.ts";

export interface Subject {
  readonly type: "resource" | "node";
  readonly id: string;
}

export interface Concern {
  readonly tone: "bad" | "warn";
  readonly title: string;
  readonly detail?: string;
  readonly subject?: Subject;
}

export function concernsOf(overview: Overview): Concern[] {
  const { blocked, nodes, resources, notes = [], warnings } = overview;
  // What only suffers from the cluster's trouble, or from a lost node, would bury the cause.
  const troubled = withoutRoutineParts(resources).filter(
    (resource) =>
      !resource.instances.some(({ lost }) => lost) && (blocked === undefined || resource.blocked !== blocked),
  );
  const concerns: Concern[] = [
    ...(blocked === undefined ? [] : [{ tone: "bad", title: "The cluster is blocked", detail: blocked } as const]),
    ...nodes.flatMap((node) => concernOfNode(node) ?? []),
    ...troubled.flatMap((resource) => concernOfResource(resource) ?? []),
    ...failedDrains(overview),
    ...notes
      .filter(({ section, outlook }) => section !== "pods" && outlook !== "passing")
      .map(({ key, reason, outlook }): Concern => ({
        tone: outlook === "failed" ? "bad" : "warn",
        title: key,
        detail: reason,
      })),
    ...warnings
      .filter((text) => text !== blocked)
      .map((detail): Concern => ({ tone: "warn", title: "Warning", detail })),
  ];
  return concerns.sort((one, other) => Number(other.tone === "bad") - Number(one.tone === "bad"));
}

function concernOfNode({ name, state, holds, away, fenceError, unfenceError }: NodeOverview): Concern | undefined {
  const subject = { type: "node", id: name } as const;
  if (fenceError !== undefined) return { tone: "bad", title: `${name} cannot be fenced`, detail: fenceError, subject };
  if (unfenceError !== undefined) {
    return { tone: "bad", title: `${name} cannot be unfenced`, detail: unfenceError, subject };
  }
  if (state === "lost") {
    const detail = clauses(
      "silent and not yet fenced",
      holds.length > 0 && `may still run ${counted(holds.length, "resource")}`,
    );
    return { tone: "bad", title: `${name} is lost`, detail, subject };
  }
  if (state !== "offline") return undefined;
  const detail = away
    ? "it shut down with resources still running"
    : "it runs nothing and has no vote until it is back";
  return { tone: "warn", title: `${name} is offline`, detail, subject };
}

function concernOfResource(resource: ResourceOverview): Concern | undefined {
  const { id, failures } = resource;
  const subject = { type: "resource", id } as const;
  const state = stateOfResource(resource);
  if (isTrouble(state)) {
    const verb = { Failed: "has failed", Partial: "runs in part" }[state.label] ?? `is ${state.label.toLowerCase()}`;
    return { tone: state.tone === "bad" ? "bad" : "warn", title: `${id} ${verb}`, detail: reasonOf(resource), subject };
  }
  if (failures.length === 0) return undefined;
  return { tone: "warn", title: `${id} failed earlier`, detail: clauses(...failures.map(describeFailure)), subject };
}

/** One that has ended matters for as long as its cordon lasts. */
function failedDrains({ drains = [], nodes }: Overview): Concern[] {
  return drains.flatMap(({ node, outcome }): Concern[] => {
    if (outcome?.type !== "failed" && outcome?.type !== "timed-out") return [];
    if (!nodes.some(({ name, cordoned }) => name === node && cordoned)) return [];
    const title = `The drain of ${node} ${outcome.type.replace("-", " ")}`;
    return [{ tone: "warn", title, detail: outcome.reasons.join(" "), subject: { type: "node", id: node } }];
  });
}

export function verdictOf({ settled }: Overview, concerns: readonly Concern[]): State {
  const [worst] = concerns;
  if (worst) {
    const label = `${counted(concerns.length, "thing")} ${concerns.length === 1 ? "needs" : "need"} attention`;
    return { label, tone: worst.tone };
  }
  return settled ? { label: "All is well", tone: "good" } : { label: "Changes are under way", tone: "busy" };
}
