import type { Command } from "commander";
import { quote } from "../cib/problem.ts";
import { SystoleError } from "../client/errors.ts";
import { historyOf } from "../client/queries.ts";
import { entriesOfChange } from "../cluster/changes.ts";
import { describeJump, type HistoryEntry, meansOf } from "../cluster/history.ts";
import { addCommand } from "./command.ts";
import { paint, type Span } from "./output.ts";
import { table } from "./table.ts";
import { localTime } from "./time.ts";

const MEMBER_COLOURS = {
  up: "green",
  condemned: "red",
  away: "yellow",
  down: "yellow",
  joined: "green",
  removed: "yellow",
} as const;

export function registerHistory(program: Command): void {
  addCommand<{ change?: string }>(program, {
    usage: "history [id]",
    summary: "List operations, fences, membership and configuration changes, with who and why",
    details:
      "With an id, only what concerns that resource, group, constraint or node. The oldest comes first.\n" +
      "A line ends with the id of its change, which a command's --json and --verbose show too.",
    options: { "--change <id>": "only what came of one change, such as v12 or node2-down-1, on all nodes" },
    examples: ["systole history", "systole history db", "systole history --change v12"],
    async run(context, [id]) {
      const { change } = context.options;
      const all = await historyOf(await context.client(), id);
      const history = change === undefined ? all : requireChange(all, change);
      const rows = history.map(historyRow);
      context.output.result({ history }, rows.length > 0 ? table(rows) : ["Nothing has happened yet."]);
    },
  });
}

/** A bare number is a version. */
function requireChange(history: readonly HistoryEntry[], change: string): HistoryEntry[] {
  const entries = entriesOfChange(history, change.replace(/^(?=\d+$)/, "v"));
  if (entries.length > 0) return entries;
  const remedy = '"systole history" ends each line with the id of its change.';
  throw new SystoleError("no-such-object", `The history has nothing of the change ${quote(change)}. ${remedy}`);
}

export function historyRow(entry: HistoryEntry): Span[] {
  const [what, outcome, why = ""] = describe(entry);
  const notes = entry.change === undefined ? why : `${why} [${entry.change}]`.trimStart();
  return [paint("dim", localTime(entry.at)), entry.node, what, outcome, notes];
}

/** What happened, how it ended, and why it happened. */
function describe(entry: HistoryEntry): [what: Span, outcome: Span, why?: string] {
  switch (entry.type) {
    case "operation": {
      const failure = { exited: `failed (rc ${entry.rc})`, timeout: "timed out", missing: "no agent" }[entry.ending];
      const outcome = entry.ok ? paint("green", "ok") : paint("red", failure);
      const notes = [entry.exitReason, entry.why, `took ${Math.round(entry.tookMs)} ms`];
      return [`${entry.action} ${entry.resource}`, outcome, notes.filter(Boolean).join("; ")];
    }
    case "fence": {
      const notes = [entry.error, entry.why, `through ${meansOf(entry)}`].filter(Boolean).join("; ");
      return [
        `${entry.action === "on" ? "power on" : "fence"} ${entry.target}`,
        entry.ok ? paint("green", "ok") : paint("red", "failed"),
        notes,
      ];
    }
    case "member":
      return [`member ${entry.member}`, paint(MEMBER_COLOURS[entry.state], entry.state), entry.why];
    case "drain": {
      const isTrouble = entry.state === "failed" || entry.state === "timed-out";
      return [`drain ${entry.member}`, isTrouble ? paint("red", entry.state) : entry.state, entry.why];
    }
    case "ticket":
      return [`ticket ${entry.ticket}`, entry.state];
    case "window":
      return [
        `window ${entry.window}`,
        entry.state === "hindered" ? paint("red", entry.state) : entry.state,
        entry.why,
      ];
    case "lock": {
      const notes = [entry.error, `by ${entry.who}: ${entry.locks.join(", ")}`].filter(Boolean).join("; ");
      return [`break ${entry.volume}`, entry.ok ? paint("green", "ok") : paint("red", "failed"), notes];
    }
    case "controller":
      return ["controller", "elected", `term ${entry.term}`];
    case "clock":
      return ["clock", paint("yellow", "jumped"), describeJump(entry.byMs)];
    case "configuration":
      return ["configuration", `version ${entry.version}`, `by ${entry.who}: ${entry.changes.join("; ")}`];
  }
}
