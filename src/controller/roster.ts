// The controller's picture of each member, and what of it the scheduler is told.
import type { Configuration } from "../cib/configuration.ts";
import { agentName, findResource, primitivesOf } from "../cib/resources.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { InstanceStatus, NodeStatus } from "../cib/status.ts";
import type { Board } from "../cluster/board.ts";
import type { Hearing } from "../cluster/hearing.ts";
import type { Ledger, Member } from "../cluster/ledger.ts";
import type { Order, Report } from "../cluster/messages.ts";
import { isSameStream, Outbox } from "../cluster/orders.ts";
import { isSame } from "../cluster/revision.ts";
import { ANSWER_MS } from "../cluster/time.ts";

export interface MemberView extends Member {
  readonly heard: boolean;
  readonly lost: "silent" | "unresponsive" | undefined;
  /** Its newest report, from whatever term. */
  readonly report: Report | undefined;
  /** The report is from this term, so only this controller's orders can have added to what it shows. */
  readonly reported: boolean;
  /** The report also shows that the member knows its standing. */
  readonly current: boolean;
  /** Present while it is up. */
  readonly outbox: Outbox | undefined;
  /** The orders that its report does not show, but that it may have taken. */
  readonly unconfirmed: readonly Order[];
  readonly state: NodeStatus["state"];
}

export class Roster {
  readonly #term: number;
  readonly #board: Board;
  readonly #hearing: Hearing;
  readonly #outboxes = new Map<string, Outbox>();
  readonly #owing = new Map<string, { readonly what: string; readonly since: number }>();
  #wakeAt = Infinity;

  constructor(term: number, board: Board, hearing: Hearing) {
    this.#term = term;
    this.#board = board;
    this.#hearing = hearing;
  }

  /** When a member that has not answered runs out of time. */
  get wakeAt(): number {
    return this.#wakeAt;
  }

  survey(ledger: Ledger, now: number): MemberView[] {
    const { nodeTimeoutMs } = clusterSettings(ledger.edition.configuration);
    this.#wakeAt = Infinity;
    return ledger.members.map((member) => {
      const { name, standing, since, why, timesUp, timesDown } = member;
      const report = this.#board.read(`report/${name}`);
      const reported = report?.term === this.#term;
      const current = reported && isSame(report.standing, since);
      const outbox = this.#outboxOf(member, current);
      if (report) outbox?.confirm(report);
      const unconfirmed = outbox?.unconfirmed ?? [];

      const silent = now >= this.#hearing.lostAt(name, nodeTimeoutMs, now);
      const overdue = this.#isOverdue(member, current ? unconfirmed[0]?.sequence : 0, now);
      const lost = silent ? "silent" : overdue ? "unresponsive" : undefined;
      const admitted = reported && standing.state === "up" && standing.incarnation === report.incarnation;
      const state = stateOf(member, lost !== undefined, admitted);
      const heard = this.#hearing.hears(name, now);
      const open = standing.state === "up" ? outbox : undefined;
      // Spreading `member` here would cost as much as the plan does.
      return {
        name,
        standing,
        since,
        why,
        timesUp,
        timesDown,
        heard,
        lost,
        report,
        reported,
        current,
        outbox: open,
        unconfirmed,
        state,
      };
    });
  }

  /** A condemned member keeps its last outbox until it learns of the verdict: it may still take those orders. */
  #outboxOf({ name, standing, since }: Member, current: boolean): Outbox | undefined {
    const stream = { term: this.#term, admission: since };
    const outbox = this.#outboxes.get(name);
    if (standing.state === "down" || (standing.state === "condemned" && current)) this.#outboxes.delete(name);
    if (standing.state === "up" && !(outbox && isSameStream(outbox.stream, stream))) {
      this.#outboxes.set(name, new Outbox(stream));
    }
    return this.#outboxes.get(name);
  }

  /** `sequence` is the order that it has yet to take, or 0 for a report that it has yet to give. */
  #isOverdue({ name, standing, since }: Member, sequence: number | undefined, now: number): boolean {
    if (sequence === undefined || standing.state === "down" || !this.#hearing.hearsMajority(now)) {
      this.#owing.delete(name);
      return false;
    }
    const what = `${since.serial}/${sequence}`;
    const known = this.#owing.get(name);
    const debt = known?.what === what ? known : { what, since: now };
    this.#owing.set(name, debt);
    const dueAt = debt.since + ANSWER_MS;
    if (now < dueAt) this.#wakeAt = Math.min(this.#wakeAt, dueAt);
    return now >= dueAt;
  }
}

function stateOf({ standing }: Member, lost: boolean, admitted: boolean): NodeStatus["state"] {
  if (standing.state === "down") return "offline";
  if (standing.state === "condemned" || lost) return "lost";
  return admitted ? "online" : "pending";
}

/** It is counted down, but is alive and knows it. One that was heard just before its fence is neither. */
export function isJoining({ state, heard, current, report }: MemberView): boolean {
  return state === "offline" && heard && current && report?.intent !== "leaving";
}

/** Everything that may be running on a member. When in doubt, it may. */
export function instancesOf(
  view: MemberView,
  views: readonly MemberView[],
  configuration: Configuration,
): readonly InstanceStatus[] {
  if (view.state === "offline") return [];
  if (!view.reported) return presumedInstances(view, views, configuration);
  return withOrders(view.report?.instances ?? [], view.unconfirmed, configuration);
}

function withOrders(
  reported: readonly InstanceStatus[],
  orders: readonly Order[],
  configuration: Configuration,
): readonly InstanceStatus[] {
  if (orders.length === 0) return reported;
  const instances = new Map(reported.map((instance) => [instance.resource, instance]));
  for (const { resource, action } of orders) {
    const configured = findResource(configuration, resource);
    const agent = configured?.kind === "primitive" ? agentName(configured.agent) : "";
    const instance = instances.get(resource) ?? unknown(resource, agent);
    instances.set(resource, { ...instance, pending: [...instance.pending, action] });
  }
  return [...instances.values()];
}

/**
 * A member that has not reported in this term may run anything, on an earlier controller's orders, so nothing starts.
 * Its older report only hints at where things are, which keeps the rest from being moved meanwhile.
 */
function presumedInstances(
  view: MemberView,
  views: readonly MemberView[],
  configuration: Configuration,
): InstanceStatus[] {
  const runningOn = ({ report }: MemberView): readonly InstanceStatus[] =>
    report?.instances.filter(({ role }) => role !== "Stopped" && role !== "Unknown") ?? [];
  const witnessed = views.filter(({ reported, state }) => reported && state !== "offline").flatMap(runningOn);
  const elsewhere = new Set(witnessed.map(({ resource }) => resource));
  const instances = new Map(
    primitivesOf(configuration).map(({ primitive: { id, agent } }) => [id, unknown(id, agentName(agent))]),
  );
  for (const instance of runningOn(view)) {
    if (!elsewhere.has(instance.resource)) instances.set(instance.resource, { ...instance, failed: undefined });
  }
  const pending = view.state === "pending" ? (["probe"] as const) : [];
  return [...instances.values()].map((instance) => ({ ...instance, failures: [], pending }));
}

function unknown(resource: string, agent: string): InstanceStatus {
  return { resource, agent, role: "Unknown", failures: [], pending: [] };
}
