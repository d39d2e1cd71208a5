// What webhooks are told. Each notice arises on one node only, the one that saw it first-hand.
import { abridge } from "../../cib/abridge.ts";
import type { AlertTopic } from "../../cib/configuration.ts";
import { type Happening, isLoss, meansOf } from "../../cluster/history.ts";
import type { Overview } from "../../cluster/overview.ts";
import type { Earshot } from "../../node/node.ts";

const NAMES_SHOWN = 5;
const NAMES_SENT = 100;

export interface Notice {
  readonly kind: string;
  readonly topic: AlertTopic;
  /** `notice` is the end of a trouble, or its remedy. `info` is routine, which few want. */
  readonly severity: "critical" | "warning" | "notice" | "info";
  readonly text: string;
  /** Notices with the same key tell of the same event. Without one, it is like no other. */
  readonly key?: string;
  readonly node?: string;
  readonly resources?: readonly string[];
  readonly change?: string;
}

type Of<Type> = Extract<Happening, { type: Type }>;

/** Turns what one node sees into notices. It remembers the troubles that it told of, so as to tell of their end. */
export class Correspondent {
  readonly #self: string;
  readonly #lost = new Set<string>();
  #blocked: ReadonlySet<string> | undefined;
  #toldOfQuorum = false;

  constructor(self: string) {
    this.#self = self;
  }

  /** What this node has just recorded. Only the controller records members and drains. */
  happened(happening: Happening): Notice[] {
    const notice = this.#noticeOf(happening);
    return notice ? [{ ...notice, change: notice.change ?? happening.change }] : [];
  }

  /** Without quorum there is no controller to speak for all. Of those that hear each other, the first by name does. */
  listened({ isCutOff, heard, silent }: Earshot): Notice[] {
    const [node, wasTold] = [this.#self, this.#toldOfQuorum];
    this.#toldOfQuorum = isCutOff && (wasTold || heard.every((name) => name >= node));
    if (this.#toldOfQuorum === wasTold) return [];
    if (wasTold)
      return [{ kind: "quorum-regained", topic: "nodes", severity: "notice", text: `${node} has quorum again.`, node }];
    const missed = silent.length > 0 ? ` It does not hear ${abridge(silent, NAMES_SHOWN)}.` : "";
    return [
      { kind: "quorum-lost", topic: "nodes", severity: "critical", text: `${node} has lost quorum.${missed}`, node },
    ];
  }

  /** An overview that this node has written as the controller. However much is blocked at once makes one notice. */
  overseen({ quorum, blocked, resources }: Overview): Notice[] {
    if (!quorum) return [];
    const stuck = resources.filter((resource) => resource.blocked !== undefined);
    const [before, why] = [this.#blocked, blocked ?? stuck[0]?.blocked];
    if (why === undefined) {
      this.#blocked = undefined;
      return before
        ? [{ kind: "unblocked", topic: "resources", severity: "notice", text: "Nothing is blocked any more." }]
        : [];
    }
    const added = stuck.filter(({ id }) => !before?.has(id));
    if (before && added.length === 0) return [];
    const ids = added.map(({ id }) => id);
    this.#blocked = new Set([...(before ?? []), ...ids]);
    const text = `Blocked: ${abridge(ids, NAMES_SHOWN) || "the cluster"}: ${added[0]?.blocked ?? why}`;
    return [{ kind: "blocked", topic: "resources", severity: "critical", text, resources: ids.slice(0, NAMES_SENT) }];
  }

  #noticeOf(happening: Happening): Notice | undefined {
    if (happening.type === "operation") return ofOperation(happening, this.#self);
    if (happening.type === "fence") return ofFence(happening);
    if (happening.type === "member") return this.#ofMember(happening);
    if (happening.type !== "drain" || (happening.state !== "failed" && happening.state !== "timed-out"))
      return undefined;
    const { member: node, state, why } = happening;
    const text = `The drain of ${node} ${state.replace("-", " ")}: ${why}`;
    return { kind: "drain-failed", topic: "nodes", severity: "warning", text, node };
  }

  #ofMember(member: Of<"member">): Notice | undefined {
    const { member: node, state, why, change } = member;
    if (state === "joined" || state === "removed") return undefined;
    const about = { topic: "nodes", node } as const;
    if (state === "up") {
      const severity = this.#lost.delete(node) ? "notice" : "info";
      return { ...about, kind: "node-up", severity, text: `${node} is up: ${why}.`, key: change };
    }
    if (!isLoss(member)) return { ...about, kind: "node-down", severity: "info", text: `${node} is ${state}: ${why}.` };
    this.#lost.add(node);
    return { ...about, kind: "node-lost", severity: "critical", text: `${node} is lost: ${why}.`, key: change };
  }
}

function ofOperation(operation: Of<"operation">, node: string): Notice | undefined {
  const { action, resource, ok, rc, exitReason, failure, tookMs } = operation;
  const [about, what] = [
    { topic: "resources", node, resources: [resource] } as const,
    `The ${action} of ${resource} on ${node}`,
  ];
  if (ok) {
    if (action === "probe" || action === "notify") return undefined;
    return { ...about, kind: "operation", severity: "info", text: `${what} took ${tookMs} ms.` };
  }
  const text = `${what} failed: ${exitReason ?? `exit code ${rc}`}`;
  return { ...about, kind: "resource-failed", severity: "warning", text, change: failure };
}

/** A fence that fails is tried again and again. Each device's failure is one event for as long as the verdict stands. */
function ofFence(fence: Of<"fence">): Notice | undefined {
  const { target: node, action, ok, error = "", change } = fence;
  if (action === "on" && ok) return undefined;
  const about = { topic: "fencing", node, key: change && `${change} ${fence.device} ${action}` } as const;
  if (ok) return { ...about, kind: "fenced", severity: "notice", text: `${node} was fenced by ${meansOf(fence)}.` };
  const text = `${node} could not be ${action === "on" ? "powered on" : "fenced"} by ${meansOf(fence)}: ${error}`;
  return { ...about, kind: "fence-failed", severity: "critical", text };
}
