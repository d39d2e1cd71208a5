// From the way a program ended to the result that the cluster records.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { OCF } from "../cib/ocf.ts";
import { redact } from "../cib/secrets.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Command, Exit } from "./execute.ts";
import { isProgram } from "./host.ts";
import { splitPath } from "./search-path.ts";

const REASON_LIMIT = 512;

/** The errors that would meet every try. Any other says nothing about the agent, and is a plain failure. */
const LASTING_ERRORS = new Map([
  ["E2BIG", "its parameters are too large; the kernel takes 128 kB for each"],
  ["ERR_INVALID_ARG_VALUE", "a parameter holds a NUL character"],
  ["ENOENT", "it or its interpreter does not exist"],
  ["EACCES", "permission denied"],
]);

export function missing(exitReason: string): AgentResult {
  return { ending: "missing", rc: OCF.notInstalled, exitReason };
}

/** `said` is the agent's own reason, or empty. */
export function resultOf(command: Command, exit: Exit, said: string): AgentResult {
  const withSaid = (cause: string): string => (said.trim() === "" ? cause : `${cause}: ${said.trim()}`);
  switch (exit.kind) {
    case "exited": {
      if (exit.code === OCF.success) return { ending: "exited", rc: OCF.success };
      // These two are how a shell reports a program that it could not start.
      const fault = exit.code === 126 || exit.code === 127 ? interpreterFault(command) : undefined;
      return fault ?? { ending: "exited", rc: exit.code, exitReason: said };
    }
    case "signalled":
      return { ending: "exited", rc: OCF.error, exitReason: withSaid(`the agent was killed by ${exit.signal}`) };
    case "timeout": {
      const exitReason = withSaid(`timed out after ${String(command.timeoutMs / 1000)}s`);
      return { ending: "timeout", rc: OCF.error, exitReason };
    }
    case "withdrawn":
      return { ending: "exited", rc: OCF.error, exitReason: `cannot keep track of the agent: ${String(exit.error)}` };
    case "spawn-failed": {
      const cause = LASTING_ERRORS.get(exit.code);
      const exitReason = `cannot run ${command.file}: ${cause ?? exit.code}`;
      if (cause === undefined) return { ending: "exited", rc: OCF.error, exitReason };
      return interpreterFault(command) ?? missing(exitReason);
    }
  }
}

function interpreterFault({ file, env }: Command): AgentResult | undefined {
  let script: string;
  try {
    script = readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
  const [, program, argument] = /^#![ \t]*([^ \t\n]+)[ \t]*([^ \t\n]*)/.exec(script) ?? [];
  if (program === undefined || argument === undefined) return undefined;
  const byName = basename(program) === "env" && /^\w/.test(argument);
  const found = byName ? splitPath(env.PATH).some((dir) => isProgram(join(dir, argument))) : isProgram(program);
  if (found) return undefined;
  const interpreter = byName ? argument : program;
  if (interpreter.endsWith("\r")) return missing(`${file} has CRLF line endings; save it with LF`);
  return missing(`${file} needs the interpreter ${interpreter}, which is not installed`);
}

/** An agent's text, fit for a log or a terminal: no secrets, and no control characters but newlines. */
export function printable(text: string, parameters: Readonly<Record<string, string>>): string {
  // Twice, as a secret may hold an escape sequence, or be split by one.
  return redact(stripVTControlCharacters(redact(text, parameters)), parameters)
    .replace(/[^\P{Cc}\n]+/gu, " ")
    .trim();
}

/** The result with a reason that is one short, printable line, or with none. */
export function presentable(result: AgentResult, parameters: Readonly<Record<string, string>>): AgentResult {
  const { ending, rc } = result;
  const reason = result.exitReason ? printable(result.exitReason, parameters).replaceAll("\n", " ") : "";
  if (reason === "") return { ending, rc };
  if (reason.length <= REASON_LIMIT) return { ending, rc, exitReason: reason };
  // Half of a surrogate pair is not text, and strict JSON readers refuse it.
  return { ending, rc, exitReason: `${reason.slice(0, REASON_LIMIT - 1).replace(/\p{Cs}$/u, "")}…` };
}
