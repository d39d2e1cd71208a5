// Where crmsh's commands are not spelled as systole's, under the name `crm`.
import { SystoleError } from "../../client/errors.ts";
import { chooseWord } from "../command.ts";

const STATUS_FLAGS = {
  bynode: "-n",
  inactive: "-r",
  ops: "-o",
  timing: "-t",
  failcounts: "-f",
  verbose: "-V",
  quiet: "-Q",
  xml: "--output-as=xml",
  simple: "-s",
  tickets: "-c",
  noheaders: "-D",
  detail: "-R",
  brief: "-b",
  full: "-ncrft",
} as const;

const UNSUPPORTED = new Map([
  ["cib", "For a trial, set CIB_file to a copy."],
  ["cibstatus", 'Use "systole simulate".'],
  ["corosync", "systole does not use Corosync."],
  ["options", ""],
  ["report", ""],
  ["script", ""],
]);

/** The call of crm_mon that `crm status` stands for. */
export function monitorCall(words: readonly string[]): string[] {
  const names = Object.keys(STATUS_FLAGS) as (keyof typeof STATUS_FLAGS)[];
  return ["crm_mon", "-1", "-r", ...words.map((word) => STATUS_FLAGS[chooseWord(word, names)])];
}

/** Takes the words of a command at the top level. */
export function translate(words: readonly string[]): readonly string[] {
  const [first = "", second = "", ...rest] = words;
  const remedy = UNSUPPORTED.get(first);
  if (remedy !== undefined) throw new SystoleError("usage", `"crm ${first}" is not supported. ${remedy}`.trim());
  if (first === "verify") return ["configure", "verify"];
  if (first === "site" && second === "ticket") return ["ticket", ...rest];
  if (first !== "maintenance") return words;
  const isOn = chooseWord(second, ["on", "off"]) === "on";
  return rest.length > 0
    ? ["resource", "maintenance", ...rest, second]
    : ["configure", "property", `maintenance-mode=${String(isOn)}`];
}
