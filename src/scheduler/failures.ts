// What failures mean: which still count, and what each does to its resource or its node.
import type { Configuration } from "../cib/configuration.ts";
import { OCF } from "../cib/ocf.ts";
import { type OnFail, onFailOf } from "../cib/settings.ts";
import type { Failure } from "../cib/status.ts";
import type { Resource } from "./blueprint.ts";
import type { Incident, ScoreSource } from "./reasons.ts";
import { type Cluster, type Instance, type Node, type Sighting, isAnonymous, recheckBy } from "./state.ts";

/** Invalid arguments, unimplemented, no permission, not installed: trying again on that node is pointless. */
const NODE_ERRORS = new Set([2, 3, 4, 5]);

export function isProbe(failure: Failure): boolean {
  return failure.action === "monitor" && failure.intervalMs === 0;
}

function configuredResponse(
  configuration: Configuration,
  resource: Resource | undefined,
  failure: Failure,
): OnFail | undefined {
  if (!resource || isProbe(failure)) return undefined;
  return onFailOf(configuration, resource.primitive, failure.action, failure.intervalMs);
}

export function responseTo(configuration: Configuration, resource: Resource | undefined, failure: Failure): OnFail {
  const configured = configuredResponse(configuration, resource, failure);
  if (failure.action !== "stop") return configured ?? "restart";
  // The other responses begin with a stop, which is just what does not work.
  return configured === "ignore" || configured === "block" ? configured : "fence";
}

/** Failures no longer count once they have expired, or once the resource is no longer what failed. */
export function forgiveFailures(cluster: Cluster): void {
  for (const instance of cluster.instances) {
    for (const sighting of instance.sightings) {
      if (sighting.record.failures.length === 0) continue;
      const expiresAt = expiryOf(cluster, instance, sighting);
      recheckBy(cluster, expiresAt);
      sighting.forgiven = sighting.outdated !== undefined || (expiresAt !== undefined && expiresAt <= cluster.now);
    }
  }
}

function expiryOf({ configuration }: Cluster, instance: Instance, { record, failed }: Sighting): number | undefined {
  const timeoutMs = instance.resource?.settings.failureTimeoutMs;
  if (!timeoutMs || failed) return undefined;
  if (record.failures.some((failure) => responseTo(configuration, instance.resource, failure) === "block"))
    return undefined;
  return Math.max(...record.failures.map(({ at, seenAt }) => seenAt ?? at)) + timeoutMs;
}

/** Carries out `on-fail`, as far as it goes beyond a restart. */
export function respondToFailures(cluster: Cluster): void {
  for (const instance of cluster.instances) {
    for (const sighting of instance.sightings) {
      if (sighting.failed) escalate(cluster, instance, sighting, sighting.failed);
      for (const failure of countedFailures(cluster, instance, sighting))
        remember(cluster, instance, sighting, failure);
    }
  }
}

/** A failure that is not recovered from yet may cost the node its power, or else block the resource. */
function escalate(cluster: Cluster, instance: Instance, { node, record }: Sighting, failure: Failure): void {
  if (instance.hold || node.fence) return;
  const incident: Incident = { resource: instance.id, node: node.name, failure };
  const response = responseTo(cluster.configuration, instance.resource, failure);
  if (response === "block") instance.hold = { kind: "blocked", by: "on-fail", ...incident };
  if (response !== "fence") return;

  const stopFailed = failure.action === "stop";
  if (stopFailed && failure.ending === "missing") {
    instance.hold = { kind: "blocked", by: "missing-agent", ...incident };
  } else if (!cluster.settings.fencingEnabled) {
    if (stopFailed) instance.hold = { kind: "blocked", by: "fencing-off", ...incident };
  } else if (!node.status.fenceable) {
    instance.hold = { kind: "blocked", by: "no-fence", ...incident };
  } else if (record.pending.length === 0 && node.status.state === "online") {
    // Otherwise news is on its way that may spare the node, and every action on the instance waits for it.
    node.closure = node.fence = { kind: "fenced-after-failure", ...incident };
  }
}

/** Some responses last until the failure is cleaned up. */
function remember(cluster: Cluster, instance: Instance, { node, active }: Sighting, failure: Failure): void {
  if (failure.countOnly) return;
  const incident: Incident = { resource: instance.id, node: node.name, failure };
  const response = responseTo(cluster.configuration, instance.resource, failure);
  if (keepsItStopped(cluster, response, failure) && (active || !isAnonymous(instance))) {
    instance.veto ??= { kind: "stopped-after-failure", ...incident };
  }
  if (response === "standby") node.closure ??= { kind: "standby-after-failure", ...incident };
  if (response === "block" && active && !node.fence) instance.hold ??= { kind: "blocked", by: "on-fail", ...incident };
  if (failure.rc !== OCF.notConfigured) return;
  const alike = isAnonymous(instance) ? cluster.instancesOf(instance.lane) : [instance];
  for (const each of alike) each.veto ??= { kind: "misconfigured", ...incident };
}

function keepsItStopped({ settings }: Cluster, response: OnFail, { action, countOnly }: Failure): boolean {
  if (countOnly) return false;
  return response === "stop" || (response === "fence" && action !== "stop" && !settings.fencingEnabled);
}

function countedFailures({ configuration }: Cluster, instance: Instance, sighting: Sighting): readonly Failure[] {
  if (sighting.forgiven) return [];
  return sighting.record.failures.filter(
    (failure) => responseTo(configuration, instance.resource, failure) !== "ignore",
  );
}

/** The nodes that its failures rule out. */
export function bansAfterFailures(cluster: Cluster, instance: Instance): { node: Node; source: ScoreSource }[] {
  const bans = [];
  for (const sighting of instance.sightings) {
    if (sighting.record.failures.length === 0) continue;
    for (const rule of [hardError, tooManyFailures, stoppedThere]) {
      const source = rule(cluster, instance, sighting);
      if (source) bans.push({ node: sighting.node, source });
    }
  }
  return bans;
}

function hardError(cluster: Cluster, instance: Instance, sighting: Sighting): ScoreSource | undefined {
  const { node, record } = sighting;
  // An ignored stop failure leaves a record that says "running", which a start there would not put right.
  const unstopped = record.failed?.action === "stop" && !sighting.failed ? record.failed : undefined;
  const failure = unstopped ?? countedFailures(cluster, instance, sighting).find(({ rc }) => NODE_ERRORS.has(rc));
  return failure && { kind: "hard-error", resource: instance.id, node: node.name, failure };
}

function tooManyFailures(cluster: Cluster, instance: Instance, sighting: Sighting): ScoreSource | undefined {
  const threshold = instance.resource?.settings.migrationThreshold;
  if (!threshold) return undefined; // 0 is Pacemaker's spelling of "no limit".
  const failures = countedFailures(cluster, instance, sighting);
  const count = failures.reduce((sum, failure) => sum + failure.count, 0);
  if (count < threshold) return undefined;
  const failure = failures.reduce((latest, other) => (other.at > latest.at ? other : latest));
  return { kind: "failed-too-often", count, threshold, resource: instance.id, node: sighting.node.name, failure };
}

/** Once an anonymous replica has stopped, only its node tells it from the others. So it is the node that stays empty. */
function stoppedThere(cluster: Cluster, instance: Instance, sighting: Sighting): ScoreSource | undefined {
  if (!isAnonymous(instance)) return undefined;
  const failure = countedFailures(cluster, instance, sighting).find((each) =>
    keepsItStopped(cluster, responseTo(cluster.configuration, instance.resource, each), each),
  );
  return failure && { kind: "stopped-after-failure", resource: instance.id, node: sighting.node.name, failure };
}
