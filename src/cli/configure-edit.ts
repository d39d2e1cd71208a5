// `configure edit` and `configure filter`: a printout goes through a program, and what differs is the change.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import type { Edited } from "../client/cib-access.ts";
import { Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import { rehearse, submitTo } from "../client/load.ts";
import { type Proposal, proposeRevision } from "../client/proposals.ts";
import { readSourceFile } from "../client/source-file.ts";
import { assemble } from "../formats/crm/assemble.ts";
import { printStatements } from "../formats/crm/printer.ts";
import { type CrmDraft, readCrm } from "../formats/crm/read.ts";
import { statementsOf } from "../formats/crm/statement.ts";
import { readSource } from "../formats/read.ts";
import { normalize, openingOf, type Source } from "../formats/source.ts";
import { printCib } from "../formats/xml/print.ts";
import { messageOf } from "../system/errors.ts";
import { PRIVATE_FILE } from "../system/private-files.ts";
import { change } from "./configure-change.ts";
import { pick, workingConfiguration } from "./configure-working.ts";
import type { Context } from "./context.ts";
import { reportEdit } from "./outcome.ts";

interface Printout {
  readonly text: string;
  readonly format: "crm" | "xml";
  /** Takes what has become of the text. */
  readonly propose: (source: Source) => Proposal;
}

export async function edit(context: Context, words: readonly string[]): Promise<void> {
  const editor = chooseEditor();
  const printout = await printoutOf(context, words);
  // The text may hold passwords; only its owner can enter this directory.
  const path = join(mkdtempSync(join(tmpdir(), "systole-edit-")), `configuration.${printout.format}`);
  writeFileSync(path, printout.text, { mode: PRIVATE_FILE });
  let outcome: Awaited<ReturnType<typeof tryToStore>> = "again";
  try {
    while (outcome === "again") {
      await runEditor(editor, path);
      outcome = await tryToStore(context, printout.propose(await readSourceFile(path)));
    }
  } catch (error) {
    if (error instanceof Withheld) {
      rmSync(dirname(path), { recursive: true, force: true });
      throw error;
    }
    const { kind, problems } = error instanceof SystoleError ? error : { kind: "failed" as const, problems: [] };
    throw new SystoleError(kind, `${messageOf(error)} Your text is kept in ${path}`, problems);
  }
  rmSync(dirname(path), { recursive: true, force: true });
  if (outcome !== "pending") await reportEdit(context, outcome);
}

/** As in crmsh, `program` is a shell command, and gets one statement to a line. */
export async function filter(context: Context, [program = "", ...words]: readonly string[]): Promise<void> {
  const { text, format, propose } = await printoutOf(context, words);
  const child = spawn("/bin/sh", ["-c", program], { stdio: ["pipe", "pipe", "inherit"] });
  child.stdin.on("error", () => undefined).end(format === "crm" ? text.replace(/ \\\n\t+/g, " ") : text);
  const [filtered, ending]: [string, unknown[]] = await Promise.all([readAll(child.stdout), once(child, "exit")]);
  requireSuccess("The filter", ending);
  await change(context, propose({ name: "the filter's output", text: filtered }));
}

async function printoutOf(context: Context, words: readonly string[]): Promise<Printout> {
  const format = words[0] === "xml" ? "xml" : "crm";
  const configuration = await workingConfiguration(context);
  const picked = await pick(context, configuration, words.slice(format === "xml" ? 1 : 0));
  // In XML, a group or a clone comes with its members.
  const part = format === "xml" ? assemble(picked, configuration).configuration : undefined;
  const shown = part ? statementsOf(part) : picked;
  const propose = (given: Source): Proposal => {
    const source = normalize(given);
    if (openingOf(source) === undefined && shown.length > 0) {
      throw new SystoleError("failed", 'The text is empty, so nothing was changed. To delete, use "configure delete".');
    }
    return proposeRevision(shown, part ? readAsStatements(source) : readCrm(source));
  };
  return { text: part ? printCib(part) : printStatements(shown), format, propose };
}

function readAsStatements(source: Source): Omit<CrmDraft, "statements"> {
  const draft = readSource(source);
  const complete: CrmDraft["complete"] = (existing) => {
    const { configuration, problems } = draft.resolve(existing);
    return { statements: statementsOf(configuration), problems };
  };
  return { ...draft, complete };
}

/** "again" if the text has mistakes and someone at a terminal wants to correct them. */
async function tryToStore(context: Context, proposal: Proposal): Promise<Edited | "pending" | "again"> {
  const { force, yes, json, dryRun, pending } = context.options;
  try {
    if (!pending) return await submitTo(await context.cib(), proposal, context.options);
    await rehearse(await workingConfiguration(context), proposal, context.options);
    pending.add(proposal);
    return "pending";
  } catch (error) {
    const canAsk = process.stdin.isTTY && !force && !yes && !json && !dryRun;
    if (!canAsk || !(error instanceof SystoleError) || !["unreadable", "invalid"].includes(error.kind)) throw error;
    context.output.error(error);
    await context.confirm("Edit again?").catch(() => {
      throw new SystoleError(error.kind, "The edit was given up.");
    });
    return "again";
  }
}

function chooseEditor(): string {
  const editor = [process.env.EDITOR, process.env.VISUAL, process.stdin.isTTY ? "vi" : undefined].find(Boolean);
  if (editor !== undefined) return editor;
  throw new SystoleError("usage", 'There is no terminal and no $EDITOR. Set it, or use "configure load update".');
}

/** By convention `$EDITOR` is a shell command, and may carry arguments. */
async function runEditor(editor: string, path: string): Promise<void> {
  const child = spawn("/bin/sh", ["-c", `${editor} "$1"`, "sh", path], { stdio: "inherit" });
  // The terminal sends Ctrl-C to both of us, and it is meant for the editor.
  const ignore = (): void => undefined;
  process.on("SIGINT", ignore);
  const ending: unknown[] = await once(child, "exit").finally(() => process.off("SIGINT", ignore));
  requireSuccess(`The editor (${editor})`, ending);
}

function requireSuccess(what: string, [code, signal]: readonly unknown[]): void {
  if (code !== 0)
    throw new SystoleError("failed", `${what} ended with ${String(code ?? signal)}. Nothing was changed.`);
}
