// Plans are made afresh, and know of no cause. What is new in a plan is put down to what is new in the cluster.
import { memoise } from "../cib/memoise.ts";
import type { InstanceStatus } from "../cib/status.ts";
import { changeOfFailure, changeOfMember, changeOfRequest, changeOfVersion } from "../cluster/changes.ts";
import type { Action } from "../scheduler/plan.ts";
import { isAbsent, isOnItsWayOut, type MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

const UNNAMED = "plan-";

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
  /** Its work is plainly unfinished. To a new controller only such a cause is new. */
  readonly isOpen?: boolean;
  /** It is the loss of a member that this controller never had a report from, such as the last controller. */
  readonly isUnheard?: boolean;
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
    const news = causes.filter(({ key, isOpen }) => (this.#known ? !this.#known.has(key) : isOpen));
    this.#known = new Set(causes.map(({ key }) => key));
    if (news.some(({ isUnheard }) => isUnheard)) this.#forgetUnnamed();
    this.#latest = news[0]?.change ?? this.#latest;
    const planned = plan === this.#plan ? [] : this.#attribute(plan.actions, news);
    this.#plan = plan;
    if (plan.actions.length === 0 && !members.some(({ state }) => state === "pending")) this.#latest = undefined;
    return planned;
  }

  /** What was planned while such a member was awaited turns out to be the recovery from its loss. */
  #forgetUnnamed(): void {
    this.#courses = new Map([...this.#courses].filter(([, { change }]) => !change?.startsWith(UNNAMED)));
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
      course.change ??= this.#latest ??= `${UNNAMED}${this.#term}.${++this.#unnamed}`;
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
  const drains = (ledger.drains ?? []).filter(({ outcome }) => !outcome);
  const errands = members.flatMap(({ unconfirmed }) => unconfirmed.filter(isErrand).flatMap((it) => it.change ?? []));
  return [
    ...members.filter(isGoing).map((member) => ({
      ...named(changeOfMember(member, "down")),
      isOpen: !isAbsent(member),
      isUnheard: !member.reported,
    })),
    ...members.flatMap(({ report }) => (report ? failuresIn(report.instances) : [])),
    ...drains.map(({ id, evictions }) => ({
      key: `${id} ${evictions.length}`,
      change: changeOfRequest(id),
      isOpen: true,
    })),
    named(changeOfVersion(ledger.edition.version)),
    ...[...new Set(errands)].map(named),
    ...ledger.receipts.slice(-1).map(({ id }) => named(changeOfRequest(id))),
    ...members.filter(({ standing }) => standing.state === "up").map((member) => named(changeOfMember(member, "up"))),
  ];
}

function isErrand({ action, fails }: MemberView["unconfirmed"][number]): boolean {
  return action === "cleanup" || action === "refresh" || fails === true;
}

function isGoing(member: MemberView): boolean {
  return member.standing.state !== "up" || member.lost !== undefined || isOnItsWayOut(member);
}

const failuresIn = memoise((instances: readonly InstanceStatus[]): Cause[] =>
  instances.flatMap(({ resource, failures, failed }) =>
    failures.map((failure) => {
      const change = changeOfFailure(resource, failure);
      return { key: change, change, failed: resource, isOpen: failed !== undefined };
    }),
  ),
);
