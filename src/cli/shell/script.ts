// A script is read whole before any of it runs, and what it does to the configuration is stored as one change.
import { CommanderError } from "commander";
import { LIMITS } from "../../cib/limits.ts";
import type { Problem } from "../../cib/problem.ts";
import { SystoleError } from "../../client/errors.ts";
import { inReadingOrder, isError } from "../../client/problems.ts";
import { readCrmSentences } from "../../formats/crm/read.ts";
import type { Position, Source } from "../../formats/source.ts";
import { perform, requireSupported } from "../command.ts";
import { isForced, store } from "../configure-change.ts";
import { Context } from "../context.ts";
import { sentencesOf } from "./sentences.ts";
import type { Level, Session, Step } from "./session.ts";
import { findCommand } from "./words.ts";

type Line = Exclude<Step, { type: "quit" }> & {
  readonly at: Position | undefined;
  /** The level after it. */
  readonly level: Level;
};

/** The commands of `configure` that read what is stored, and not what is gathered. */
const READS_THE_STORE = ["backup", "versions"];

export async function runScript(session: Session, source: Source, level: Level): Promise<void> {
  const { pending, options } = session;
  let force = options.force;
  const flush = async (): Promise<void> => {
    if (pending.hasSealed)
      await perform(new Context({ ...options, force }), (context) => store(context, pending.sealed));
    pending.forgetSealed();
    force = options.force;
  };
  // Whoever waits after each commit means the states between them to come about.
  const storesEachCommit = options.wait === true || options.crm?.settles === true;
  for (const line of await readScript(session, source, level)) {
    const [top, name = ""] = line.type === "command" ? line.path : [];
    const isCommit = top === "configure" && name === "commit";
    if (line.type === "statement") pending.addStatement(line.sentence);
    else if (line.type === "command" && isCommit) force ||= isForced(line.rest);
    else if (line.type === "command") {
      if (top === "configure" ? READS_THE_STORE.includes(name) : top !== "ra" && top !== undefined) await flush();
      await session.run(line.path, line.rest, true).catch((error: unknown) => rethrowAt(line.at, error));
    }
    // As in crmsh, leaving the level commits, and so does the end of the script.
    if (isCommit || line.level[0] !== "configure") pending.seal();
    if (isCommit && storesEachCommit) await flush();
  }
  pending.seal();
  await flush();
}

/** Throws unless every line names a command and every statement can be read. */
async function readScript(session: Session, source: Source, start: Level): Promise<Line[]> {
  const lines: Line[] = [];
  const problems: Problem[] = [];
  let level = start;
  for (const sentence of sentencesOf(source)) {
    const at = sentence.words[0]?.at;
    try {
      const step = await session.interpret(sentence, level);
      if (step.type === "quit") break;
      if (step.type === "move") level = step.to;
      if (step.type === "command") await requireRunnable(session, step.path, step.rest);
      lines.push({ ...step, at, level });
    } catch (error) {
      if (!(error instanceof SystoleError)) throw error;
      problems.push(...(error.problems.length > 0 ? error.problems : [mistake(at, error)]));
    }
    if (problems.length >= LIMITS.errorsReported || sentence.cutShort) break;
  }
  const statements = lines.flatMap((line) => (line.type === "statement" ? line.sentence : []));
  const errors = [...problems, ...readCrmSentences(statements).problems.filter(isError)];
  if (errors.length === 0) return lines;
  const count = `${errors.length} ${errors.length === 1 ? "mistake" : "mistakes"}`;
  throw new SystoleError("unreadable", `Found ${count}. Nothing was changed.`, inReadingOrder(errors));
}

async function requireRunnable({ program }: Session, path: Level, rest: readonly string[]): Promise<void> {
  const { command } = await findCommand(program, [], path);
  requireSupported(command);
  if (path.join(" ") === "configure commit") isForced(rest);
  // Only commander knows which words are the values of flags.
  if (rest.some((word) => word.startsWith("-"))) return;
  const wanted = command.registeredArguments;
  const most = wanted.at(-1)?.variadic ? Infinity : wanted.length;
  if (rest.length < wanted.filter(({ required }) => required).length || rest.length > most) {
    throw new SystoleError("usage", `Expected "${command.name()} ${command.usage().replace("[options] ", "")}".`);
  }
}

function rethrowAt(at: Position | undefined, error: unknown): void {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  if (!(error instanceof SystoleError) || error.problems.length > 0) throw error;
  throw new SystoleError(error.kind, "The script ends here.", [mistake(at, error)]);
}

function mistake(at: Position | undefined, { message }: SystoleError): Problem {
  return { severity: "error", cause: message, ...(at && { at }) };
}
