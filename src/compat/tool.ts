// What all of Pacemaker's tools have in common.
import { quote } from "../cib/problem.ts";
import { thisRelease } from "../system/release.ts";
import { describeFlags, readFlags, usage, type Flag, type Given } from "./flags.ts";

/** The release whose tools these stand in for. Agents choose their calls by it. */
const PACEMAKER_VERSION = "2.1.5";

const COMMON = {
  format: { spellings: "--output-as", value: "text", help: "the only format there is" },
  verbose: { spellings: "-V --verbose", help: "has no effect" },
  version: { spellings: "-$ --version", help: "print the version" },
  help: { spellings: "-h --help | -? --help-all", help: "print this" },
};

export interface Session {
  /** The directory of the node, or of a local cluster. */
  readonly dir: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly print: (line: string) => void;
  readonly warn: (line: string) => void;
}

/** It fails by throwing a `SystoleError` or a `ToolError`. */
export type Tool = (name: string, words: readonly string[], session: Session) => Promise<void>;

/** For the exit codes that only Pacemaker's tools have. */
export class ToolError extends Error {
  readonly exitCode: number;

  constructor(exitCode: number, message: string) {
    super(message);
    this.exitCode = exitCode;
  }
}

interface ToolSpec<Name extends string> {
  readonly summary: string;
  readonly flags: Readonly<Record<Name, Flag>>;
  readonly run: (given: Given<Name>, session: Session) => Promise<void> | void;
}

export function defineTool<Name extends string>({ summary, flags, run }: ToolSpec<Name>): Tool {
  return async (name, words, session) => {
    const all = { ...flags, ...COMMON };
    const given = readFlags<Name | keyof typeof COMMON>(all, words);
    const format = given.get("format") ?? "text";
    if (format !== "text") throw usage(`--output-as=${quote(format)} is not supported. Leave it out.`);
    if (given.has("help")) {
      session.print([`Usage: ${name} [options]`, "", summary, "", "Options:", ...describeFlags(all)].join("\n"));
    } else if (given.has("version")) {
      session.print(`Pacemaker ${PACEMAKER_VERSION}\nProvided by systole ${thisRelease()}`);
    } else {
      // Whoever sets these counts on the live cluster being left alone.
      const offline = ["CIB_file", "CIB_shadow"].find((variable) => session.env[variable]);
      if (offline) throw usage(`${offline} is not supported: this tool works on the live cluster only. Unset it.`);
      await run(given as Given<Name>, session);
    }
  };
}

/** The node that `--node` means. Undefined stands for the daemon's own. */
export function chosenNode(named: string | undefined, { env }: Session): string | undefined {
  const isOwn = named === undefined || ["", "auto", "localhost"].includes(named);
  return isOwn ? env.OCF_RESKEY_CRM_meta_on_node : named;
}
