// What a tool has found, as lines or as XML, to standard output or to a file.
import type { Markup } from "../formats/xml/markup.ts";
import { DESTINATION } from "./flags.ts";
import type { Call, Session } from "./tool.ts";

export const OUTPUT_FLAGS = {
  destination: DESTINATION,
  fancy: { spellings: "--text-fancy", help: "has no effect" },
};

export interface Findings {
  readonly lines: readonly string[];
  readonly elements: readonly Markup[];
}

export const NO_FINDINGS: Findings = { lines: [], elements: [] };

/** Agents call these tools often, so plain text loads nothing more. */
export async function present(
  session: Session,
  call: Call,
  destination: string | undefined,
  find: () => Promise<Findings>,
): Promise<void> {
  if (session.format === "text" && destination === undefined) {
    for (const line of (await find()).lines) session.print(line);
    return;
  }
  const { deliver, deliveringFailure, resultXml } = await import("./output.ts");
  const { lines, elements } = await find().catch(deliveringFailure(session, call, destination));
  const text = session.format === "xml" ? resultXml(call, elements) : lines.map((line) => `${line}\n`).join("");
  deliver(session, destination, text);
}
