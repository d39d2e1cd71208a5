// Compares where each instance is with where it goes, and lets the consequences run down the dependencies.
import { INFINITY } from "../cib/values.ts";
import type { Dependence, Origin, StopCause } from "./reasons.ts";
import { type Cluster, type Instance, isFixed } from "./state.ts";

export function decideTransitions({ instances }: Cluster): void {
  for (const instance of instances) {
    if (!instance.hold) instance.stopCause = ownStopCause(instance);
    if (!instance.node) instance.downCause = instance.hold ?? instance.veto ?? { kind: "nowhere" };
    else if (!isFixed(instance)) instance.starts = instance.copies.length === 0 || instance.stopCause !== undefined;
  }
  propagate(instances);
  for (const instance of instances) instance.role = instance.downCause ? "Stopped" : "Started";
}

/** The causes that hold whatever other resources do come first, as they need not wait for news of those. */
function ownStopCause({ id, copies, veto, choice, ownTotals }: Instance): StopCause | undefined {
  const [copy] = copies;
  if (!copy) return undefined;
  if (veto) return veto;
  if (copies.length > 1) return { kind: "running-twice", nodes: copies.map(({ node }) => node.name) };
  if (copy.failed) return { kind: "failed", resource: id, node: copy.node.name, failure: copy.failed };
  if (copy.outdated) return { kind: copy.outdated };
  if (copy.stopping) return { kind: "stopping" };
  if (choice === copy.node) return undefined;
  return { kind: (ownTotals[copy.node.index] ?? 0) < 0 ? "banned" : "displaced" };
}

/** An instance only ever gets worse off, from staying to starting to down, so each is visited a few times at most. */
function propagate(instances: readonly Instance[]): void {
  const workList = [...instances];
  const affect = (instance: Instance, effect: (instance: Instance) => void): void => {
    const { starts, downCause, barredBy } = instance;
    effect(instance);
    if (instance.starts && instance.barredBy) takeDown(instance, instance.barredBy);
    const changed = instance.starts !== starts || instance.downCause !== downCause || instance.barredBy !== barredBy;
    if (changed) workList.push(instance);
  };
  for (const first of workList) {
    for (const { then, lasting, origin } of first.neededBy) {
      affect(then, (instance) => {
        relyOn(instance, first, lasting, origin);
        if (lasting && first.starts) restart(instance, { kind: "restarts-with", other: first.id, origin });
      });
    }
    for (const { dependent, score, origin } of first.dependents) {
      if (score < INFINITY) continue;
      affect(dependent, (instance) => {
        relyOn(instance, first, true, origin);
        // Only in a loop of colocations can a dependent have been placed apart from its primary.
        if (first.node && instance.node !== first.node) takeDown(instance, { kind: "needs", other: first.id, origin });
      });
    }
  }
}

function relyOn(instance: Instance, first: Instance, lasting: boolean, origin: Origin): void {
  if (!first.downCause && !isStuck(first)) return;
  const cause: Dependence = { kind: "needs", other: first.id, origin };
  if (first.downCause && lasting && !first.unseen) takeDown(instance, cause);
  else instance.barredBy ??= cause;
}

/** It is unwell, and cannot be put right. What runs on top of it is left alone, but nothing new starts there. */
function isStuck(instance: Instance): boolean {
  if (!isFixed(instance)) return false;
  return (
    instance.barredBy !== undefined || instance.copies.some(({ failed, stopping }) => failed !== undefined || stopping)
  );
}

function takeDown(instance: Instance, cause: Dependence): void {
  mustStop(instance, cause);
  if (isFixed(instance)) instance.barredBy ??= cause;
  else instance.downCause ??= cause;
  instance.starts = false;
}

function restart(instance: Instance, cause: Dependence): void {
  if (isFixed(instance)) return;
  mustStop(instance, cause);
  if (!instance.downCause) instance.starts = true;
}

function mustStop(instance: Instance, cause: Dependence): void {
  if (instance.copies.length > 0 && !instance.hold) instance.stopCause ??= cause;
}
