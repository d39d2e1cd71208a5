// History, as the timeline tells it.
import { describeJump, meansOf, type HistoryEntry } from "../../cluster/history.ts";
import type { Tone } from "./state.ts";
import { clauses } from "./words.ts";

export const MAX_ENTRIES = 500;

export interface Moment {
  readonly tone: Tone;
  readonly title: string;
  readonly detail: string;
}

export const TOPICS = {
  All: () => true,
  Nodes: ({ type }) => type === "fence" || type === "member" || type === "drain" || type === "controller",
  Failures: (entry) => momentOf(entry).tone === "bad",
} satisfies Record<string, (entry: HistoryEntry) => boolean>;

export type Topic = keyof typeof TOPICS;

export function keyOf(entry: HistoryEntry): string {
  return `${entry.at} ${entry.node} ${momentOf(entry).title}`;
}

/** Oldest first. The stream and the list that is fetched beside it overlap. */
export function mergeHistory(known: readonly HistoryEntry[], news: readonly HistoryEntry[]): HistoryEntry[] {
  const entries = new Map([...known, ...news].map((entry) => [keyOf(entry), entry]));
  return [...entries.values()].sort((one, other) => one.at.localeCompare(other.at)).slice(-MAX_ENTRIES);
}

const MEMBER_NEWS = {
  up: ["is up", "good"],
  condemned: ["is to be fenced", "bad"],
  away: ["is away", "warn"],
  down: ["is down", "warn"],
  joined: ["has joined", "good"],
  removed: ["was removed", "idle"],
} as const;

export function momentOf(entry: HistoryEntry): Moment {
  switch (entry.type) {
    case "operation": {
      const { action, resource, node, ok, rc, ending, exitReason, why, tookMs } = entry;
      const failure = { exited: `failed (rc ${rc})`, timeout: "timed out", missing: "found no agent" }[ending];
      const detail = clauses(exitReason, why, `${Math.round(tookMs)} ms`);
      if (!ok) return { tone: "bad", title: `${action} ${resource} ${failure} on ${node}`, detail };
      const tone = action === "stop" ? "idle" : action === "promote" ? "lead" : "good";
      return { tone, title: `${action} ${resource} on ${node}`, detail };
    }
    case "fence": {
      const what = `${entry.action === "on" ? "power on" : "fence"} ${entry.target}`;
      const detail = clauses(entry.error, entry.why, `by ${entry.node} through ${meansOf(entry)}`);
      return entry.ok ? { tone: "warn", title: what, detail } : { tone: "bad", title: `${what} failed`, detail };
    }
    case "member": {
      const [news, tone] = MEMBER_NEWS[entry.state];
      return { tone, title: `${entry.member} ${news}`, detail: entry.why };
    }
    case "drain": {
      const tone = entry.state === "failed" || entry.state === "timed-out" ? "bad" : "held";
      return { tone, title: `drain of ${entry.member}: ${entry.state.replace("-", " ")}`, detail: entry.why };
    }
    case "ticket":
      return { tone: "follow", title: `ticket ${entry.ticket}: ${entry.state}`, detail: "" };
    case "window": {
      const tone = entry.state === "hindered" ? "bad" : "held";
      return { tone, title: `window ${entry.window} ${entry.state}`, detail: entry.why };
    }
    case "lock": {
      const title = `break the lock of ${entry.volume}${entry.ok ? "" : " failed"}`;
      return {
        tone: entry.ok ? "warn" : "bad",
        title,
        detail: clauses(entry.error, `by ${entry.who}`, ...entry.locks),
      };
    }
    case "controller":
      return { tone: "lead", title: `${entry.node} is the controller`, detail: `term ${entry.term}` };
    case "clock":
      return { tone: "warn", title: `the clock of ${entry.node} jumped`, detail: describeJump(entry.byMs) };
    case "configuration":
      return {
        tone: "follow",
        title: `configuration ${entry.version}`,
        detail: clauses(...entry.changes, `by ${entry.who}`),
      };
  }
}
