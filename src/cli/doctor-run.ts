import { CommanderError } from "commander";
import { type Diagnosis, diagnose, type Finding } from "../client/doctor/diagnosis.ts";
import { examine } from "../client/doctor/examination.ts";
import { EXIT_CODES } from "../client/errors.ts";
import type { Context } from "./context.ts";
import { type Line, paint } from "./output.ts";

const COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const;
const COMMANDS_LISTED = 5;

export async function runDoctor(context: Context): Promise<void> {
  const client = await context.client();
  const examination = await examine(client, client.deadline());
  const diagnosis = diagnose(examination);
  context.output.result(diagnosis, diagnosisLines(diagnosis, context.options.verbose));
  if (diagnosis.healthy) return;
  // The findings are the answer, so no error is printed after them.
  throw new CommanderError(EXIT_CODES[examination.facts.overview ? "failed" : "unreachable"], "systole.findings", "");
}

function diagnosisLines(diagnosis: Diagnosis, isWhole = false): Line[] {
  const gaps = diagnosis.unchecked.map(({ what, why }): Line => [paint("bold", "not checked"), ` ${what}: ${why}.`]);
  return [
    ...diagnosis.findings.flatMap((finding) => findingLines(finding, isWhole)),
    ...(gaps.length > 0 ? [...gaps, ""] : []),
    tallyOf(diagnosis),
  ];
}

function findingLines({ check, severity, message, advice, commands }: Finding, isWhole: boolean): Line[] {
  const shown = isWhole ? commands : commands.slice(0, COMMANDS_LISTED);
  const more = commands.length - shown.length;
  return [
    [paint(COLOURS[severity], severity), " ", paint("bold", check)],
    `  ${message}`,
    ...(advice === undefined ? [] : [`  ${advice}`]),
    ...shown.map((command) => `    ${command}`),
    ...(more > 0 ? [[paint("dim", `    and ${more} more, which --verbose lists`)]] : []),
    "",
  ];
}

function tallyOf({ healthy, findings, unchecked }: Diagnosis): Line {
  if (healthy) return [paint("green", `Nothing to mend${unchecked.length > 0 ? " in what could be checked" : ""}.`)];
  const counts = (["error", "warning"] as const).flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count === 0 ? [] : `${count} ${severity}${count === 1 ? "" : "s"}`;
  });
  return `Found ${counts.join(" and ")}.`;
}
