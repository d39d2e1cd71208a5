// Reads the locks through the nodes, and sets each against what the cluster runs.
import { abridge } from "../../cib/abridge.ts";
import type { Overview } from "../overview.ts";
import { identityOf, type ErrandReport, type Lock, type LockSite, type Reading, type Task } from "./errands.ts";
import type { Target } from "./sites.ts";
import { isAccountedFor, judgeLock, type Verdict } from "./verdicts.ts";

/** How many agents a survey runs at once on one node. */
const SITES_PER_ERRAND = 4;

/** The outside world, as a command or the audit reaches it. */
export interface Surveyor {
  readonly cluster: string;
  /** One that reflects all that was ordered before this call. */
  readonly overview: () => Promise<Overview>;
  /** Undefined if the node does not answer in time. */
  readonly send: (node: string, task: Task) => Promise<ErrandReport | undefined>;
}

export interface Finding extends Verdict {
  readonly site: LockSite;
  readonly lock: Lock;
  /** The node that read it, and all that it read there. */
  readonly seenBy: string;
  readonly beside: readonly Lock[];
}

/** A volume that was not read, or not on every node that may have it. */
export interface Gap {
  readonly id: string;
  readonly node?: string;
  readonly why: string;
  /** The node is known to be down, which is no news. */
  readonly expected?: true;
}

export interface Survey {
  /** The volumes that some node has read. */
  readonly read: ReadonlySet<string>;
  readonly findings: readonly Finding[];
  readonly gaps: readonly Gap[];
}

interface Visit {
  readonly target: Target;
  readonly node: string;
}

type Result = Visit & { readonly reading: Reading };

const APPEARED: Verdict = { standing: "passing", why: "it has only just appeared" };

/**
 * A lock counts as unaccounted for only if the very same is there before and after an overview that does not explain
 * it. A stop releases before it is reported, and a start is shown before it locks, so no move raises an alarm.
 */
export async function surveyLocks(surveyor: Surveyor, targets: readonly Target[], known: Overview): Promise<Survey> {
  const first = await readTargets(surveyor, targets, known);
  const overview = await surveyor.overview();
  const judged = (result: Result): Finding[] => findingsOf(result, overview, surveyor.cluster);
  const suspects = new Set(first.filter((result) => !judged(result).every(isAccountedFor)));
  const suspected = new Set([...suspects].flatMap(judged).filter(isUnaccountedFor).map(keyOfFinding));
  const results = [...first.filter((result) => !suspects.has(result)), ...(await visit(surveyor, [...suspects]))];

  const findings = new Map<string, Finding>();
  for (const finding of results.flatMap(judged)) {
    const key = keyOfFinding(finding);
    if (findings.has(key)) continue;
    findings.set(key, isAccountedFor(finding) || suspected.has(key) ? finding : { ...finding, ...APPEARED });
  }
  const read = new Set(results.filter(({ reading }) => "locks" in reading).map(({ target }) => target.site.id));
  return { read, findings: [...findings.values()], gaps: gapsOf(targets, results, known) };
}

export function isUnaccountedFor(verdict: Verdict): boolean {
  return !isAccountedFor(verdict);
}

/** Nodes that share a path report the same lock. */
export function keyOfFinding({ site, lock }: Pick<Finding, "site" | "lock">): string {
  return `${site.id}\t${identityOf(lock)}`;
}

function findingsOf({ target: { site }, node, reading }: Result, overview: Overview, cluster: string): Finding[] {
  const beside = "locks" in reading ? reading.locks : [];
  return beside.map((lock) => ({
    site,
    lock,
    seenBy: node,
    beside,
    ...judgeLock(lock, beside, site, overview, cluster),
  }));
}

/** A path is read on every node. An image is read on one after another, until one succeeds. */
async function readTargets(surveyor: Surveyor, targets: readonly Target[], overview: Overview): Promise<Result[]> {
  const results: Result[] = [];
  let queues = targets.map((target, index) => ({ target, nodes: readersOf(target, overview, index) }));
  while (queues.length > 0) {
    const visits = queues.flatMap(({ target, nodes }) =>
      nodes.splice(0, target.site.type === "pv" ? Infinity : 1).map((node) => ({ target, node })),
    );
    const round = await visit(surveyor, visits);
    const done = new Set(round.filter(({ reading }) => "locks" in reading).map(({ target }) => target));
    queues = queues.filter(({ target, nodes }) => nodes.length > 0 && !done.has(target));
    const retried = new Set(queues.map(({ target }) => target));
    for (const result of round) if (!retried.has(result.target)) results.push(result);
  }
  return results;
}

/** The owner comes first, as it knows its lock's age. The others take turns at being next. */
function readersOf({ site, nodes }: Target, overview: Overview, turn: number): string[] {
  const up = overview.nodes.filter(
    ({ name, state }) => nodes.includes(name) && state !== "offline" && state !== "lost",
  );
  const rotated = [...up.slice(turn % up.length), ...up.slice(0, turn % up.length)];
  const owners = rotated.filter(({ holds }) => holds.includes(site.resource));
  return [...new Set([...owners, ...rotated])].map(({ name }) => name);
}

/** The nodes work side by side. One that is silent once is asked no more. */
async function visit(surveyor: Surveyor, visits: readonly Visit[]): Promise<Result[]> {
  const readings = new Map<Visit, Reading | undefined>();
  const visitNode = async (node: string): Promise<void> => {
    const queue = visits.filter((each) => each.node === node);
    while (queue.length > 0) {
      const batch = queue.splice(0, SITES_PER_ERRAND);
      const report = await surveyor.send(node, { type: "look", sites: batch.map(({ target }) => target.site) });
      if (!report) return;
      batch.forEach((each, index) => readings.set(each, report.readings[index]));
    }
  };
  await Promise.all([...new Set(visits.map(({ node }) => node))].map(visitNode));
  return visits.map((each) => ({ ...each, reading: readings.get(each) ?? { trouble: "it did not answer in time" } }));
}

function gapsOf(targets: readonly Target[], results: readonly Result[], overview: Overview): Gap[] {
  const visited = new Set(results.map(({ target }) => target));
  const absent = overview.nodes.filter(({ state }) => state === "offline" || state === "lost");
  const unvisited = targets.flatMap((target): Gap[] => {
    const { site, nodes } = target;
    if (nodes.length === 0) return [{ id: site.id, why: "no node matches its affinity", expected: true }];
    if (site.type === "rbd" && visited.has(target)) return [];
    return absent
      .filter(({ name }) => nodes.includes(name))
      .map(({ name, state }) => ({ id: site.id, node: name, why: `it is ${state}`, expected: true }));
  });
  const failed = results.flatMap(({ target, node, reading }) =>
    "trouble" in reading ? { id: target.site.id, node, why: reading.trouble } : [],
  );
  return [...failed, ...unvisited];
}

/** A sentence for each node and cause. */
export function describeGaps(gaps: readonly Gap[]): string[] {
  const idsByCause = new Map<string, string[]>();
  for (const { id, node, why } of gaps) {
    const cause = `${node === undefined ? "" : ` on ${node}`}: ${why}`;
    idsByCause.set(cause, [...(idsByCause.get(cause) ?? []), id]);
  }
  return [...idsByCause].map(([cause, ids]) => `The locks of ${abridge(ids, 3)} were not read${cause}.`);
}
