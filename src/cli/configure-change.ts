// The `configure` commands that take configuration in: single statements, `load`, `rollback`, `restore` and `verify`.
import type { Configuration } from "../cib/configuration.ts";
import { didYouMean, quote } from "../cib/problem.ts";
import { emptyConfiguration } from "../cib/resources.ts";
import { closest } from "../cib/suggest.ts";
import { readBackup } from "../client/backups.ts";
import type { Receipt } from "../client/client.ts";
import { SystoleError } from "../client/errors.ts";
import { rehearse, submit, throwOnSyntaxErrors } from "../client/load.ts";
import { type Proposal, proposeAddition, proposeLoad } from "../client/proposals.ts";
import { proposeRestore, proposeRollback } from "../client/restoring.ts";
import { readSourceFile } from "../client/source-file.ts";
import { readCrmArguments } from "../formats/crm/read.ts";
import { readVersion } from "./command.ts";
import type { Context } from "./context.ts";
import { reportEdit } from "./outcome.ts";

const MODES = ["update", "replace"] as const;

/** `words` begin with the statement's keyword. */
export async function add(context: Context, words: readonly string[]): Promise<void> {
  await reportEdit(context, await store(context, proposeAddition(readCrmArguments(words))));
}

export async function load(context: Context, word: string, file: string): Promise<void> {
  const mode = MODES.find((candidate) => candidate === word);
  if (mode === undefined) {
    const remedy = didYouMean(closest(word, MODES)) ?? "Use update or replace.";
    throw new SystoleError("usage", `${quote(word)} is not a way to load. ${remedy}`);
  }
  await reportEdit(context, await store(context, proposeLoad(mode, [await readSourceFile(file)])));
}

export async function rollback(context: Context, number: string): Promise<void> {
  const version = readVersion(number);
  const { configuration } = await (await context.client()).version(version);
  await reportEdit(context, await store(context, proposeRollback(configuration)));
}

export async function restore(context: Context, file: string): Promise<void> {
  const backup = readBackup(await readSourceFile(file));
  const { cluster } = await context.client();
  await reportEdit(context, await store(context, proposeRestore(backup, cluster)));
}

export async function verify(context: Context, file: string | undefined): Promise<void> {
  const warnings = await (file === undefined ? verifyCluster(context) : verifyFile(context, file));
  context.output.note(...warnings);
  context.output.result({ valid: true, warnings }, ["Found no mistakes."]);
}

async function store(context: Context, proposal: Proposal): Promise<Receipt> {
  try {
    return (await submit(await context.client(), proposal, context.options)).receipt;
  } catch (error) {
    // A mistake in the text is worth hearing of, with or without a cluster.
    if (isUnreachable(error)) throwOnSyntaxErrors(proposal);
    throw error;
  }
}

/** As if all of it were new, so that nothing passes for having been reported before. */
async function verifyCluster(context: Context): Promise<string[]> {
  const configuration = await currentConfiguration(context);
  const proposal = { drafts: [], lenient: true, apply: () => ({ configuration, problems: [] }) };
  return rehearse(emptyConfiguration(), proposal, context.options);
}

async function verifyFile(context: Context, file: string): Promise<string[]> {
  const proposal = proposeLoad("update", [await readSourceFile(file)]);
  const current = await currentConfiguration(context).catch((error: unknown) => {
    if (!isUnreachable(error)) throw error;
    context.output.note("No cluster is reachable, so the file is checked alone.");
    return emptyConfiguration();
  });
  return rehearse(current, proposal, context.options);
}

async function currentConfiguration(context: Context): Promise<Configuration> {
  return (await (await context.client()).configuration()).configuration;
}

function isUnreachable(error: unknown): boolean {
  return error instanceof SystoleError && error.kind === "unreachable";
}
