// From one node's histories and fail counts to its records: one for each lane.
import type { Agent, Configuration } from "../../cib/configuration.ts";
import { memoise } from "../../cib/memoise.ts";
import { agentName, primitiveIdOf, primitivesOf } from "../../cib/resources.ts";
import { onFailOf, resourceSettings } from "../../cib/settings.ts";
import { type Failure, type InstanceStatus, isActive } from "../../cib/status.ts";
import { parseScore, SECOND_MS } from "../../cib/values.ts";
import { isBareProbe, isSameOperation, latestOf, replay, STOPPED, wholeNumber } from "./status-history.ts";
import type { Tag } from "./status-scanner.ts";

/** One `lrm_resource`, with its `lrm_rsc_op` elements. */
export interface History {
  readonly id: string;
  readonly tag: Tag;
  readonly operations: Tag[];
}

interface Known {
  readonly agent: Agent;
  readonly anonymous: boolean;
  readonly managed: boolean;
  readonly allowMigrate: boolean;
  readonly failureTimeoutMs: number;
  blocks(failure: Failure): boolean;
  /** Most records of a large cluster say no more than this, so all nodes share the one. */
  readonly stopped: InstanceStatus;
}

const FAIL_COUNT = /^fail-count-([^#]+)(?:#(.+)_(\d+))?$/;

const knownIn = memoise((configuration: Configuration): ReadonlyMap<string, Known> => {
  const known = new Map<string, Known>();
  for (const { primitive, parents } of primitivesOf(configuration)) {
    const { managed, allowMigrate, failureTimeoutMs } = resourceSettings(configuration, primitive, parents);
    const clone = parents.find(({ kind }) => kind === "clone");
    const { agent } = primitive;
    known.set(primitive.id, {
      agent,
      anonymous: clone !== undefined && !resourceSettings(configuration, clone, []).globallyUnique,
      managed,
      allowMigrate,
      failureTimeoutMs,
      blocks: ({ action, intervalMs }) => onFailOf(configuration, primitive, action, intervalMs) === "block",
      stopped: { resource: primitive.id, agent: agentName(agent), ...STOPPED },
    });
  }
  return known;
});

function find(configuration: Configuration, id: string): Known | undefined {
  const known = knownIn(configuration);
  return known.get(id) ?? known.get(primitiveIdOf(id));
}

/** The number of an anonymous instance means nothing. */
export function laneOf(configuration: Configuration, id: string): string {
  return id.includes(":") && find(configuration, id)?.anonymous ? primitiveIdOf(id) : id;
}

export function isManaged(configuration: Configuration, lane: string): boolean {
  return find(configuration, lane)?.managed ?? true;
}

/** The time of the latest operation, for each lane that may migrate. */
export function lastActsOf(configuration: Configuration, histories: readonly History[]): Map<string, number> {
  const mayMigrate = migrantsIn(configuration);
  const relevant = mayMigrate.size > 0 ? histories.filter(({ id }) => mayMigrate.has(primitiveIdOf(id))) : [];
  return new Map(relevant.map(({ id, operations }) => [laneOf(configuration, id), latestOf(operations)]));
}

const migrantsIn = memoise(
  (configuration: Configuration): ReadonlySet<string> =>
    new Set([...knownIn(configuration)].filter(([, { allowMigrate }]) => allowMigrate).map(([id]) => id)),
);

export function isFailureAttribute(name: string): boolean {
  return name.startsWith("fail-count-") || name.startsWith("last-failure-");
}

export function recordsOf(
  configuration: Configuration,
  histories: readonly History[],
  attributes: ReadonlyMap<string, string>,
  now: number,
): InstanceStatus[] {
  const counted = failCountsOf(configuration, attributes);
  const records = new Map<string, InstanceStatus>();
  const byId = knownIn(configuration);
  for (const history of histories) {
    if (history.operations.length === 0) continue;
    const plain = byId.get(history.id);
    const lane = plain ? plain.stopped.resource : laneOf(configuration, history.id);
    const record =
      plain && !counted.has(lane) && isBareProbe(history.operations) && isOfAgent(history.tag, plain.agent)
        ? plain.stopped
        : recordOf(find(configuration, lane), lane, history, counted.get(lane) ?? [], now);
    const rival = records.get(lane);
    if (!rival || !isActive(rival)) records.set(lane, rival && !isActive(record) && !isBusy(record) ? rival : record);
    // A second copy of an anonymous instance on one node belongs to no lane, like a resource that was deleted.
    else if (isActive(record) && history.id !== lane) records.set(history.id, { ...record, resource: history.id });
  }
  for (const [lane, failures] of counted) {
    const known = find(configuration, lane);
    if (!known || records.has(lane)) continue;
    records.set(lane, { ...known.stopped, resource: lane, role: "Unknown", failures });
  }
  return [...records.values()];
}

function agentOf(tag: Tag): Agent {
  const agentClass = tag.get("class") ?? "";
  return {
    class: agentClass,
    provider: agentClass === "ocf" ? tag.get("provider") : undefined,
    type: tag.get("type") ?? "",
  };
}

function isOfAgent(tag: Tag, agent: Agent): boolean {
  return tag.get("type") === agent.type && tag.get("provider") === agent.provider && tag.get("class") === agent.class;
}

function isBusy({ pending, failures }: InstanceStatus): boolean {
  return pending.length > 0 || failures.length > 0;
}

function recordOf(
  known: Known | undefined,
  lane: string,
  { tag, operations }: History,
  counted: readonly Failure[],
  now: number,
): InstanceStatus {
  const outcome = replay(operations, (failure) => hasExpired(known, failure, counted, now));
  const withCount = (failure: Failure): Failure => {
    const tally = counted.find((other) => isSameOperation(other, failure));
    return tally ? { ...failure, count: tally.count, at: Math.max(failure.at, tally.at) } : failure;
  };
  const forgotten = counted.filter((tally) => !outcome.failures.some((other) => isSameOperation(other, tally)));
  const { role, pending, failed, migration } = outcome;
  // A block ends with the operator's own stop or start.
  const lifted = (failure: Failure): Failure =>
    !failed && known?.blocks(failure) ? { ...failure, countOnly: true } : failure;
  return {
    resource: lane,
    agent: agentName(agentOf(tag)),
    role,
    pending,
    failures: [
      ...forgotten.map((tally): Failure => ({ ...tally, countOnly: true })),
      ...outcome.failures.map(withCount).map(lifted),
    ],
    ...(failed && { failed: withCount(failed) }),
    ...(migration && { migration }),
  };
}

/** Failures expire together, once the latest is old enough. An expired one is as if it had never been. */
function hasExpired(known: Known | undefined, failure: Failure, counted: readonly Failure[], now: number): boolean {
  if (!known?.failureTimeoutMs || failure.at === 0 || known.blocks(failure)) return false;
  const { failureTimeoutMs } = known;
  return [failure, ...counted].every(({ at }) => at + failureTimeoutMs <= now);
}

/** Reads `fail-count-ID#ACTION_INTERVAL`, and the older `fail-count-ID`, which names no operation. */
function failCountsOf(configuration: Configuration, attributes: ReadonlyMap<string, string>): Map<string, Failure[]> {
  const counted = new Map<string, Failure[]>();
  for (const [name, value] of attributes) {
    const [, id, action = "operation", interval] = FAIL_COUNT.exec(name) ?? [];
    const count = parseScore(value) ?? 0;
    if (id === undefined || count <= 0) continue;
    const at = wholeNumber(attributes.get(name.replace("fail-count-", "last-failure-"))) * SECOND_MS;
    const failure: Failure = { action, intervalMs: wholeNumber(interval), count, at, ending: "exited", rc: 1 };
    const lane = laneOf(configuration, id);
    counted.set(lane, [...(counted.get(lane) ?? []), failure]);
  }
  return counted;
}
