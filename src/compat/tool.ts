// What all of Pacemaker's tools have in common.
import { PACEMAKER_VERSION } from "../cib/pacemaker.ts";
import { quote } from "../cib/problem.ts";
import type { CibAccess } from "../client/cib-access.ts";
import type { Client } from "../client/client.ts";
import { thisRelease } from "../system/release.ts";
import { describeFlags, mentionsIn, readFlags, usage, type Flag, type Given } from "./flags.ts";

const COMMON = {
  format: { spellings: "--output-as", value: "FORMAT", help: "text, unless the tool has others" },
  verbose: { spellings: "-V --verbose", help: "has no effect" },
  version: { spellings: "-$ --version", help: "print the version" },
  help: { spellings: "-h --help | -? --help-all", help: "print this" },
};

export interface Session {
  /** The directory of the node, or of a local cluster. */
  readonly dir: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** As `--output-as` names it. */
  readonly format: string;
  readonly print: (line: string) => void;
  /** As `print`, but adds no line end. */
  readonly write: (text: string) => void;
  readonly warn: (line: string) => void;
  /** As `warn`, but without the tool's name in front. */
  readonly complain: (line: string) => void;
  /** The live cluster or `CIB_file`, opened on first use. */
  readonly cib: (timeoutMs?: number) => Promise<CibAccess>;
}

/** It fails by throwing a `SystoleError` or a `ToolError`. */
export type Tool = (name: string, words: readonly string[], session: Session) => Promise<void>;

/** The exit codes that only Pacemaker's tools have. The others are a `SystoleError`'s. */
export const TOOL_EXIT_CODES = {
  unimplemented: 3,
  software: 70,
  protocol: 76,
  old: 103,
  badPatch: 104,
  unsafe: 107,
  multiple: 109,
} as const;

/** A failure with one of those codes, or with an agent's. */
export class ToolError extends Error {
  readonly exitCode: number;

  constructor(exitCode: number, message: string) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** The command line as it was typed. */
export interface Call<Name extends string = string> {
  readonly line: string;
  /** For flags that may be repeated. */
  readonly mentions: readonly (readonly [Name, string])[];
}

interface ToolSpec<Name extends string> {
  readonly summary: string;
  readonly flags: Readonly<Record<Name, Flag>>;
  /** What `--output-as` may name, besides text. */
  readonly formats?: readonly string[];
  /** It honours `CIB_file`. */
  readonly usesCib?: true;
  readonly run: (given: Given<Name>, session: Session, call: Call<Name>) => Promise<void> | void;
}

export function defineTool<Name extends string>(spec: ToolSpec<Name>): Tool {
  const { summary, flags, formats = [], usesCib, run } = spec;
  return async (name, words, session) => {
    const all = { ...flags, ...COMMON };
    const given = readFlags<Name | keyof typeof COMMON>(all, words);
    const format = given.get("format") ?? "text";
    if (format !== "text" && !formats.includes(format))
      throw usage(`--output-as=${quote(format)} is not supported. Leave it out.`);
    if (given.has("help")) {
      session.print([`Usage: ${name} [options]`, "", summary, "", "Options:", ...describeFlags(all)].join("\n"));
    } else if (given.has("version")) {
      session.print(`Pacemaker ${PACEMAKER_VERSION}\nProvided by systole ${thisRelease()}`);
    } else {
      // Whoever sets these counts on the live cluster being left alone.
      const offline = ["CIB_file", "CIB_shadow"].find((variable) => session.env[variable]);
      if (offline && !usesCib)
        throw usage(`${offline} is not supported: this tool works on the live cluster only. Unset it.`);
      const mentions = mentionsIn<string>(all, words) as [Name, string][];
      await run(given as Given<Name>, { ...session, format }, { line: [name, ...words].join(" "), mentions });
    }
  };
}

/** For a tool that does not honour `CIB_file`. */
export async function liveClient(session: Session, timeoutMs?: number): Promise<Client> {
  const { client } = await session.cib(timeoutMs);
  if (!client) throw usage("This works on the live cluster only. Unset CIB_file.");
  return client;
}

/** The node that `--node` means. Undefined stands for the daemon's own. */
export function chosenNode(named: string | undefined, { env }: Session): string | undefined {
  const isOwn = named === undefined || ["", "auto", "localhost"].includes(named);
  return isOwn ? env.OCF_RESKEY_CRM_meta_on_node : named;
}
