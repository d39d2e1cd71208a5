import type { Configuration } from "../../cib/configuration.ts";
import { formatProblem, type Problem } from "../../cib/problem.ts";
import { clusterSettings } from "../../cib/settings.ts";
import { SystoleError } from "../../client/errors.ts";
import { fenceDevicesOf } from "../../client/local-fences.ts";
import { abridged, isError } from "../../client/problems.ts";
import { readSourceFile } from "../../client/source-file.ts";
import type { Source } from "../../formats/source.ts";
import { parseDocument } from "../../formats/xml/document.ts";
import { messageOf } from "../../system/errors.ts";
import { examine } from "../cibadmin/checks.ts";
import { DESTINATION, lastOf, type Given } from "../flags.ts";
import { deliver, deliveringFailure, resultXml } from "../output.ts";
import { defineTool, TOOL_EXIT_CODES, ToolError, type Session } from "../tool.ts";

/** A cluster runs with these, so a load only warns. Pacemaker's crm_verify fails on them, and passes the other slips. */
const FAILING_SLIPS = [
  /^property: .* is not a valid value for /,
  / is not a valid value for (?:target-role|requires|multiple-active|on-fail|role)\.$/,
  / has more than one \S+ operation /,
  / is not in a promotable clone, so target-role/,
];

const FLAGS = {
  live: { spellings: "-L --live-check", help: "check the cluster's configuration" },
  file: { spellings: "-x --xml-file", value: "FILE", help: "check the CIB in a file" },
  pipe: { spellings: "-p --xml-pipe", help: "check the one on standard input" },
  text: { spellings: "-X --xml-text", value: "XML", help: "check this one" },
  save: { spellings: "-S --save-xml", value: "FILE", help: "also write it to a file" },
  destination: { ...DESTINATION, help: "where --output-as=xml writes" },
  quiet: { spellings: "-q --quiet", help: "print no findings" },
};

type Flags = Given<keyof typeof FLAGS>;

export const tool = defineTool({
  summary: "Check a whole CIB for errors.",
  flags: FLAGS,
  formats: ["xml"],
  usesCib: true,
  async run(given, session, call) {
    const destination = given.get("destination");
    await verify(given, session).catch(deliveringFailure(session, call, destination));
    if (session.format === "xml") deliver(session, destination, resultXml(call, []));
  },
});

async function verify(given: Flags, session: Session): Promise<void> {
  const source = await readInput(given, session);
  const parsed = parseDocument(source);
  if ("problem" in parsed) session.warn(formatProblem(parsed.problem));
  if ("problem" in parsed || parsed.root.name !== "cib") {
    throw new ToolError(
      TOOL_EXIT_CODES.protocol,
      "This tool can only check complete configurations (i.e. those starting with <cib>).",
    );
  }
  if (given.has("save")) deliver(session, given.get("save"), source.text);
  const { configuration, problems } = await examine(source, parsed.root);
  const all = [...problems.map(graded), ...(problems.some(isError) ? [] : checkFencing(configuration))];
  // Nobody has the text of a live CIB before them.
  const isUnseen = given.has("live") && !session.env.CIB_file;
  for (const problem of given.has("quiet") ? [] : abridged(all)) {
    session.warn(formatProblem(isUnseen ? { ...problem, at: undefined } : problem));
  }
  if (all.some(isError)) throw new SystoleError("invalid", "Errors found during check: config not valid");
}

async function readInput(given: Flags, session: Session): Promise<Source> {
  const origin = lastOf(given, ["live", "file", "pipe", "text"]);
  switch (origin) {
    case undefined:
      throw new SystoleError("failed", "No configuration source specified. Use --help for usage information.");
    case "live":
      return { name: session.env.CIB_file ?? "the CIB", text: await (await session.cib()).xml() };
    case "text":
      return { name: "--xml-text", text: given.get("text") ?? "" };
    case "file":
    case "pipe":
      return readSourceFile(given.get(origin) || "-").catch((error: unknown) => {
        throw new SystoleError("failed", messageOf(error));
      });
  }
}

function graded(problem: Problem): Problem {
  return FAILING_SLIPS.some((pattern) => pattern.test(problem.cause)) ? { ...problem, severity: "error" } : problem;
}

function checkFencing(configuration: Configuration): Problem[] {
  const { fencingEnabled, watchdogDevice } = clusterSettings(configuration);
  if (!fencingEnabled || watchdogDevice || fenceDevicesOf(configuration).length > 0) return [];
  const cause = "Fencing is on, and no STONITH resources have been defined.";
  return [{ severity: "error", cause, remedy: "Configure one, or set stonith-enabled=false." }];
}
