// The safety rules, each as the text that enforces it and what would stand there without it.
// `npm run simulate:rules` takes them out of the simulator's bundle one at a time; the shipped code has no switch.

export interface Cut {
  readonly file: string;
  /** Layout does not matter. */
  readonly text: string;
  readonly instead: string;
}

export interface Rule {
  readonly name: string;
  /** More than one where the rule is enforced in two places, each of which would do. */
  readonly cuts: readonly Cut[];
}

function rule(name: string, ...cuts: [file: string, text: string, instead: string][]): Rule {
  return { name, cuts: cuts.map(([file, text, instead]) => ({ file: `src/${file}.ts`, text, instead })) };
}

const LEDGER = [
  rule("a write is committed by a majority", [
    "cluster/scribe",
    "!isCommitted(this.#latest, this.#board)",
    "!this.#latest.members.some((member) => this.isStoredBy(member))",
  ]),
  rule("a vote is synced before it is cast", [
    "cluster/voter",
    "this.#saving = this.#ballot;",
    "this.#saving = this.#ballot; if (this.#saved) this.#cast(this.#ballot);",
  ]),
  rule("a ledger from a lower term is refused", [
    "cluster/voter",
    "!ledger || ledger.stamp.era < this.#ballot.term",
    "!ledger",
  ]),
  rule("a member backs one candidate in a term", ["cluster/election", "vote.candidate === this.#name &&", ""]),
  rule("a roll call takes a majority", [
    "cluster/election",
    "isMajority(newest, (member) => backs(",
    "newest.members.some((member) => backs(",
  ]),
  rule("the winner adopts the newest ledger", [
    "cluster/election",
    "if (backs(vote) && isNewer(vote.stamp, newest.stamp)) newest = vote.ledger;",
    "",
  ]),
  rule("ledgers are compared by term first", [
    "cluster/election",
    "isNewer(vote.stamp, newest.stamp)",
    "vote.stamp.serial > newest.stamp.serial",
  ]),
  rule("an inherited ledger is committed before it is used", [
    "cluster/scribe",
    "if (!this.isWriting || !isCommitted(",
    "if (!this.isWriting || this.#committed && !isCommitted(",
  ]),
  rule("a controller steps down for a higher term", [
    "node/node",
    "controller.term !== this.#voter.ballot.term ||",
    "",
  ]),
  rule("an edit must be based on the current version", [
    "controller/amendments",
    "wish.base !== draft.edition.version",
    "false",
  ]),
  rule("a repeated request is recognised", ["controller/amendments", "if (receipt) return", "if (false) return"]),
  rule("a refused request stays refused", ["controller/amendments", "draft.refusals?.includes(request.id)", "false"]),
  rule("a request is dropped when its client stops repeating it", [
    "cluster/time",
    "REQUEST_LIFE_MS = 2000",
    "REQUEST_LIFE_MS = Infinity",
  ]),
  rule("each start of the daemon is a new incarnation", [
    "cluster/voter",
    "stored.incarnation + 1",
    "stored.incarnation + Number(stored.incarnation % 1e9 === 0)",
  ]),
  rule("a daemon is silent until its incarnation is synced", [
    "cluster/voter",
    "return this.#saved !== undefined;",
    "return true;",
  ]),
];

const MESSAGES = [
  rule("an older message is ignored", [
    "cluster/board",
    "return isNewer(revision, this.#revisionOf(slot));",
    "const known = this.#revisionOf(slot); return revision.era !== known.era || revision.serial !== known.serial;",
  ]),
  rule("a writer puts back what the store lacks", [
    "cluster/board",
    "for (const slot of this.#own)",
    "for (const slot of [])",
  ]),
  rule("a missed push is made up for", [
    "cluster/board",
    "for (const [slot, revision] of index) this.notice(slot, revision);",
    "",
  ]),
  rule("a member that has not reported in this term may run anything", [
    "controller/presumption",
    "if (!view.reported) return presumed",
    "if (false) return presumed",
  ]),
  rule("an order counts until a report shows it", [
    "controller/presumption",
    "if (orders.length === 0) return reported;",
    "return reported;",
  ]),
  rule("a condemned member may still take its last orders", [
    "controller/roster",
    `(standing.state !== "condemned" || current)`,
    "true",
  ]),
  rule("orders from an earlier term are refused", [
    "cluster/orders",
    "this.#isUp && isSameStream(message, this.#stream)",
    "this.#isUp && isSame(message.admission, this.#stream.admission)",
  ]),
  rule("orders for an earlier admission are refused", [
    "cluster/orders",
    "this.#isUp && isSameStream(message, this.#stream)",
    "this.#isUp && message.term === this.#stream.term",
  ]),
  rule("orders for an earlier incarnation are refused", [
    "cluster/orders",
    "&& member.standing.incarnation === incarnation",
    "",
  ]),
  rule("each order is taken once, in sequence", ["cluster/orders", "order.sequence !== this.#taken + 1 ||", ""]),
  rule("an order waits for the configuration that it was planned on", [
    "cluster/orders",
    "|| order.version > knownVersion",
    "",
  ]),
  rule("a start that predates the node's own stops is dropped", ["node/worker", "basis < this.#leastBasis", "false"]),
  rule("every start has a greater generation", [
    "controller/controller",
    "${term}.${++this.#starts}",
    "0.${++this.#starts}",
  ]),
  rule("a wait accepts only an overview that reflects its request", [
    "client/goals",
    "&& !isNewer(seenFrom, revision)",
    "",
  ]),
  rule("a member that has not reported may also run what was deleted", [
    "controller/presumption",
    `"Unknown", ledger.removed.resources,`,
    `"Unknown", [],`,
  ]),
  rule("a standby waits for a start that is in flight", ["controller/account", "|| isArriving(instance)", ""]),
  rule("settled means that every member has confirmed the latest write", [
    "controller/waits",
    "progress.hasLatestLedger(member)",
    "true",
  ]),
];

const FENCING = [
  rule("what a member left running when it went away still counts", [
    "controller/presumption",
    "view.standing.left",
    "[]",
  ]),
  rule("a lost member is down only after a fence", [
    "controller/membership",
    "return clusterSettings(configuration).fencingEnabled",
    "return false",
  ]),
  rule("a fence that fails confirms nothing", ["controller/fence-pass", "if (result.rc === 0) {", "if (true) {"]),
  rule(
    "a fence counts only for the verdict that it was launched for",
    [
      "controller/fencer",
      "attempt && isSame(attempt.verdict, since) ? attempt.confirmedBy",
      "attempt ? attempt.confirmedBy",
    ],
    ["controller/fencer", "this.#attempts.delete(name);", ""],
  ),
  rule("a member is not let back in while a fence against it is in flight", [
    "controller/membership",
    "if (isUnderFire(member, situation)) return undefined;",
    "",
  ]),
  rule("a member is not admitted while a silent one may switch its power on", [
    "controller/membership",
    "&& members.some(mayAct)",
    "&& false",
  ]),
  rule("admission takes a report made after the member learnt its standing", [
    "controller/membership",
    "!current || !heard",
    "!heard",
  ]),
  rule("a condemned controller makes way", [
    "controller/controller",
    "!isSame(self.since, this.#office.standing)",
    "false",
  ]),
  rule("a condemned member waits out the fence before it stands", [
    "cluster/election",
    "waitMs += clusterSettings(ledger.edition.configuration).fenceTimeoutMs;",
    "",
  ]),
  rule("a shutdown counts only if the node runs nothing", [
    "controller/membership",
    `&& member.instances.every(({ role }) => role === "Stopped")`,
    "",
  ]),
  rule("a clearstate counts only for the admission that the operator saw", [
    "controller/amendments",
    "drafted.timesUp !== wish.timesUp",
    "false",
  ]),
  rule("a node that finds itself counted down stops what it ran", [
    "node/worker",
    "this.#isDown && (this.#isClearing || !wasDown)",
    "false",
  ]),
];

const TOPOLOGY = [
  rule("every device of a level must succeed", [
    "controller/fence-pass",
    "return this.#job ? undefined : { confirmed: method };",
    "return { confirmed: method };",
  ]),
  rule("a daemon that has restarted reports the feeds that are still being switched on", [
    "node/node",
    "of left.fencing ?? []",
    "of []",
  ]),
  rule("a daemon that shuts down is not counted down while a feed is being switched on", [
    "controller/membership",
    "if (report?.fencing.length) return false;",
    "",
  ]),
  rule("a daemon that shuts down does not exit while a feed is being switched on", [
    "node/node",
    "|| this.#fencing.length > 0",
    "",
  ]),
];

const WATCHDOG = [
  rule("a watchdog is fed only with quorum", [
    "node/watchdog",
    "|| !this.#hearing.hasQuorum(terms.quorumTimeoutMs, now)",
    "",
  ]),
  rule("a daemon that has just started has no quorum to feed with", [
    "node/watchdog",
    "!this.#hearing.hasQuorum(terms.quorumTimeoutMs, now)",
    "now >= this.#hearing.quorumLapsesAt(terms.quorumTimeoutMs)",
  ]),
  rule("a condemned member gets no echo", ["cluster/hearing", "members.filter(isShunned)", "[]"]),
  rule("a node that knows its verdict stops feeding", ["node/watchdog", "|| isShunned(self)", ""]),
  rule("quorum counts from when a heartbeat was sent, not from when its echo came", [
    "cluster/hearing",
    "peer.echoedAt = Math.max(peer.echoedAt, echo.serial)",
    "peer.echoedAt = Math.max(peer.echoedAt, peer.movedAt)",
  ]),
  rule("a replaced machine's echo counts for nothing", [
    "cluster/hearing",
    "if (lifeOf(heartbeat.count.era) < lifeOf(peer.heartbeat.count.era)) return;",
    "",
  ]),
  rule("the wait allows for a late feed, and for the one at a daemon's death", [
    "cluster/watchdog-terms",
    "3 * timeoutMs",
    "2 * timeoutMs",
  ]),
  rule("the wait allows for clocks that run apart", ["cluster/watchdog-terms", "DRIFT = 1.1", "DRIFT = 1"]),
  rule("the wait goes by the terms that the node armed with", [
    "controller/roster",
    "isReset: this.#isReset(member, now)",
    `isReset: this.#isReset({ ...member, watchdog: watchdog && {
      timeoutMs: clusterSettings(ledger.edition.configuration).watchdogTimeoutMs,
      quorumTimeoutMs: clusterSettings(ledger.edition.configuration).quorumTimeoutMs } }, now)`,
  ]),
  rule("a new daemon keeps to the terms that the old one armed with", [
    "node/watchdog",
    "this.#terms = inherited;",
    "",
  ]),
  rule("each verdict is waited out from its own start", [
    "controller/roster",
    "known && isSame(known.verdict, since)",
    "known",
  ]),
  rule("a node is admitted only with its watchdog armed", [
    "controller/membership",
    "wantedTerms(configuration, name) && !watchdog && !isExcused",
    "false",
  ]),
  rule("a node that leaves something running does not disarm", ["node/node", "if (this.#worker.isHarmless)", ""]),
  rule("a controller that is denied its echoes stays in office", ["node/node", "this.#excusedAt = now;", ";"]),
];

const MEMBERS = [
  rule("members change one at a time", [
    "controller/seating",
    `members: [...draft.members, ...(joiner ? [newMember(joiner, draft.stamp)] : [])],
     applicants: draft.applicants.filter((applicant) => applicant !== joiner),`,
    "members: [...draft.members, ...draft.applicants.map((each) => newMember(each, draft.stamp))], applicants: [],",
  ]),
  rule("members change only when all that may run something have the latest ledger", [
    "controller/seating",
    "!members.every(isCurrent)",
    "false",
  ]),
  rule("a member is removed only when it is down", [
    "controller/seating",
    `member.departing && member.state === "offline"`,
    "member.departing",
  ]),
  rule("an applicant is seated only once it is heard", ["controller/seating", "attendance.isHeard(name) &&", ""]),
  rule("a member's name is not given to another", [
    "controller/seating",
    "if (memberOf(draft, name)) {",
    "if (false) {",
  ]),
  rule("the roll call counts the members of the newest ledger", [
    "cluster/election",
    "isMajority(newest, (member)",
    "isMajority(this.#voter.ballot.ledger, (member)",
  ]),
  rule("a vote counts only for the machine that holds the seat", ["cluster/tally", "vote?.life === life", "true"]),
  rule("a node is dismissed only by a committed ledger", [
    "cluster/voter",
    "&& isCommitted(this.#ballot.ledger, this.#board)",
    "",
  ]),
  rule("a member leaves only if the others keep quorum", [
    "controller/seating",
    "others.length - silent.length >= majorityOf(others.length)",
    "true",
  ]),
  rule("witnesses never make a majority", ["controller/seating", ">= majorityOf(seats.length)", ">= Infinity"]),
  rule("a witness runs no agent", ["node/worker", "ownSeat(ballot, name)?.witness", "false"]),
  rule("founding again leaps past the terms that the survivor missed", [
    "cluster/seats",
    "ballot.term + REFOUNDING_LEAP",
    "ballot.term",
  ]),
];

const QUORUM = [
  rule("a node fences itself when no-quorum-policy says so", ["node/self-fence", "|| !isWanted ||", "|| true ||"]),
  rule("a node that has never had quorum does not fence itself", ["node/self-fence", "|| !this.#hadQuorum", ""]),
  rule("a controller that cannot write steps down", ["node/node", "this.#controller.isStuck(now)", "false"]),
  rule("only a controller that hears a majority gives orders", [
    "controller/controller",
    "if (hearsMajority) {",
    "if (true) {",
  ]),
  rule("a node without quorum takes no order", [
    "node/worker",
    "this.#hearing.hasQuorum(quorumTimeoutMs, now)",
    `now < lapsesAt || noQuorumPolicy !== "stop"`,
  ]),
  rule("no-quorum-policy applies when quorum lapses", [
    "node/worker",
    `now >= lapsesAt && noQuorumPolicy !== "freeze"`,
    "false",
  ]),
  rule("a node stops dependents first when it acts alone", [
    "executor/evacuation",
    "!needed.has(idOf(instance))",
    "true",
  ]),
  rule("slow reconnectors get their second", [
    "cluster/hearing",
    "Math.max(silentSince + timeoutMs, this.#majoritySince + GRACE_MS)",
    "silentSince + timeoutMs",
  ]),
  rule("heartbeats cease when the main thread hangs", ["cluster/pacer", ">= STUCK_MS", ">= Infinity"]),
  rule("a member that never answers is lost", ["controller/roster", "return now >= dueAt;", "return false;"]),
];

const LANES = [
  rule(
    "a monitor waits for its lane",
    ["executor/executor", "if (lane.isBusy || lane.queue.length > 0) continue;", ""],
    ["executor/lane", `assert(!this.isBusy, "a lane runs one operation at a time");`, ""],
  ),
  rule("a new daemon waits for the agents of the old one", [
    "executor/executor",
    "for (const resource of left.survivors)",
    "for (const resource of [])",
  ]),
  rule("a new daemon probes everything", [
    "executor/executor",
    `this.add(resource, { action: "probe", why: "the daemon started", adopts: true });`,
    "",
  ]),
  rule("a start is noted on disk before it is launched", [
    "executor/lane",
    "if (bringsUp(action)) this.#remember(",
    "if (false) this.#remember(",
  ]),
  rule("a service is stopped with the parameters that it was started with", [
    "executor/lane",
    "if (!instance || !isActive(instance)) return configured;",
    "return configured;",
  ]),
  rule(
    "a consumer's start brings the volumes that it was planned with",
    ["controller/dispatch", "&& !mayGainVolumes", ""],
    ["executor/lane", "if (predatesVolumes(job, current)) return;", ""],
  ),
  rule("a start that was ordered before there were volumes is given none", [
    "executor/lane",
    "if (predatesVolumes(job, current)) return;",
    "",
  ]),
  rule("what waits for a promotion after another's restart keeps its home", [
    "scheduler/schedule",
    " || (previous?.restarts.has(id) && awaitsPromotion())",
    "",
  ]),
  rule("what may have arrived is looked for with the parameters that it came with", [
    "executor/job",
    "isActive(instance) || mayHaveArrived",
    "isActive(instance)",
  ]),
  rule("a migration is noted on disk before it is launched", [
    "executor/lane",
    `if (action === "migrate_to") this.#remember(`,
    "if (false) this.#remember(",
  ]),
  rule("no wait takes the target of an unfinished migration for empty", [
    "controller/waits",
    "of unseenArrivals(situation.status.nodes)",
    "of []",
  ]),
  rule("the target of a migration still awaits it after a reboot", ["executor/executor", "left.warnings ?? []", "[]"]),
  rule("a target reports the warning of a migration only once it is on its disk", [
    "executor/lane",
    "if (isSynced)",
    "",
  ]),
  rule("a queued migration is dropped once its target is condemned", [
    "node/node",
    "this.#executor.withdrawMigrationsTo(name);",
    ";",
  ]),
  rule("no instance of a clone is brought to a node that awaits another", [
    "scheduler/preferences",
    "reserveMigrationTargets,",
    "",
  ]),
  rule("a failed start may have left the service running", [
    "executor/instance",
    `neverRan ? "Stopped" : "Started"`,
    `"Stopped"`,
  ]),
  rule("a failed stop may have left the service running", [
    "executor/instance",
    `isActive(instance) ? instance.role : "Started", INFINITY`,
    `"Stopped", INFINITY`,
  ]),
  rule("a start waits until the resource is known everywhere", [
    "scheduler/actions",
    "graph.order(usable, start.open);",
    "",
  ]),
  rule("a start waits until the resource has stopped everywhere", [
    "scheduler/actions",
    "graph.order(stop.end, start.open);",
    "",
  ]),
];

const PROMOTION = [
  rule(
    "a promotion waits for the demotions and stops that make room for it",
    [
      "scheduler/phases",
      `if (wasPromoted && (verb === "demote" || verb === "stop")) graph.order(step, promote.open);`,
      ";",
    ],
    ["scheduler/phases", `graph.order(step, phase.open, "optional");`, ";"],
  ),
  rule(
    "a promotion that is in flight counts",
    ["scheduler/roles", `|| record.pending.includes("promote")`, ""],
    ["scheduler/actions", "graph.order(idle, start.end);", ""],
  ),
  rule("a promotion that has failed may have promoted", [
    "executor/instance",
    `withFailure(instance, run, "Promoted");`,
    `withFailure(instance, run, "Started");`,
  ]),
  rule("a promotion takes a place that promoted-max leaves", [
    "scheduler/promotion",
    "winners.length >= settings.promotedMax",
    "false",
  ]),
  rule("a probe that finds an instance promoted is believed", [
    "executor/instance",
    `[8, "Promoted"]`,
    `[8, "Started"]`,
  ]),
  rule("a node demotes before it stops when it acts alone", [
    "executor/evacuation",
    `role === "Promoted" && failed?.action !== "demote"`,
    "false",
  ]),
];

const MIGRATION = [
  rule("the target of a migration is warned first", [
    "controller/dispatch",
    "&& !warnTarget(resource, migration, situation)",
    "&& false",
  ]),
  rule("a migration waits for the stop of an instance on its target", [
    "controller/dispatch",
    "return !isToStop(resource, migration.target, situation);",
    "return true;",
  ]),
  rule("a target that stops everything by itself still awaits a migration", ["executor/instance", "&& !unbidden", ""]),
];

const CLAIMS = [
  rule("a deleted claim is removed only when nothing uses its volume", [
    "controller/inventory/disposal",
    "|| whatKeepsClaim(claim, configuration, activity).length > 0",
    "",
  ]),
  rule("a deleted pod is removed only when it runs nowhere, and its claim is free", [
    "controller/inventory/disposal",
    "&& whatKeepsPod(pod, configuration, activity).length === 0",
    "",
  ]),
  rule("the wait for a consumer covers the release of its claim's volume", [
    "controller/inventory/waits",
    "of activity.leftoversOf(volume)",
    "of []",
  ]),
  rule("a deleted consumer is remembered until the release of its claim's volume", [
    "controller/editions",
    "|| releasingOf(situation).size > 0",
    "",
  ]),
  rule("a start that a new daemon has yet to probe does not count as done", [
    "controller/inventory/activity",
    "&& sighting.record.pending.length === 0",
    "",
  ]),
  rule("a volume's lock and mount start only within its node affinity", [
    "scheduler/volumes/steering",
    "confineParts(context, volume, rig);",
    ";",
  ]),
  rule("a node that acts alone stops a copy before the volumes that it was started with", [
    "executor/evacuation",
    ", ...holders.flatMap(holdingsOf)]",
    "]",
  ]),
  rule("a node that acts alone keeps the volumes of an unmanaged consumer", [
    "executor/evacuation",
    ", ...leftAlone.map(({ first }) => first)]",
    "]",
  ]),
];

const DRAINS = [
  rule("a cordoned node gets nothing new", ["scheduler/cordons", "instance.scores.ban(node, cordon);", ";"]),
  rule("a failed probe brings nothing to a cordoned node", [
    "scheduler/cordons",
    "if (copy?.failed && isProbe(copy.failed)) return false;",
    "",
  ]),
  rule("a drain is not done while a migration may have come to its node", [
    "controller/drain/departures",
    ", ...awaited",
    "",
  ]),
  rule("a drain lets go only as many as a budget allows", ["controller/drain/budgets", "cost === 0 ||", "true ||"]),
  rule("a budget counts the evictions of a concurrent drain in the same write", [
    "controller/drain/drainer",
    "scene = turn.scene;",
    "",
  ]),
  rule("a budget counts only what is healthy", ["controller/drain/budgets", "&& isHealthy(each)", ""]),
  rule("a budget counts what an eviction would restart", [
    "controller/drain/gate",
    ", ...disruptedBy(scene.plan, after.plan)",
    "",
  ]),
  rule("force overrides a budget only after the timeout", [
    "controller/drain/escort",
    "&& now >= this.#stopwatch.timeoutAt",
    "",
  ]),
  rule("a drain moves resources with volumes one at a time", ["controller/drain/gate", "free <= 0", "false"]),
  rule("a drain is done only when nothing is on its way", [
    "controller/drain/escort",
    "if (passages.some(isOnItsWay)) return undefined;",
    'if (passages.every(({ step }) => step !== "queued")) return { type: "done", reasons: [] };',
  ]),
  rule("a drain waits for the replica that a promoted instance hands over to", [
    "controller/drain/departures",
    '|| pending.includes("promote")',
    "",
  ]),
  rule("a drain whose release is stuck ends at its timeout", [
    "controller/drain/escort",
    "now < this.#stopwatch.endAt &&",
    "",
  ]),
];

export const RULES: readonly Rule[] = [
  ...LEDGER,
  ...MESSAGES,
  ...FENCING,
  ...TOPOLOGY,
  ...WATCHDOG,
  ...MEMBERS,
  ...QUORUM,
  ...LANES,
  ...PROMOTION,
  ...MIGRATION,
  ...CLAIMS,
  ...DRAINS,
];
