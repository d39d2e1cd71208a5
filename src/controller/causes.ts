// Plans are made afresh, and know of no cause. What is new in a plan is put down to what is new in the cluster.
import { memoise } from "../cib/memoise.ts";
import type { InstanceStatus } from "../cib/status.ts";
import { changeOfFailure, changeOfMember, changeOfRequest, changeOfVersion } from "../cluster/changes.ts";
import type { Action } from "../scheduler/plan.ts";
import { isOnItsWayOut, type MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

/** The steps that one change has added to the plan. */
export interface Planned {
  readonly change: string;
  readonly steps: readonly Action[];
}

interface Cause {
  /** A cause is new when its key is. */
  readonly key: string;
  readonly change: string;
  /** The resource whose failure it is. */
  readonly failed?: string;
}

interface Course {
  change: string | undefined;
  readonly steps: Action[];
}

/** Names the change behind each order. The names serve logs and metrics: no decision rests on one. */
export class Causes {
  readonly #term: number;
  #known: ReadonlySet<string> | undefined;
  /** By resource, or for a fence by node. */
  #courses: ReadonlyMap<string, Course> = new Map();
  #plan: Situation["plan"] | undefined;
  /** It stands until the cluster is at rest, as some steps can be planned only when others have ended. */
  #latest: string | undefined;
  #unnamed = 0;

  constructor(term: number) {
    this.#term = term;
  }

  changeOf(resource: string): string | undefined {
    return this.#courses.get(resource)?.change ?? this.#latest;
  }

  follow(situation: Situation): Planned[] {
    const { plan, members } = situation;
    const causes = causesIn(situation);
    const known = this.#known ?? dealtWith(members);
    const news = causes.filter(({ key }) => !known.has(key));
    this.#known = new Set(causes.map(({ key }) => key));
    this.#latest = news[0]?.change ?? this.#latest;
    const planned = plan === this.#plan ? [] : this.#attribute(plan.actions, news);
    this.#plan = plan;
    if (plan.actions.length === 0 && !members.some(({ state }) => state === "pending")) this.#latest = undefined;
    return planned;
  }

  #attribute(actions: readonly Action[], news: readonly Cause[]): Planned[] {
    const courses = coursesOf(actions);
    const failures = new Map(news.map(({ failed, change }) => [failed, change]));
    const planned = new Map<string, Action[]>();
    for (const [subject, course] of courses) {
      const earlier = this.#courses.get(subject);
      const added = course.steps.filter(({ action }) => !earlier?.steps.some((step) => step.action === action));
      course.change = earlier?.change;
      if (added.length === 0) continue;
      course.change = failures.get(subject) ?? news[0]?.change ?? course.change;
      course.change ??= this.#latest ??= `plan-${this.#term}.${++this.#unnamed}`;
      const steps = planned.get(course.change) ?? [];
      steps.push(...added);
      planned.set(course.change, steps);
    }
    this.#courses = courses;
    return [...planned].map(([change, steps]) => ({ change, steps }));
  }
}

function coursesOf(actions: readonly Action[]): Map<string, Course> {
  const courses = new Map<string, Course>();
  for (const step of actions) {
    if (step.action === "point") continue;
    const subject = step.resource ?? `node ${step.node ?? ""}`;
    const course = courses.get(subject);
    if (course) course.steps.push(step);
    else courses.set(subject, { change: undefined, steps: [step] });
  }
  return courses;
}

/** The weightiest first, for when several are new at once. */
function causesIn({ members, ledger }: Situation): Cause[] {
  const named = (change: string): Cause => ({ key: change, change });
  const ofMembers = (way: "up" | "down", isMeant: (member: MemberView) => boolean): Cause[] =>
    members.filter(isMeant).map((member) => named(changeOfMember(member, way)));
  const drains = (ledger.drains ?? []).filter(({ outcome }) => !outcome);
  const errands = members.flatMap(({ unconfirmed }) => unconfirmed.filter(isErrand).flatMap((it) => it.change ?? []));
  return [
    ...ofMembers("down", isGoing),
    ...members.flatMap(({ report }) => (report ? failuresIn(report.instances) : [])),
    ...drains.map(({ id, evictions }) => ({ key: `${id} ${evictions.length}`, change: changeOfRequest(id) })),
    named(changeOfVersion(ledger.edition.version)),
    ...[...new Set(errands)].map(named),
    ...ledger.receipts.slice(-1).map(({ id }) => named(changeOfRequest(id))),
    ...ofMembers("up", ({ standing }) => standing.state === "up"),
  ];
}

function isErrand({ action, fails }: MemberView["unconfirmed"][number]): boolean {
  return action === "cleanup" || action === "refresh" || fails === true;
}

function isGoing(member: MemberView): boolean {
  return member.standing.state !== "up" || member.lost !== undefined || isOnItsWayOut(member);
}

/** To a new controller all is new, but for the members that are down and the failures that have been recovered from. */
function dealtWith(members: readonly MemberView[]): Set<string> {
  const down = members.filter(({ standing }) => standing.state === "down" || standing.state === "away");
  const recovered = members.flatMap(({ report }) => report?.instances.filter(({ failed }) => !failed) ?? []);
  return new Set([...down.map((it) => changeOfMember(it, "down")), ...failuresIn(recovered).map(({ key }) => key)]);
}

const failuresIn = memoise((instances: readonly InstanceStatus[]): Cause[] =>
  instances.flatMap(({ resource, failures }) =>
    failures.map((failure) => {
      const change = changeOfFailure(resource, failure);
      return { key: change, change, failed: resource };
    }),
  ),
);
