// Where a report goes, and the envelope that it has as XML.
import { writeFileSync } from "node:fs";
import { EXIT_CODES, SystoleError } from "../client/errors.ts";
import { markup, serialise, type Markup } from "../formats/xml/markup.ts";
import { messageOf } from "../system/errors.ts";
import { printable } from "./status/words.ts";
import type { Call, Session } from "./tool.ts";

const MESSAGES = new Map<number, string>([
  [EXIT_CODES.usage, "Incorrect usage"],
  [EXIT_CODES.invalid, "Invalid configuration"],
  [EXIT_CODES.unreachable, "Not connected"],
  [EXIT_CODES["no-such-object"], "No such object"],
  [EXIT_CODES.exists, "Requested item already exists"],
  [EXIT_CODES.timeout, "Timeout occurred"],
]);

export function resultXml({ line }: Call, body: readonly Markup[], error?: unknown): string {
  const { exitCode = EXIT_CODES.failed } = (error ?? {}) as Partial<SystoleError>;
  const status =
    error === undefined
      ? markup("status", { code: 0, message: "OK" })
      : markup("status", { code: exitCode, message: MESSAGES.get(exitCode) ?? "Error occurred" }, [
          markup("errors", {}, [{ ...markup("error", {}), text: printable(messageOf(error)) }]),
        ]);
  return `${serialise(markup("pacemaker-result", { "api-version": "2.25", request: printable(line) }, [...body, status]))}\n`;
}

/** Without a path, or with `-`, to standard output. */
export function deliver(session: Session, path: string | undefined, text: string): void {
  if (path === undefined || path === "-") {
    session.write(text);
    return;
  }
  try {
    writeFileSync(path, text);
  } catch (error) {
    throw new SystoleError("failed", `Cannot write ${path}: ${messageOf(error)}`);
  }
}

/** In XML a failure is a result too, so it is delivered before it is thrown. */
export function deliveringFailure(session: Session, call: Call, path: string | undefined): (error: unknown) => never {
  return (error) => {
    if (session.format === "xml") deliver(session, path, resultXml(call, [], error));
    throw error;
  };
}
