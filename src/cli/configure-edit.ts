import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Receipt } from "../client/client.ts";
import { Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import { submit } from "../client/load.ts";
import { selectStatements } from "../client/objects.ts";
import { proposeRevision } from "../client/proposals.ts";
import { readSourceFile } from "../client/source-file.ts";
import { printStatements } from "../formats/crm/printer.ts";
import { readCrm } from "../formats/crm/read.ts";
import type { Statement } from "../formats/crm/statement.ts";
import { normalize, openingOf } from "../formats/source.ts";
import { messageOf } from "../system/errors.ts";
import { PRIVATE_FILE } from "../system/private-files.ts";
import type { Context } from "./context.ts";
import { reportEdit } from "./outcome.ts";

export async function edit(context: Context, ids: readonly string[]): Promise<void> {
  if (ids[0] === "xml") throw new SystoleError("usage", '"configure edit xml" is not supported. Edit it as crm text.');
  const editor = chooseEditor();
  const { configuration } = await (await context.client()).configuration();
  const shown = selectStatements(configuration, ids);
  // The text may hold passwords; only its owner can enter this directory.
  const path = join(mkdtempSync(join(tmpdir(), "systole-edit-")), "configuration.crm");
  writeFileSync(path, printStatements(shown), { mode: PRIVATE_FILE });
  let receipt: Receipt | undefined;
  try {
    while (receipt === undefined) {
      await runEditor(editor, path);
      receipt = await tryToStore(context, shown, path);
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
  await reportEdit(context, receipt);
}

/** Undefined if the text has mistakes and someone at a terminal wants to correct them. */
async function tryToStore(context: Context, shown: readonly Statement[], path: string): Promise<Receipt | undefined> {
  const source = normalize(await readSourceFile(path));
  if (openingOf(source) === undefined && shown.length > 0) {
    throw new SystoleError("failed", 'The text is empty, so nothing was changed. To delete, use "configure delete".');
  }
  try {
    return (await submit(await context.client(), proposeRevision(shown, readCrm(source)), context.options)).receipt;
  } catch (error) {
    const { force, yes, json, dryRun } = context.options;
    const canAsk = process.stdin.isTTY && !force && !yes && !json && !dryRun;
    if (!canAsk || !(error instanceof SystoleError) || !["unreadable", "invalid"].includes(error.kind)) throw error;
    context.output.error(error);
    await context.confirm("Edit again?").catch(() => {
      throw new SystoleError(error.kind, "The edit was given up.");
    });
    return undefined;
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
  const [code, signal] = ending;
  if (code === 0) return;
  throw new SystoleError("failed", `The editor (${editor}) ended with ${String(code ?? signal)}. Nothing was changed.`);
}
