// Operations, failures and fences as crm_mon words them.
import { exitCodeName } from "../../cib/pacemaker.ts";
import { list, type Item } from "./outline.ts";
import type { Run } from "./log.ts";
import type { Fence } from "./snapshot.ts";
import type { FailedRun, History, View } from "./view.ts";
import { ctime, isoTime, readableDuration, statusName, taskOf } from "./words.ts";

export function historyItem(view: View, { lane, threshold, failCount, lastFailure, runs }: History): Item {
  const facts = [
    `migration-threshold=${threshold}`,
    failCount && `fail-count=${failCount}`,
    lastFailure && `last-failure='${ctime(lastFailure)}'`,
  ];
  const title = `${lane}: ${facts.filter(Boolean).join(" ")}`;
  return view.has("operations")
    ? list(
        title,
        runs.map((run) => runLine(run, view.display.timing === true)),
      )
    : title;
}

function runLine(run: Run, timing: boolean): string {
  const { call, intervalMs, at, execMs, queueMs, rc } = run;
  const times = [
    at && `last-rc-change="${ctime(at)}"`,
    execMs !== undefined && `exec-time="${execMs}ms"`,
    queueMs !== undefined && `queue-time="${queueMs}ms"`,
    `rc=${rc} (${exitCodeName(rc)})`,
  ];
  const facts = [intervalMs && `interval="${intervalMs}ms"`, ...(timing ? times : [])].filter(Boolean);
  return `(${call}) ${taskOf(run)}${facts.length > 0 ? `: ${facts.join(" ")}` : ""}`;
}

export function failureLine({ display }: View, run: FailedRun): string {
  const { key, lane, node, rc, call, status, intervalMs, exitReason, at, queueMs, execMs } = run;
  if (display.detail || display.rawFailures) {
    const facts = [
      `call=${call}`,
      `status='${statusName(run)}'`,
      exitReason && `exitreason='${exitReason}'`,
      at && `last-rc-change='${ctime(at)}'`,
      queueMs !== undefined && `queued=${queueMs}ms`,
      execMs !== undefined && `exec=${execMs}ms`,
    ];
    return `${key} on ${node} '${exitCodeName(rc)}' (${rc}): ${facts.filter(Boolean).join(", ")}`;
  }
  const outcome =
    status === 0
      ? `returned '${exitCodeName(rc)}'${exitReason ? ` (${exitReason})` : ""}`
      : `could not be executed (${statusName(run)}${exitReason ? `: ${exitReason}` : ""})`;
  return [
    lane,
    intervalMs && `${readableDuration(intervalMs)}-interval`,
    `${taskOf(run)} on ${node} ${outcome}`,
    at && `at ${ctime(at)}`,
    execMs && `after ${readableDuration(execMs)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function fenceLine({ action, target, node, ok, error, at }: Fence): string {
  const what = { reboot: "reboot", off: "turning off", on: "unfencing" }[action];
  const outcome = ok ? "successful" : `failed${error ? ` (${error})` : ""}`;
  const when = `${ok ? "last-successful" : "last-failed"}='${isoTime(Date.parse(at))}'`;
  return `${what} of ${target} ${outcome}: delegate=${node}, client=systole, origin=${node}, ${when}`;
}
