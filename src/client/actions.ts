// The everyday commands as data, for callers that have no command line: to carry one out, or to see its plan.
import { formatProblem } from "../cib/problem.ts";
import { fateOf, remarksOn } from "../cluster/drain-progress.ts";
import { DEFAULT_DRAIN_OPTIONS, type Departure } from "../cluster/drains.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Client, Receipt, Underway } from "./client.ts";
import type { Deadline } from "./deadline.ts";
import { beginDrains, followDrains } from "./drains.ts";
import { Withheld } from "./dry-run.ts";
import { SystoleError } from "./errors.ts";
import { requireNode } from "./lookup.ts";
import { clearResource, moveResource } from "./moves.ts";
import { setNodeMode } from "./nodes.ts";
import { observed } from "./observed.ts";
import { recheck, startResources, stopResources } from "./resources.ts";
import { forecastWish } from "./simulation/wishes.ts";
import type { Destination, Forecast } from "./simulation/forecast.ts";
import { liveScene } from "./simulation/scene.ts";
import { ROUTINE, subjectOf, type Step } from "./simulation/steps.ts";

export type Action =
  | { readonly type: "start" | "stop" | "cleanup" | "clear"; readonly resource: string }
  | { readonly type: "move"; readonly resource: string; readonly node?: string }
  | { readonly type: "standby" | "online" | "drain" | "uncordon"; readonly node: string };

export interface Begun {
  readonly receipt: Receipt;
  /** Resolves once the state that was asked for holds. */
  readonly finish: (deadline: Deadline) => Promise<unknown>;
}

export interface PlanStep {
  readonly action: string;
  readonly resource?: string;
  readonly node?: string;
  readonly to?: string;
  readonly text: string;
}

export interface Plan {
  readonly version: number;
  readonly changes: readonly string[];
  readonly steps: readonly PlanStep[];
  readonly warnings: readonly string[];
  /** Why the action would be refused. */
  readonly obstacles: readonly string[];
}

/** Resolves once the wish is stored. */
export async function beginAction(client: Client, action: Action): Promise<Begun> {
  const begun = (underway: Underway): Begun => ({
    receipt: underway,
    finish: (deadline) => client.waitFor(underway.goal, { ...underway, deadline }),
  });
  switch (action.type) {
    case "start":
      return begun(await startResources(client, [action.resource]));
    case "stop":
      return begun(await stopResources(client, [action.resource]));
    case "cleanup":
      return begun(await recheck(client, "cleanup", { id: action.resource }));
    case "clear":
      return begun(await clearResource(client, action.resource));
    case "move":
      return begun(await moveResource(client, action.resource, { node: action.node }));
    case "standby":
    case "online":
      return begun(await setNodeMode(client, [action.node], "standby", action.type === "standby"));
    case "uncordon":
      return begun(await setNodeMode(client, [action.node], "cordoned", false));
    case "drain": {
      const draining = await beginDrains(client, [action.node], DEFAULT_DRAIN_OPTIONS);
      return {
        receipt: draining.receipt,
        finish: (deadline) => followDrains(client, draining, { onSight: () => undefined, deadline }),
      };
    }
  }
}

/** What `--dry-run` shows. `rehearser` is a client in a dry run. */
export async function planAction(rehearser: Client, action: Action): Promise<Plan> {
  // Read first: should an edit come between, the plan counts as out of date rather than as newer than it is.
  const overview = await rehearser.freshStatus();
  const empty: Plan = { version: overview.version, changes: [], steps: [], warnings: [], obstacles: [] };
  if (action.type === "drain") {
    const { name, cordoned } = requireNode(overview, action.node);
    const { departures, obstacles } = await rehearser.planDrain(name, DEFAULT_DRAIN_OPTIONS);
    const steps = departures.map((departure) => departureStep(name, departure));
    return { ...empty, changes: cordoned ? [] : [`node ${name}: cordoned=true`], steps, obstacles };
  }

  const outcome = await beginAction(rehearser, action).catch((error: unknown) => error);
  if (outcome instanceof SystoleError && outcome.kind === "failed") return { ...empty, obstacles: [outcome.message] };
  if (!(outcome instanceof Withheld)) throw outcome;
  const forecast = forecastWish(await liveScene(rehearser), outcome);
  const named = new Set("resource" in action ? observed(overview, action.resource).map(({ id }) => id) : []);
  const steps = [forecast.actions, ...forecast.later].flat();
  return {
    ...empty,
    changes: outcome.changes,
    steps: steps.filter((step) => step.action !== "point" && !ROUTINE.has(step.action)).map(forecastStep),
    warnings: [
      ...outcome.warnings.map(formatProblem),
      ...surprisesIn(forecast, action, named),
      ...shortfallsIn(forecast, action, named, overview),
    ],
  };
}

function forecastStep(step: Step): PlanStep {
  const { action, resource, node, peer, reason } = step;
  const why = step.inFlight ? "it is under way" : reason;
  const text = `${action} ${subjectOf(step)}${why ? `: ${why}` : ""}`;
  return { action, resource, node, to: action === "migrate_to" ? peer : undefined, text };
}

function departureStep(node: string, departure: Departure): PlanStep {
  const { resource, step, to } = departure;
  const remarks = remarksOn(departure);
  const text = `${resource} ${step === "staying" ? "stays" : fateOf(departure)}${remarks && `: ${remarks}`}`;
  return { action: step === "staying" ? "stay" : to === undefined ? "stop" : "move", resource, node, to, text };
}

/** What would be down in the end, though it runs now and is not told to stop, or is told to run. */
function surprisesIn({ resources, settles }: Forecast, action: Action, named: ReadonlySet<string>): string[] {
  const down = resources.filter(
    ({ id, before, instances }) =>
      instances.length === 0 && (named.has(id) ? action.type !== "stop" : before.length > 0),
  );
  return [
    ...down.map(({ id, reason }) => `${id} would not run in the end${reason === undefined ? "" : `: ${reason}`}.`),
    ...(settles ? [] : ["It does not come to rest: more steps would follow."]),
  ];
}

/** What is told to leave a node and would stay, or to go to one and would not arrive. */
function shortfallsIn(
  { resources }: Forecast,
  action: Action,
  named: ReadonlySet<string>,
  overview: Overview,
): string[] {
  const unmanaged = new Set(overview.resources.flatMap(({ id, managed }) => (managed ? [] : id)));
  return resources.flatMap((destination) => {
    const { id, instances, reason = unmanaged.has(id) ? "it is not managed" : undefined } = destination;
    const isMeant = named.has(id) || action.type === "standby";
    if (!isMeant || instances.length === 0 || !fallsShort(destination, action)) return [];
    const nodes = [...new Set(instances.map(({ node }) => node))].join(", ");
    return `${id} would stay on ${nodes}${reason === undefined ? `. "systole explain ${id}" shows why` : `: ${reason}`}.`;
  });
}

function fallsShort({ before, instances }: Destination, action: Action): boolean {
  const isOn = (name: string): boolean => instances.some(({ node }) => node === name);
  if (action.type === "standby") return isOn(action.node);
  if (action.type !== "move") return action.type === "stop";
  return action.node === undefined ? before.every(({ node }) => isOn(node)) : !isOn(action.node);
}
