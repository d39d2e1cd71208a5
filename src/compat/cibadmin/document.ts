// The tree that cibadmin works on, read from the cluster or from `CIB_file`, and stored there again.
import type { Configuration } from "../../cib/configuration.ts";
import { formatProblem, type Problem, quote } from "../../cib/problem.ts";
import type { ClusterStatus } from "../../cib/status.ts";
import { invalid, rewriteCibFile, withoutKnown } from "../../client/cib-file.ts";
import { itemReaderFor, printEdition, withUntouchedParts } from "../../client/cib-xml.ts";
import type { Client, Receipt } from "../../client/client.ts";
import { SystoleError } from "../../client/errors.ts";
import { fencesToKeep, keptFenceWarning } from "../../client/local-fences.ts";
import { isError } from "../../client/problems.ts";
import type { Source } from "../../formats/source.ts";
import { parseDocument, setAttribute } from "../../formats/xml/document.ts";
import { serialise } from "../../formats/xml/markup.ts";
import { type Cib, readCib } from "../../formats/xml/read.ts";
import type { Element } from "../../formats/xml/tree.ts";
import type { Session } from "../tool.ts";
import { checkSchema, examine } from "./checks.ts";
import { compareEpochs, raiseEpoch } from "./operations.ts";
import { statusSteps, type Step } from "./status.ts";

/** Changes the tree in place. It runs again, on a newer tree, if another edit came first. */
export type TreeEdit = (root: Element) => void;

/** What a live cluster must know of an edit. */
export interface Reach {
  /** Otherwise what it does to the status is passed over. A whole CIB brings one that is as old as its file. */
  readonly editsStatus: boolean;
  /** Like `configure load replace`, it spares a local cluster's fence device. */
  readonly isWholesale: boolean;
}

export function parse(source: Source): Element {
  const parsed = parseDocument(source);
  if ("root" in parsed) return parsed.root;
  throw new SystoleError("invalid", `Couldn't parse input from ${source.name}.`, [parsed.problem]);
}

export async function readTree(session: Session, needsStatus: boolean): Promise<Element> {
  const cib = await session.cib();
  if (needsStatus || !cib.client) return parse({ name: session.env.CIB_file ?? "the CIB", text: await cib.xml() });
  const status = await membersOf(cib.client);
  return parse({ name: "the CIB", text: printEdition(await cib.client.configuration(), status) });
}

/** Enough of a status to list every node. */
async function membersOf(client: Client): Promise<ClusterStatus> {
  const { lastKnownStatus } = await import("../../client/last-known.ts");
  return lastKnownStatus({ ...(await client.status()), resources: [] });
}

export async function editTree(session: Session, edit: TreeEdit, reach: Reach): Promise<void> {
  const cib = await session.cib();
  const path = session.env.CIB_file ?? "";
  const { warnings } = cib.client
    ? await editCluster(session, cib.client, edit, reach)
    : await rewriteCibFile(path, { name: path, text: await cib.xml() }, (source) => editText(source, edit));
  for (const warning of unplaced(warnings)) session.warn(formatProblem(warning));
}

/** All that the edit does not touch stays, whether or not systole knows it. */
async function editText(source: Source, edit: TreeEdit): Promise<{ text: string; warnings: Problem[] }> {
  const [before, after] = [parse(source), parse(source)];
  edit(after);
  if (serialise(before) === serialise(after)) return { text: source.text, warnings: [] };
  const isReconfigured = configurationOf(before) !== configurationOf(after);
  const problems = isReconfigured ? withoutKnown(await problemsOf(after), await problemsOf(before)) : [];
  if (problems.some(isError)) throw invalid(problems.filter(isError));
  if (compareEpochs(after, before) <= 0) {
    for (const name of ["admin_epoch", "epoch"]) setAttribute(after, name, before.attributes[name]);
    if (isReconfigured) raiseEpoch(after);
    setAttribute(after, "num_updates", String(isReconfigured ? 0 : Number(before.attributes.num_updates ?? 0) + 1));
  }
  const warnings: Problem[] = source.text.includes("<!--")
    ? [{ severity: "warning", cause: `The comments in ${source.name} are not kept.` }]
    : [];
  return { text: `${serialise(after)}\n`, warnings };
}

async function problemsOf(root: Element): Promise<Problem[]> {
  if (root.attributes["validate-with"] === "none") return [];
  return unplaced((await examine(sourceOf(root), root)).problems);
}

async function editCluster(
  session: Session,
  client: Client,
  edit: TreeEdit,
  { editsStatus, isWholesale }: Reach,
): Promise<Pick<Receipt, "warnings">> {
  const status = editsStatus ? (await (await session.cib()).scene()).status : await membersOf(client);
  let trees: readonly [before: Element, after: Element] | undefined;
  let steps: Step[] = [];
  let doubts: Problem[] = [];
  const change = async (stored: Configuration, version: number): Promise<Configuration> => {
    const source = { name: "the CIB", text: printEdition({ configuration: stored, version }, status) };
    const [before, after] = (trees = [parse(source), parse(source)]);
    edit(after);
    steps = editsStatus ? statusSteps(session, client, before, after) : [];
    if (configurationOf(before) === configurationOf(after)) return stored;
    const reconfigured = await reconfigure(stored, before, after, isWholesale);
    doubts = reconfigured.warnings;
    return reconfigured.configuration;
  };
  const { changes, warnings } = await client.edit(change, undefined, true);
  if (trees === undefined) return { warnings };
  const [before, after] = trees;
  for (const step of steps) await step();
  if (changes.length === 0 && compareEpochs(after, before) > 0) await client.bump();
  return { warnings: [...doubts, ...warnings, ...(isWholesale ? [] : headerWarnings(before, after))] };
}

async function reconfigure(
  stored: Configuration,
  before: Element,
  after: Element,
  isWholesale: boolean,
): Promise<{ configuration: Configuration; warnings: Problem[] }> {
  const [shown, edited] = [await modelOf(before), await modelOf(after)];
  const problems = withoutKnown(
    [...checkSchema(after), ...edited.problems],
    [...checkSchema(before), ...shown.problems],
  );
  if (problems.some(isError)) throw invalid(unplaced(problems.filter(isError)));
  const wanted = withUntouchedParts(stored, shown.configuration, edited.configuration);
  const kept = isWholesale ? fencesToKeep(stored, wanted) : [];
  return {
    configuration: { ...wanted, resources: [...kept, ...wanted.resources], xmlIds: edited.xmlIds() },
    warnings: [...problems, ...kept.map(keptFenceWarning)],
  };
}

function headerWarnings(before: Element, after: Element): Problem[] {
  return Object.keys(after.attributes)
    .filter((name) => name !== "epoch" && name !== "num_updates" && after.attributes[name] !== before.attributes[name])
    .map((name) => ({ severity: "warning", cause: `A live cluster does not keep the ${quote(name)} of <cib>.` }));
}

async function modelOf(root: Element): Promise<Cib> {
  const source = sourceOf(root);
  return readCib(source, await itemReaderFor(source));
}

function sourceOf(root: Element): Source {
  const children = root.children.map((child) => (child.name === "status" ? { ...child, children: [] } : child));
  return { name: "the CIB", text: serialise({ ...root, children }) };
}

/** Their places are in a text that nobody has seen. */
function unplaced(problems: readonly Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, at: undefined }));
}

function configurationOf({ children }: Element): string {
  return children.map((child) => (child.name === "status" ? "" : serialise(child))).join("");
}
