// The short form: one clause for why an instance is down, is not promoted, or has the node and the role that it has.
import { formatScore, INFINITY } from "../cib/values.ts";
import { blamedBy, leaderOf } from "./explain-chain.ts";
import { contributionsOf, instancesOf, needOf, objectionsTo, promotionTroubleOf, worstOf } from "./explain-trouble.ts";
import type { Reason, ScoreSource } from "./reasons.ts";
import type { Schedule } from "./schedule.ts";
import type { Contribution } from "./scores.ts";
import type { Instance, Node } from "./state.ts";
import { describeRule } from "./wording-rules.ts";
import { describe, listOf, NODE_STATES } from "./wording.ts";

const MAX_CLAUSES = 3;
const MAX_WISHERS = 8;

/** As `describe`, but without the numbers of anonymous instances, which mean nothing to an operator. */
export function inWords(schedule: Schedule, reason: Reason): string {
  const other = "other" in reason ? schedule.instances.get(reason.other) : undefined;
  return describe("other" in reason && other ? { ...reason, other: other.lane } : reason);
}

/** A term of a score, with what made its rule hold. */
export function termInWords(schedule: Schedule, term: Contribution): string {
  return inWords(schedule, term.source) + ruleBehind(term.source) + wishBehind(schedule, term);
}

/** What makes a dependent, or one of its own dependents, like or dislike the node. */
function wishBehind(schedule: Schedule, { source, node, score }: Contribution): string {
  if (source.kind !== "dependent") return "";
  const wishers = new Set(instancesOf(schedule, source.other)?.slice(0, 1));
  for (const wisher of wishers) {
    const own = contributionsOf(wisher).filter((term) => term.node === node && !("other" in term.source));
    const [main] = own.filter((term) => term.score * score > 0).sort((a, b) => Math.abs(b.score) - Math.abs(a.score));
    if (main)
      return `: ${describe(main.source)}${ruleBehind(main.source)}${wisher.id === source.other ? "" : ` for ${wisher.lane}`}`;
    for (const { dependent } of wisher.dependents) if (wishers.size < MAX_WISHERS) wishers.add(dependent);
  }
  return "";
}

function ruleBehind(source: ScoreSource): string {
  if (source.kind !== "location" || !source.rule) return "";
  const tests = describeRule(source.rule, source.context ?? {});
  return tests === "" ? "" : ` (${tests})`;
}

export function clauseFor(schedule: Schedule, instance: Instance, reason: Reason): string {
  if (reason.kind === "needs" || reason.kind === "stops-after") {
    const predicament = predicamentIn(schedule, reason);
    return inWords(schedule, reason) + (predicament === undefined ? "" : `, ${predicament}`);
  }
  if (reason.kind === "action" && reason.resource === instance.lane && reason.action === "start") {
    return `starting on ${reason.node}`;
  }
  if (reason.kind === "promotion-banned") {
    const worst = worstOf(instance.candidacy?.contributions ?? []);
    return worst ? promotionBanClause(schedule, worst) : describe(reason);
  }
  const why = reason.kind === "nowhere" ? banClauses(schedule, instance) : "";
  return inWords(schedule, reason) + (why === "" ? "" : `: ${why}`);
}

function predicamentIn(schedule: Schedule, reason: Extract<Reason, { other: string }>): string | undefined {
  const link = blamedBy(schedule, reason);
  if (!link) return undefined;
  const { hold, pinnedBy, veto, downCause } = link.instance;
  const all = instancesOf(schedule, reason.other) ?? [];
  if (link.about === "promotion") {
    const peers =
      all.length > 1 ? all : (link.instance.replica?.clone.replicas.flatMap(({ members }) => members) ?? all);
    return peers.some(({ role }) => role === "Promoted") ? "which is promoted elsewhere" : "but nothing is promoted";
  }
  if (hold?.kind === "blocked" || hold?.kind === "blocked-for-running-twice") return "which is blocked";
  if (hold) return downCause ? "which is not running and not managed" : "which is not managed";
  if (pinnedBy) return "which cannot stop";
  if (veto?.kind === "target-role") return "which has target-role Stopped";
  if (reason.kind === "needs" && (reason.minimum ?? 1) > 1) return "but fewer can run";
  if (reason.kind === "needs" && reason.node !== undefined) return "which cannot run there";
  return downCause ? "which cannot run anywhere" : "which runs elsewhere";
}

/** One clause for each objection, with the nodes that share it. That a node has its replica goes without saying. */
export function banClauses(schedule: Schedule, instance: Instance): string {
  if (instance.scores.nodes.length === 0) return "the cluster has no nodes";
  const all = [...objectionsTo(instance).values()];
  const telling = all.filter(({ source }) => source.kind !== "clone-node-max");
  const alike = new Map<string, Contribution[]>();
  for (const objection of telling.length > 0 ? telling : all) {
    const gist = banClause(schedule, objection, []);
    if (!alike.get(gist)?.push(objection)) alike.set(gist, [objection]);
  }
  const clauses = [...alike.values()].slice(0, MAX_CLAUSES).flatMap((group) =>
    group.slice(0, 1).map((first) =>
      banClause(
        schedule,
        first,
        group.map(({ node }) => node.name),
      ),
    ),
  );
  return [...clauses, ...(alike.size > MAX_CLAUSES ? [`and ${alike.size - MAX_CLAUSES} more`] : [])].join("; ");
}

/** Why it may not run on that node. */
export function banClauseOn(schedule: Schedule, instance: Instance, node: Node): string {
  const objection = objectionsTo(instance).get(node);
  return objection ? banClause(schedule, objection, [node.name]) : `${node.name} is ruled out`;
}

/** `nodes` share the objection. */
function banClause(schedule: Schedule, objection: Contribution, nodes: readonly string[]): string {
  const { source, score } = objection;
  const where = listOf(nodes);
  switch (source.kind) {
    case "location":
      return `${describe(source)} ${score <= -INFINITY ? "bans" : `scores ${score} on`} ${where}${ruleBehind(source)}`;
    case "with": {
      const need = needOf(source.other, source.origin, source.role);
      const hosts = (instancesOf(schedule, source.other) ?? []).flatMap(({ node, promoted }) =>
        node && (!source.role || promoted === (source.role === "Promoted")) ? node.name : [],
      );
      return `${inWords(schedule, need)}, which has ${listOf([...new Set(hosts)]) || "no node"}`;
    }
    case "apart":
      return `must not run with ${schedule.instances.get(source.other)?.lane ?? source.other}, which has ${where}`;
    case "offline":
    case "lost":
    case "pending":
    case "leaving":
    case "standby":
    case "cordoned":
    case "node-maintenance":
      return `${where} ${nodes.length > 1 ? "are" : "is"} ${NODE_STATES[source.kind]}`;
    case "dependent":
      return `${inWords(schedule, source)} rule out ${where}${wishBehind(schedule, objection)}`;
    case "no-capacity":
      return `${describe(source)} on ${where}`;
    case "clone-node-max":
      return `clone-node-max is ${source.limit}, and that is reached on ${where}`;
    case "not-opted-in":
      return `${describe(source)} on ${where}`;
    case "hard-error":
    case "failed-too-often": {
      // The agents of pods and volumes name their node, which would make a clause of its own for each.
      const isShared = nodes.length !== 1 && schedule.tenancy !== undefined;
      const said = source.failure.exitReason;
      const exitReason = isShared ? said?.replaceAll(` on ${source.node}`, " there") : said;
      return describe({ ...source, node: where, failure: { ...source.failure, exitReason } });
    }
    case "stopped-after-failure":
    case "health":
    case "label-missing":
    case "no-volume":
    case "pod-affinity":
    case "requests":
      return describe({ ...source, node: where });
    case "part-banned":
      return `${source.part}: ${banClause(schedule, { ...objection, source: source.cause }, nodes)}`;
    default:
      return describe(source);
  }
}

function promotionBanClause(schedule: Schedule, objection: Contribution): string {
  const { source, node, score } = objection;
  if (source.kind === "promotion-score") return `${source.attribute} is ${formatScore(score)} on ${node.name}`;
  return banClause(schedule, objection, [source.kind === "location" ? `the promoted role on ${node.name}` : node.name]);
}

/** Why none of these replicas is promoted. */
export function whyNonePromoted(schedule: Schedule, instances: readonly Instance[]): string {
  const running = instances.filter(({ downCause }) => !downCause);
  const barred = running.flatMap((instance) => {
    const reason = promotionTroubleOf(schedule, instance);
    return reason ? [{ instance, reason }] : [];
  });
  const unscored = barred.flatMap(({ reason }) => (reason.kind === "no-promotion-score" ? [reason] : []));
  const others = barred.filter(({ reason }) => reason.kind !== "no-promotion-score");
  const clauses = new Set([
    ...others.map(({ instance, reason }) => clauseFor(schedule, instance, reason)),
    ...unscored
      .slice(0, 1)
      .map((first) => describe({ ...first, node: listOf([...new Set(unscored.map(({ node }) => node))]) })),
  ]);
  const more = clauses.size > MAX_CLAUSES ? [`and ${clauses.size - MAX_CLAUSES} more`] : [];
  return [...[...clauses].slice(0, MAX_CLAUSES), ...more].join("; ") || "no instance runs";
}

export function whyThere(schedule: Schedule, instance: Instance): string {
  const { scores, node, tied, home, replica, ownTotals } = instance;
  if (!node) return "it has no node";
  const served = contributionsOf(instance).find(({ source }) => source.kind === "serves");
  if (served) return describe(served.source);
  const leader = leaderOf(instance);
  if (leader) return `it ${inWords(schedule, needOf(leader.primary.id, leader.origin, leader.role))}`;
  if (replica && !replica.clone.settings.globallyUnique) {
    const taken = new Set(replica.clone.replicas.map(({ members }) => members[0]?.node));
    const isEverywhere = scores.nodes.every((each) => taken.has(each) || (ownTotals[each.index] ?? 0) < 0);
    if (isEverywhere) return "every node that may run it gets an instance";
  }
  if (tied.length > 0) return `${tied.length} nodes tie for the best score, and ${tieBreakIn(schedule)}`;
  if (scores.totals.filter((total) => total >= 0).length === 1) return "no other node may run it";
  if (node === home && scores.totals.some((total) => total > scores.of(node))) return "it is there already";
  const terms = contributionsOf(instance).filter((entry) => entry.node === node);
  return `that node has the best score, ${formatScore(scores.of(node))}${mainTermOf(schedule, terms)}`;
}

function tieBreakIn({ cluster }: Schedule): string {
  const { placementStrategy } = cluster.settings;
  if (placementStrategy === "balanced") return "none had more capacity free";
  return placementStrategy === "minimal" ? "that one comes first by name" : "none had fewer resources";
}

function mainTermOf(schedule: Schedule, terms: readonly Contribution[]): string {
  const positive = terms.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const [main] = positive;
  return main ? `, ${positive.length > 1 ? "above all " : ""}from ${sourceInWords(schedule, main)}` : "";
}

function sourceInWords(schedule: Schedule, term: Contribution): string {
  const { source } = term;
  if (source.kind === "health") return source.attribute;
  return source.kind === "with" ? `${source.origin.kind} ${source.origin.id}` : termInWords(schedule, term);
}

/** Why this replica, and not another. */
export function whyPromoted(schedule: Schedule, instance: Instance): string {
  const { candidacy, replica, hold, sightings } = instance;
  if (hold) return `it is left alone, as ${describe(hold)}`;
  if (!candidacy || !replica) return "it was chosen";
  const losers = replica.clone.replicas
    .flatMap(({ members }) => members[0]?.candidacy ?? [])
    .filter(({ bar }) => bar?.kind === "promoted-max" || bar?.kind === "promoted-node-max");
  const score = `${formatScore(candidacy.score)}${mainTermOf(schedule, candidacy.contributions)}`;
  if (losers.length === 0)
    return `${replica.clone.settings.promotedMax > 1 ? "promoted-max leaves room for it" : "no other qualifies"}, and it scores ${score}`;
  if (losers.every((loser) => loser.score < candidacy.score)) return `it has the best score for promotion, ${score}`;
  const holdsRole = sightings.some(({ record }) => record.role === "Promoted");
  return `it ties for promotion at ${formatScore(candidacy.score)}, and ${holdsRole ? "has the role already" : "comes first"}`;
}
