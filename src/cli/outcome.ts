// How a command that changes something ends: it warns, waits unless told not to, and says what holds now.
import { formatProblem } from "../cib/problem.ts";
import type { Edited } from "../client/cib-access.ts";
import type { Receipt, Underway } from "../client/client.ts";
import { observed, untagged } from "../client/observed.ts";
import type { Overview, ResourceOverview } from "../cluster/overview.ts";
import type { Context } from "./context.ts";
import type { Line } from "./output.ts";

/** The part of an overview that a command is about. */
export interface View {
  readonly data: object;
  readonly lines: readonly Line[];
}

/** For a command that asks for a state. `extra` is shown whether or not it waits. */
export async function awaitOutcome(
  context: Context,
  underway: Underway,
  view: (overview: Overview) => View,
  extra: View = { data: {}, lines: [] },
): Promise<void> {
  const { version, change, changes, goal } = underway;
  warnAbout(context, underway);
  const waited = context.options.wait !== false;
  const { data, lines } = waited
    ? view(await (await context.client()).waitFor(goal, underway))
    : { data: {}, lines: [] };
  context.output.result({ version, change, changes, waited, ...data, ...extra.data }, [...lines, ...extra.lines]);
}

/** For a command that edits the configuration, and so waits only under --wait. */
export async function reportEdit(context: Context, edited: Receipt | Edited): Promise<void> {
  const { version, changes } = edited;
  const { wait, crm } = context.options;
  warnAbout(context, edited);
  const receipt = "seenFrom" in edited ? edited : edited.receipt;
  const waited = receipt !== undefined && (wait === true || crm?.settles === true);
  if (waited) await (await context.client()).settle(receipt);
  const lines = changes.length > 0 ? changes : ["Nothing to change."];
  context.output.result({ version, change: receipt?.change, changes, waited }, crm ? [] : lines);
}

/** In the words that scripts read. A group runs wherever a member does. A tag stands for each of its members. */
export function resourcesView(ids: readonly string[]): (overview: Overview) => View {
  return (overview) => {
    const named = ids.flatMap((id) => untagged(overview, id)).map((id) => ({ id, parts: observed(overview, id) }));
    const resources = [...new Set(named.flatMap(({ parts }) => parts))];
    return { data: { resources }, lines: named.flatMap(({ id, parts }) => whereLines(id, parts)) };
  };
}

function whereLines(id: string, parts: readonly ResourceOverview[]): string[] {
  const instances = parts.flatMap((resource) => resource.instances);
  if (instances.length === 0) return [`resource ${id} is NOT running`];
  const promotedOn = new Set(instances.filter(({ role }) => role === "Promoted").map(({ node }) => node));
  const nodes = [...new Set(instances.map(({ node }) => node))];
  return nodes.map((node) => `resource ${id} is running on: ${node}${promotedOn.has(node) ? " Promoted" : ""}`);
}

function warnAbout({ output }: Context, { warnings }: Pick<Receipt, "warnings">): void {
  output.note(...warnings.map(formatProblem));
}
