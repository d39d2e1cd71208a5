// What one pod, set or budget must satisfy.
import type { Configuration } from "../configuration.ts";
import { repeated } from "../essential-checks.ts";
import { checkOptions, checkVariables } from "../option-checks.ts";
import { RESOURCE_META } from "../options.ts";
import { didYouMean, error, type Problem, quote } from "../problem.ts";
import { checkResource } from "../resource-checks.ts";
import { closest } from "../suggest.ts";
import { CLAIMS_META } from "./consumers.ts";
import {
  checkLabels,
  checkName,
  checkPath,
  checkQuantity,
  checkSelectors,
  leadsUp,
  longestName,
} from "./field-checks.ts";
import { inventoryOf } from "./lookup.ts";
import { AGENT_ANNOTATION, podPrimitive } from "./lower-pod.ts";
import { subjectOf } from "./names.ts";
import { VOLUMES_PARAMETER } from "./parts.ts";
import { PARAMETER_ANNOTATION } from "./pod-parameters.ts";
import { firstUnmet, formatRequirement } from "./selectors.ts";
import { claimsFor, podFor } from "./sets.ts";
import { checkClaim } from "./storage-checks.ts";
import { isKnownField } from "./variables.ts";
import type { Budget, Pod, PodSpec, StatefulSet } from "./workload-schema.ts";

export function* checkPod(configuration: Configuration, pod: Pod): Iterable<Problem> {
  const id = subjectOf("pods", pod);
  const meta = Object.entries(pod.meta ?? {});
  yield* checkVariables(id, meta);
  yield* checkOptions(id, meta, RESOURCE_META);
  if (meta.some(([name]) => name === CLAIMS_META)) {
    yield error({ id, word: CLAIMS_META }, `${id}: a pod names its claims among its volumes, not in its meta.`);
  }
  if (!pod.owner) yield* checkBlueprint(configuration, id, { ...pod, meta: undefined });
}

export function* checkSet(configuration: Configuration, set: StatefulSet): Iterable<Problem> {
  const id = subjectOf("sets", set);
  // Its last pod has the longest names.
  const ordinal = set.firstOrdinal + Math.max(set.replicas - 1, 0);
  const pod = podFor(set, ordinal);
  if (pod.name.length > longestName("pods", pod)) yield* checkName(id, pod.name, longestName("pods", pod));
  yield* checkLabels(id, set.template.labels);
  yield* checkSelectors(id, [set.selector]);
  const unmet = firstUnmet(set.selector, set.template.labels);
  if (unmet) {
    const cause = `${id} selects ${quote(formatRequirement(unmet))}, which the labels of its template do not match.`;
    yield error({ id, word: "selector" }, cause, "Make them agree.");
  }
  for (const word of repeated(set.claimTemplates.map(({ name }) => name))) {
    yield error({ id, word }, `${id} has two claim templates named ${quote(word)}.`, "Give each a name of its own.");
  }
  for (const claim of claimsFor(set, ordinal)) {
    yield* checkName(id, claim.name);
    yield* checkLabels(id, claim.labels);
    yield* checkClaim(id, claim);
  }
  yield* checkBlueprint(configuration, id, pod);
}

export function* checkBudget(budget: Budget): Iterable<Problem> {
  const id = subjectOf("budgets", budget);
  const shares = [budget.minAvailable, budget.maxUnavailable].filter((share) => share !== undefined);
  yield* checkSelectors(id, [budget.selector]);
  if (shares.length > 1) {
    yield error({ id, word: "maxUnavailable" }, `${id} has both minAvailable and maxUnavailable.`, "Keep one of them.");
  }
  for (const word of shares) {
    if (typeof word === "string" && parseInt(word, 10) > 100) yield error({ id, word }, `${id}: ${word} is over 100%.`);
  }
}

/** All of a pod that a set's template gives too. */
function* checkBlueprint(configuration: Configuration, id: string, pod: Pod): Iterable<Problem> {
  const { spec, annotations } = pod;
  const { cpu, memory } = spec.requests;
  if (cpu !== undefined) yield* checkQuantity(id, "cpu request", cpu, { mayBeZero: true });
  if (memory !== undefined) yield* checkQuantity(id, "memory request", memory, { mayBeZero: true });
  const terms = [...spec.preferredNodes, ...spec.podAffinity, ...spec.podAntiAffinity];
  yield* checkSelectors(id, [...(spec.nodeAffinity ?? []), ...terms.map(({ selector }) => selector)]);
  yield* checkVolumes(id, spec);
  yield* checkContainer(id, pod);
  if (annotations[AGENT_ANNOTATION]?.startsWith("stonith:")) {
    yield error({ id, word: AGENT_ANNOTATION }, `${id}: a pod cannot be a fence device.`, "Name an OCF agent.");
  }
  const word = PARAMETER_ANNOTATION + VOLUMES_PARAMETER;
  if (Object.hasOwn(annotations, word))
    yield error({ id, word }, `${id}: ${word} is the cluster's to set.`, "Remove it.");
  // Its agent, timeouts and parameters answer to the rules of any resource. Its own name is checked elsewhere.
  const resource = { ...podPrimitive(inventoryOf(configuration), pod), id: STAND_IN };
  for (const problem of checkResource(configuration, { resource, parents: [] })) {
    const subject = { ...problem.subject, id };
    yield { ...problem, subject, cause: problem.cause.replace(STAND_IN, () => id) };
  }
}

const STAND_IN = "<pod>";

function* checkVolumes(id: string, { volumes, container, lacks }: PodSpec): Iterable<Problem> {
  const names = volumes.map(({ name }) => name);
  for (const word of repeated(names)) {
    yield error({ id, word }, `${id} has two volumes named ${quote(word)}.`, "Give each a name of its own.");
  }
  for (const volume of volumes) {
    if (volume.type === "emptyDir") yield* checkName(id, volume.name);
    if (volume.type === "hostPath") yield* checkPath(id, volume.path);
  }
  const known = new Set(names);
  for (const { volume: word, subPath = "" } of container.mounts) {
    // What it lacks may be just that volume.
    if (!known.has(word) && lacks.length === 0) {
      const remedy = didYouMean(closest(word, known)) ?? "Add it to its volumes.";
      yield error({ id, word }, `${id} mounts ${quote(word)}, and has no such volume.`, remedy);
    }
    if (subPath.startsWith("/") || leadsUp(subPath)) {
      const cause = `${id}: the subPath ${quote(subPath)} leads out of its volume.`;
      yield error({ id, word: subPath }, cause, 'Give a relative one, without "..".');
    }
  }
  for (const word of repeated(container.mounts.map(({ path }) => path))) {
    yield error({ id, word }, `${id} mounts two volumes at ${quote(word)}.`, "Give each a path of its own.");
  }
}

function* checkContainer(id: string, pod: Pod): Iterable<Problem> {
  const { container, lacks } = pod.spec;
  const { image, env, ports, readiness, liveness } = container;
  if (image === "" && lacks.length === 0 && pod.annotations[AGENT_ANNOTATION] === undefined) {
    yield error({ id }, `${id} has no image.`, `Name one, or an agent in the annotation ${AGENT_ANNOTATION}.`);
  }
  for (const variable of env) {
    if (!/^[^=\p{Cc}]+$/u.test(variable.name)) {
      // What follows an "=" may be a secret.
      const word = variable.name.replace(/=.*/s, "=");
      yield error({ id, word }, `${id}: ${quote(word)} cannot be the name of a variable.`);
    } else if ("field" in variable && lacks.length === 0 && !isKnownField(variable.field)) {
      const cause = `${id}: systole has no field ${quote(variable.field)} to give to ${quote(variable.name)}.`;
      yield error({ id, word: variable.field }, cause, "Give it a value.");
    }
  }
  const probed = [readiness, liveness].flatMap((probe) => (probe && "port" in probe.check ? probe.check.port : []));
  // A hostPort of 0 is none.
  for (const number of [...ports.flatMap(({ port, hostPort }) => (hostPort ? [port, hostPort] : port)), ...probed]) {
    if (number < 1 || number > 65_535) yield error({ id, word: String(number) }, `${id}: there is no port ${number}.`);
  }
}
