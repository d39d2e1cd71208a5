// `apply`, `delete`, `scale`, `volume reuse` and `volume abandon`.
import { findItem, phaseOf } from "../cib/inventory/lookup.ts";
import { keyOf, readKey } from "../cib/inventory/names.ts";
import { formatProblem, quote } from "../cib/problem.ts";
import type { Receipt } from "../client/client.ts";
import { SystoleError } from "../client/errors.ts";
import { reuse, scaleSets } from "../client/inventory-edits.ts";
import { typeNameOf } from "../client/kinds.ts";
import { readPaths } from "../client/manifest-files.ts";
import { abandon, cleanedUp, deleteItems, type Removal } from "../client/removal.ts";
import { readNamespace, readSelection, type Entry, type Scope, type Selection } from "../client/selection.ts";
import { waitForStock, type Stock } from "../client/stock.ts";
import type { Context } from "./context.ts";
import { sourceText } from "./inventory-cells.ts";

const DELETE_ADVICE = 'To delete a resource or a constraint, use "systole configure delete".';

export interface ApplyOptions {
  readonly filename?: readonly string[];
  readonly recursive?: boolean;
  readonly namespace?: string;
}

export interface DeleteOptions extends ApplyOptions, Scope {
  readonly all?: boolean;
  readonly ignoreNotFound?: boolean;
}

export interface ScaleOptions {
  readonly replicas?: string;
  readonly namespace?: string;
}

export async function apply(context: Context<ApplyOptions>): Promise<void> {
  const { filename, recursive, namespace, force } = context.options;
  if (filename === undefined)
    throw new SystoleError("usage", 'Name a file with -f FILE, or standard input with "-f -".');
  const { applyManifests, readBatch } = await import("../client/apply.ts");
  const batch = readBatch(await readPaths(filename, recursive), readNamespace(namespace));
  const { receipt, results } = await applyManifests(await context.client(), batch, { force });
  const objects = results.map(({ section, key, result }) => ({ type: typeNameOf(section), key, result }));
  const lines = objects.map(({ type, key, result }) => `${type}/${readKey(key).name} ${result}`);
  await conclude(context, receipt, { objects }, batch.isManifestsOnly ? lines : [...lines, ...receipt.changes]);
}

export async function remove(context: Context<DeleteOptions>, words: readonly string[]): Promise<void> {
  const { options, output } = context;
  const selection = await whatToDelete(options, words);
  const client = await context.client();
  const removal = await deleteItems(client, selection, options.ignoreNotFound).catch((error: unknown) => {
    if (!(error instanceof SystoleError) || error.kind !== "no-such-object") throw error;
    throw new SystoleError(error.kind, `${error.message} Nothing was deleted; --ignore-not-found passes over that.`);
  });
  const { receipt, deleted, dependents } = removal;
  const stock = await seeThrough(context, removal);
  const verb = stock ? "deleted" : "marked for deletion";
  const objects = deleted.map(({ section, item }) => ({ type: typeNameOf(section), key: keyOf(item) }));
  output.result({ version: receipt.version, changes: receipt.changes, waited: stock !== undefined, objects }, [
    ...deleted.map(({ section, item }) => `${typeNameOf(section)} ${JSON.stringify(item.name)} ${verb}`),
    ...(stock ? dependents.flatMap((entry) => (isAmong(deleted, entry) ? [] : fateOf(stock, entry))) : []),
  ]);
  if (deleted.length === 0 && !options.ignoreNotFound && !options.json) output.note("No resources found.");
}

async function whatToDelete(options: DeleteOptions, words: readonly string[]): Promise<Selection> {
  const { filename, recursive, namespace, all, selector, allNamespaces } = options;
  if (filename !== undefined) {
    if (words.length > 0 || all || allNamespaces || selector !== undefined) {
      throw new SystoleError("usage", "With -f, the files say what to delete. Give no kind, name, -l, -A or --all.");
    }
    const { readBatch } = await import("../client/apply.ts");
    const batch = readBatch(await readPaths(filename, recursive), readNamespace(namespace));
    if (!batch.isManifestsOnly) throw new SystoleError("usage", `"delete -f" takes only manifests. ${DELETE_ADVICE}`);
    return { type: "named", references: batch.named };
  }
  if (words.length === 0)
    throw new SystoleError("usage", `Say what to delete: KIND NAME, or -f FILE. ${DELETE_ADVICE}`);
  const selection = readSelection(words, options, DELETE_ADVICE);
  if (selection.type === "named" && all) throw new SystoleError("usage", "Give either names or --all, not both.");
  if (selection.type === "named" || all || selector !== undefined) return selection;
  throw new SystoleError("usage", "Say which to delete: by name, with -l LABELS, or with --all.");
}

/** Undefined under --no-wait. */
async function seeThrough(context: Context, { receipt, deleted, dependents }: Removal): Promise<Stock | undefined> {
  context.output.note(...receipt.warnings.map(formatProblem));
  if (context.options.wait === false) return undefined;
  const client = await context.client();
  try {
    const stock = await waitForStock(client, cleanedUp([...deleted, ...dependents]), receipt);
    if (context.options.wait === true) await client.settle(receipt);
    return stock;
  } catch (error) {
    if (!(error instanceof SystoleError)) throw error;
    throw new SystoleError(error.kind, `The deletion is stored, but not carried out. ${error.message}`, error.problems);
  }
}

function isAmong(entries: readonly Entry[], { item }: Entry): boolean {
  return entries.some((entry) => entry.item === item);
}

/** What has become of the data of a deleted claim. */
function fateOf({ inventory }: Stock, { section, item }: Entry): string[] {
  if (section !== "volumes") return [];
  const volume = findItem(inventory, section, item.name);
  const title = `${typeNameOf(section)} ${JSON.stringify(item.name)}`;
  if (!volume)
    return [`${title} deleted${item.provisioned && item.reclaimPolicy === "Delete" ? ", with its data" : ""}`];
  return phaseOf(inventory, volume) === "Released" ? [`${title} released; its data stays`] : [];
}

export async function scale(context: Context<ScaleOptions>, words: readonly string[]): Promise<void> {
  const { replicas = "" } = context.options;
  if (!/^\d{1,9}$/.test(replicas)) {
    throw new SystoleError("usage", `--replicas takes a whole number${replicas ? `, not ${quote(replicas)}` : ""}.`);
  }
  const selection = readSelection(words, context.options);
  if (selection.type !== "named" || selection.references.some(({ section }) => section !== "sets")) {
    throw new SystoleError("usage", 'Name a StatefulSet, as in "systole scale sts db --replicas=3".');
  }
  const receipt = await scaleSets(await context.client(), selection, Number(replicas));
  const lines = selection.references.map(({ section, key }) => `${typeNameOf(section)}/${readKey(key).name} scaled`);
  await conclude(context, receipt, {}, lines);
}

export async function reuseVolume(context: Context<Scope>, name: string, claim?: string): Promise<void> {
  const namespace = readNamespace(context.options.namespace);
  const claimKey = claim === undefined ? undefined : keyOf(readKey(claim, namespace));
  const receipt = await reuse(await context.client(), name, claimKey);
  const taker = claimKey === undefined ? "any claim that it fits" : `the claim ${claimKey}`;
  await conclude(context, receipt, {}, [`${name} is open to ${taker}, with the data that it holds.`]);
}

export async function abandonVolume(context: Context, name: string): Promise<void> {
  await context.confirm(`Give up ${name}? Its claim will begin anew on another volume, without this one's data.`);
  const removal = await abandon(await context.client(), name);
  const waited = (await seeThrough(context, removal)) !== undefined;
  const { version, changes } = removal.receipt;
  const lines = removal.deleted.flatMap(({ section, item }) =>
    section === "volumes" ? `${name} is given up. Nothing was done to its storage, ${sourceText(item.source)}.` : [],
  );
  context.output.result({ version, changes, waited }, lines);
}

/** As `reportEdit`, in other words. They come before the wait, which may fail. */
async function conclude(context: Context, receipt: Receipt, data: object, lines: readonly string[]): Promise<void> {
  const { options, output } = context;
  const { version, changes, warnings } = receipt;
  output.note(...warnings.map(formatProblem));
  output.say(...lines);
  const waited = options.wait === true;
  if (waited) await (await context.client()).settle(receipt);
  output.result({ version, changes, waited, ...data }, []);
}
