// `monitor RESOURCE[:ROLE] INTERVAL[:TIMEOUT]`, which defines no object but adds an operation to one.
import type { Configuration, Operation, Primitive } from "../../cib/configuration.ts";
import { LIMITS } from "../../cib/limits.ts";
import { type Problem, quote } from "../../cib/problem.ts";
import { parseDurationMs } from "../../cib/values.ts";
import { given } from "../given.ts";
import { type Cursor, suggest } from "./cursor.ts";
import type { Word } from "./lexer.ts";
import { roleOf } from "./scores.ts";
import { type Statement, statementsOf } from "./statement.ts";

export interface Monitor {
  /** The id of its primitive or template, and where that is written. */
  readonly owner: Word;
  readonly operation: Operation;
}

type Worker = Extract<Statement, Pick<Primitive, "operations">>;

export function parseMonitor(cursor: Cursor): Monitor {
  const subject = cursor.takeName("a resource");
  const [id = "", roleText] = subject.text.split(/:(.*)/s);
  const role = roleText === undefined ? undefined : roleOf(cursor, { ...subject, text: roleText });
  const timing = cursor.takeName("an interval, such as 10s or 10s:20s");
  const [interval = "", timeout] = timing.text.split(/:(.*)/s);
  if (parseDurationMs(interval) === undefined || parseDurationMs(timeout ?? "0") === undefined) {
    cursor.fail(timing, `${cursor.show(timing)} is not an interval.`, "Write 10s, or with a timeout 10s:20s.");
  }
  cursor.end("the end of the statement");
  const options = given({ role, interval, timeout }) as Operation["options"];
  return { owner: { ...subject, text: id }, operation: { name: "monitor", options, parameters: [] } };
}

/** A resource that only `existing` has joins the statements. A monitor replaces one of the same interval. */
export function withMonitors(
  statements: readonly Statement[],
  monitors: readonly Monitor[],
  existing: Configuration,
): { statements: readonly Statement[]; problems: readonly Problem[] } {
  if (monitors.length === 0) return { statements, problems: [] };
  const workers = new Map([...statementsOf(existing), ...statements].filter(isWorker).map((each) => [each.id, each]));
  const changed = new Map<string, Worker>();
  const problems: Problem[] = [];
  for (const { owner, operation } of monitors) {
    const worker = changed.get(owner.text) ?? workers.get(owner.text);
    if (worker === undefined) {
      if (problems.length < LIMITS.errorsReported) problems.push(unknown(owner, workers.keys()));
    } else if (worker.operations.length <= LIMITS.operationsPerPrimitive) {
      const others = worker.operations.filter((other) => intervalOf(other) !== intervalOf(operation));
      changed.set(worker.id, { ...worker, operations: [...others, operation] });
    }
  }
  const written = statements.map((each) => (isWorker(each) ? (changed.get(each.id) ?? each) : each));
  return { statements: [...new Set([...written, ...changed.values()])], problems };
}

function isWorker(statement: Statement): statement is Worker {
  return statement.kind === "primitive" || statement.kind === "rsc_template";
}

function intervalOf({ name, options }: Operation): number | undefined {
  return name === "monitor" ? parseDurationMs(options.interval ?? "0") : undefined;
}

function unknown({ text, at }: Word, ids: Iterable<string>): Problem {
  const remedy = suggest(text, ids) ?? "Only a primitive or a template has operations.";
  return { severity: "error", at, cause: `There is no primitive ${quote(text)} to monitor.`, remedy };
}
