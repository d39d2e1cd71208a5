// The `configure` commands that take configuration in: single statements, `load`, `rollback`, `restore`, `commit` and `verify`.
import { didYouMean, quote } from "../cib/problem.ts";
import { emptyConfiguration } from "../cib/resources.ts";
import { closest } from "../cib/suggest.ts";
import { readBackup } from "../client/backups.ts";
import { SystoleError } from "../client/errors.ts";
import { rehearse, submitTo, throwOnSyntaxErrors } from "../client/load.ts";
import { keepingNodes, type Proposal, proposeAddition, proposeLoad } from "../client/proposals.ts";
import { proposeRestore, proposeRollback } from "../client/restoring.ts";
import { readSourceFile } from "../client/source-file.ts";
import { readCrmArguments } from "../formats/crm/read.ts";
import { chooseWord, expectWords, readVersion } from "./command.ts";
import { storedConfiguration, workingConfiguration } from "./configure-working.ts";
import type { Context } from "./context.ts";
import { reportEdit } from "./outcome.ts";

/** crmsh's `push` is systole's `replace`. Its own `replace` keeps the nodes. */
const MODES = ["update", "replace", "push"] as const;

/** `words` begin with the statement's keyword. */
export async function add(context: Context, words: readonly string[]): Promise<void> {
  await change(context, proposeAddition(readCrmArguments(words)));
}

/** The content tells the format, so crmsh's `xml` before the mode says nothing new. */
export async function load(context: Context, typed: readonly string[]): Promise<void> {
  const words = typed[0] === "xml" ? typed.slice(1) : typed;
  expectWords("load", words, ["update|replace|push", "FILE"]);
  const [word = "", file = ""] = words;
  const mode = MODES.find((candidate) => candidate === word);
  if (mode === undefined) {
    const remedy = didYouMean(closest(word, MODES)) ?? "Use update or replace.";
    throw new SystoleError("usage", `${quote(word)} is not a way to load. ${remedy}`);
  }
  if (/^(https?|ftp):\/\//.test(file)) {
    throw new SystoleError("usage", 'Loading from a URL is not supported. Fetch it, and pipe it to "-".');
  }
  const proposal = proposeLoad(mode === "update" ? mode : "replace", [await readSourceFile(file)]);
  await change(context, mode === "replace" && context.options.crm ? keepingNodes(proposal) : proposal);
}

export async function rollback(context: Context, number: string): Promise<void> {
  const version = readVersion(number);
  const { configuration } = await (await context.client()).version(version);
  await change(context, proposeRollback(configuration));
}

export async function restore(context: Context, file: string): Promise<void> {
  const backup = readBackup(await readSourceFile(file));
  const { cluster } = await context.client();
  await change(context, proposeRestore(backup, cluster));
}

export async function verify(context: Context, file: string | undefined): Promise<void> {
  const warnings = await (file === undefined ? verifyCluster(context) : verifyFile(context, file));
  context.output.note(...warnings);
  context.output.result({ valid: true, warnings }, context.options.crm ? [] : ["Found no mistakes."]);
}

/** Stores it, or adds it to what a shell or a script gathers. */
export async function change(context: Context, proposal: Proposal): Promise<void> {
  const { pending } = context.options;
  if (!pending) return store(context, proposal);
  throwOnSyntaxErrors(proposal);
  // What it cannot do at all is said now, rather than at the commit.
  proposal.apply(await workingConfiguration(context));
  pending.add(proposal);
}

export async function commit(context: Context, words: readonly string[]): Promise<void> {
  const { pending } = context.options;
  const options = { force: isForced(words) || context.options.force };
  if (!pending || pending.isEmpty) {
    context.output.note("There is nothing to commit.");
    return;
  }
  const edited = await submitTo(await context.cib(), pending.whole, options);
  pending.seal();
  pending.forgetSealed();
  await reportEdit(context, edited);
}

/** Reads the words after `commit`. It is redone on the latest configuration, so crmsh's `replace` has nothing to override. */
export function isForced(words: readonly string[]): boolean {
  return words
    .map((word) => chooseWord(word.replace(/^(-F|--force)$/, "force"), ["force", "replace"]))
    .includes("force");
}

export async function store(context: Context, proposal: Proposal): Promise<void> {
  try {
    await reportEdit(context, await submitTo(await context.cib(), proposal, context.options));
  } catch (error) {
    // A mistake in the text is worth hearing of, with or without a cluster.
    if (isUnreachable(error)) throwOnSyntaxErrors(proposal);
    throw error;
  }
}

/** As if all of it were new, so that nothing passes for having been reported before. */
async function verifyCluster(context: Context): Promise<string[]> {
  const { pending } = context.options;
  if (pending && !pending.isEmpty) return rehearse(await storedConfiguration(context), pending.whole, context.options);
  const configuration = await storedConfiguration(context);
  const proposal = { drafts: [], lenient: true, apply: () => ({ configuration, problems: [] }) };
  return rehearse(emptyConfiguration(), proposal, context.options);
}

async function verifyFile(context: Context, file: string): Promise<string[]> {
  const proposal = proposeLoad("update", [await readSourceFile(file)]);
  const current = await workingConfiguration(context).catch((error: unknown) => {
    if (!isUnreachable(error)) throw error;
    context.output.note("No cluster is reachable, so the file is checked alone.");
    return emptyConfiguration();
  });
  return rehearse(current, proposal, context.options);
}

function isUnreachable(error: unknown): boolean {
  return error instanceof SystoleError && error.kind === "unreachable";
}
