import type { Command } from "commander";
import { readSourceFile } from "../../client/source-file.ts";
import { type Level, Session } from "./session.ts";

/** Takes commands from `file`, or else from whatever standard input is. */
export async function startShell(program: Command, level: Level, file: string | undefined): Promise<void> {
  if (file === undefined && process.stdin.isTTY) return (await import("./interactive.ts")).converse(program, level);
  const source = await readSourceFile(file ?? "-");
  await (await import("./script.ts")).runScript(new Session(program), source, level);
}
