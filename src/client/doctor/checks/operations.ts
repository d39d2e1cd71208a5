// The operations of resources, held against what their agents advise.
import type { Configuration, Primitive } from "../../../cib/configuration.ts";
import type { ActionMetadata } from "../../../cib/metadata.ts";
import { defaultOperation, findOperation, type OperationSettings, operationsOf } from "../../../cib/operations.ts";
import { agentName, type NestedPrimitive, primitivesOf, writtenResourcesOf } from "../../../cib/resources.ts";
import { resourceSettings } from "../../../cib/settings.ts";
import { formatDuration, parseDurationMs, parseRole } from "../../../cib/values.ts";
import { groupBy } from "../../../scheduler/group-by.ts";
import { quote } from "../../../system/quote.ts";
import { type Facts, type FactsWith, nameSome, type Verdicts } from "../facts.ts";

const USUAL_INTERVAL = "10s";
/** Two monitors of one resource cannot share an interval. */
const PROMOTED_INTERVAL = "9s";

interface Shortfall {
  readonly primitive: Primitive;
  readonly operation: OperationSettings;
  readonly advisedMs: number;
}

export function* shortTimeouts(facts: FactsWith<"checkups">): Verdicts {
  for (const [agent, users] of groupBy(servicesOf(facts), ({ primitive }) => agentName(primitive.agent))) {
    const states = [...facts.checkups.values()].map(({ agents }) => agents[agent]);
    const advice = states.find((state) => typeof state === "object");
    if (!advice) {
      const what = `the timeouts of ${agent}`;
      if (states.includes("not-asked"))
        yield { what, why: "it may call a cloud even for its meta-data, so it is not run" };
      else if (states.includes("silent")) yield { what, why: "it gave no meta-data" };
      else if (states.length > 0) yield { what, why: "no node that answered has it" };
      continue;
    }
    const shortfalls = users.flatMap((user) =>
      operationsInUse(facts.configuration, user)
        .map((operation) => ({ primitive: user.primitive, operation, advisedMs: advisedTimeoutMs(advice, operation) }))
        .filter(({ operation, advisedMs }) => operation.timeoutMs < advisedMs),
    );
    for (const [action, alike] of groupBy(shortfalls, ({ operation }) => operation.action)) {
      const subjects = [...new Set(alike.map(({ primitive }) => primitive.id))];
      const given = spanOf(alike.map(({ operation }) => operation.timeoutMs));
      const advised = spanOf(alike.map(({ advisedMs }) => advisedMs));
      const outcome = action === "stop" ? "a failure, for which its node is fenced" : "a failure";
      yield {
        severity: "warning",
        subjects,
        message: `The ${action} of ${nameSome(subjects)} times out after ${given}, and ${agent} advises ${advised}. One that is merely slow will count as ${outcome}.`,
        commands: [...new Set(alike.map((shortfall) => lengthening(facts, shortfall)))],
      };
    }
  }
}

export function* unmonitored(facts: Facts): Verdicts {
  const { configuration } = facts;
  const bare = servicesOf(facts).filter(({ primitive }) => !operationsOf(configuration, primitive).some(isMonitor));
  if (bare.length === 0) return;
  const subjects = bare.map(({ primitive }) => primitive.id);
  yield {
    severity: "warning",
    subjects,
    message: `Nothing monitors ${nameSome(subjects)}. If such a service dies, the cluster will not notice.`,
    commands: bare.flatMap(({ primitive, parents }) => {
      const { id } = primitive;
      const disabled = operationsOf(configuration, primitive).filter((one) => isMonitor({ ...one, enabled: true }));
      if (disabled.length > 0)
        return disabled.map((one) => `systole configure set ${pathOf(facts, primitive, one)}.enabled true`);
      const monitors = resourceSettings(configuration, primitive, parents).promotable
        ? [`${id}:Unpromoted ${USUAL_INTERVAL}`, `${id}:Promoted ${PROMOTED_INTERVAL}`]
        : [`${id} ${USUAL_INTERVAL}`];
      return monitors.map((monitor) => `systole configure monitor ${monitor}`);
    }),
  };
}

/** The primitives whose operations the operator writes. Those of pods and volumes are the cluster's own. */
function servicesOf({ configuration, scene }: Facts): NestedPrimitive[] {
  const written = new Set(writtenResourcesOf(scene.configuration).map(({ resource }) => resource.id));
  return primitivesOf(configuration).filter(
    ({ primitive: { id, agent } }) => written.has(id) && agent.class !== "stonith",
  );
}

function isMonitor({ action, intervalMs, enabled }: OperationSettings): boolean {
  return action === "monitor" && intervalMs > 0 && enabled;
}

/** With the defaults for an action that has no `op` line. */
function operationsInUse(configuration: Configuration, { primitive, parents }: NestedPrimitive): OperationSettings[] {
  const { promotable, allowMigrate } = resourceSettings(configuration, primitive, parents);
  const clone = parents.at(-1);
  const notifies = clone?.kind === "clone" && resourceSettings(configuration, clone, []).notify;
  const actions = [
    ...["start", "stop"],
    ...(promotable ? ["promote", "demote"] : []),
    ...(allowMigrate ? ["migrate_to", "migrate_from"] : []),
    ...(notifies ? ["notify"] : []),
  ];
  const lines = operationsOf(configuration, primitive);
  return [
    ...actions.map((action) => findOperation(lines, action, 0) ?? defaultOperation(configuration, action, primitive)),
    ...lines.filter(({ action, enabled }) => action === "monitor" && enabled),
  ];
}

/** The advice for that role and depth, or else the least that is advised for the action. 0 if there is none. */
function advisedTimeoutMs(
  advice: readonly ActionMetadata[],
  { action, role, checkLevel = 0 }: OperationSettings,
): number {
  const named = advice.filter(({ name }) => name === action);
  const fitting = named.filter(
    (one) =>
      (parseRole(one.role ?? "") === "Promoted") === (role === "Promoted") && Number(one.depth ?? 0) === checkLevel,
  );
  const timeouts = (fitting.length > 0 ? fitting : named).flatMap(({ timeout = "" }) => parseDurationMs(timeout) ?? []);
  return timeouts.length > 0 ? Math.min(...timeouts) : 0;
}

/** Without an `op` line to change, one default serves every resource of the agent. It outranks the other defaults. */
function lengthening(facts: Facts, { primitive, operation, advisedMs }: Shortfall): string {
  const { configuration } = facts;
  const timeout = formatDuration(advisedMs);
  if (operationsOf(configuration, primitive).includes(operation)) {
    return `systole configure set ${pathOf(facts, primitive, operation)}.timeout ${timeout}`;
  }
  const { class: agentClass, provider = "", type } = primitive.agent;
  const id = `timeout-${agentName(primitive.agent)}-${operation.action}`.replace(/[^\w.-]/g, "-");
  const score = 1 + Math.max(0, ...configuration.operationDefaults.map((set) => set.score ?? 0));
  const rule = `rule resource ${quote(`${agentClass}:${provider}:${type}`)} and op ${operation.action}`;
  return `systole configure op_defaults ${id}: ${score}: ${rule} timeout=${timeout}`;
}

/** As `configure set` names an `op` line, which may stand in the primitive's template. */
function pathOf({ scene }: Facts, { id, template }: Primitive, { action, intervalMs }: OperationSettings): string {
  const isOwn = (): boolean =>
    writtenResourcesOf(scene.configuration).some(
      ({ resource }) =>
        resource.id === id && "operations" in resource && resource.operations.some(({ name }) => name === action),
    );
  const owner = template === undefined || isOwn() ? id : template;
  return action === "monitor" ? `${owner}.monitor.${formatDuration(intervalMs)}` : `${owner}.${action}`;
}

/** Such as `20s`, or `5s to 20s`. */
function spanOf(durationsMs: readonly number[]): string {
  return [...new Set([Math.min(...durationsMs), Math.max(...durationsMs)])].map(formatDuration).join(" to ");
}
