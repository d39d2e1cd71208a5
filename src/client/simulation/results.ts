// Operations that are supposed to end with a given exit code: before a plan is made, or while it is carried out.
import { configurationAt } from "../../cib/moment.ts";
import { lanesOf, primitiveIdOf } from "../../cib/resources.ts";
import type { InstanceStatus } from "../../cib/status.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import { SystoleError } from "../errors.ts";
import { noSuch } from "../lookup.ts";
import { blankRecord, carryOut, inRunningOrder } from "./effects.ts";
import { afterFailure, withNode } from "./events.ts";
import { type Step, stepsOf } from "./steps.ts";
import type { Scene } from "./scene.ts";

export interface Result {
  /** The number of an anonymous instance may be given, and means nothing. */
  readonly resource: string;
  readonly action: string;
  readonly intervalMs: number;
  readonly node: string;
  readonly rc: number;
}

type Roles = Readonly<Partial<Record<number, InstanceStatus["role"]>>>;

/** By action, then by exit code. Any other code is a failure. */
const ROLE_AFTER = new Map<string, Roles>([
  ["probe", { 0: "Started", 7: "Stopped", 8: "Promoted" }],
  ["monitor", { 0: "Started", 8: "Promoted" }],
  ["start", { 0: "Started" }],
  ["stop", { 0: "Stopped" }],
  ["promote", { 0: "Promoted" }],
  ["demote", { 0: "Started" }],
]);

function actionOf({ action, intervalMs }: Result): string {
  return action === "monitor" && intervalMs === 0 ? "probe" : action;
}

function laneOf({ configuration, status }: Scene, { resource, action }: Result): string {
  if (action === "probe" || !ROLE_AFTER.has(action))
    throw new SystoleError(
      "usage",
      `The result of ${action} cannot be simulated, only that of monitor, start, stop, promote or demote.`,
    );
  const lanes = lanesOf(configuration, status.nodes.length).map(({ lane }) => lane);
  const lane = [resource, primitiveIdOf(resource)].find((name) => lanes.includes(name));
  if (lane === undefined) throw noSuch("primitive", resource, lanes);
  return lane;
}

/** The operation has just ended so, and nothing has been done about it yet. */
export function injectResult(scene: Scene, result: Result): Scene {
  const lane = laneOf(scene, result);
  return withNode(scene, result.node, (node) => {
    const before = node.instances.find(({ resource }) => resource === lane);
    const known = before ?? blankRecord(scene.configuration, lane);
    const role = ROLE_AFTER.get(actionOf(result))?.[result.rc];
    const record = role ? { ...known, role, failed: undefined, pending: [] } : afterFailure(scene, known, result);
    return { ...node, instances: [...node.instances.filter((other) => other !== before), record] };
  });
}

export interface Execution {
  readonly steps: readonly Step[];
  /** The last of the steps failed so. */
  readonly failure: Result | undefined;
  readonly scene: Scene;
}

/** Carries out one plan on paper, up to the first step that is to fail. */
export function execute(scene: Scene, plan: Schedule, failures: readonly Result[]): Execution {
  const { configuration } = configurationAt(scene.configuration, scene.now);
  const doomed = failures.map((result) => ({ result, lane: laneOf(scene, result) }));
  const failureOf = ({ action, resource, node, intervalMs = 0 }: Step): Result | undefined =>
    doomed.find(
      ({ result, lane }) =>
        lane === resource && result.node === node && actionOf(result) === action && result.intervalMs === intervalMs,
    )?.result;
  const all = stepsOf(plan, configuration);
  const end = all.findIndex(failureOf);
  const steps = end < 0 ? all : all.slice(0, end + 1);
  const failure = steps.slice(-1).map(failureOf)[0];

  const keyOf = ({ action, resource, node }: Step): string => [action, resource, node].join(" ");
  const undone = new Set(end < 0 ? [] : all.slice(end).map(keyOf));
  const done = inRunningOrder(plan.actions)
    .filter((action) => !undone.has(keyOf(action)))
    .map((action) => ({ ...action, after: [] }));
  const after = { ...scene, status: carryOut(configuration, scene.status, done, scene.now) };
  return { steps, failure, scene: failure ? injectResult(after, failure) : after };
}
