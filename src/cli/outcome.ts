// How a command that changes something ends: it warns, waits unless told not to, and says what holds now.
import { formatProblem } from "../cib/problem.ts";
import type { Receipt, Underway } from "../client/client.ts";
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
  const { version, changes, goal } = underway;
  warnAbout(context, underway);
  const waited = context.options.wait !== false;
  const { data, lines } = waited
    ? view(await (await context.client()).waitFor(goal, underway))
    : { data: {}, lines: [] };
  context.output.result({ version, changes, waited, ...data, ...extra.data }, [...lines, ...extra.lines]);
}

/** For a command that edits the configuration, and so waits only under --wait. */
export async function reportEdit(context: Context, receipt: Receipt): Promise<void> {
  const { version, changes } = receipt;
  warnAbout(context, receipt);
  const waited = context.options.wait === true;
  if (waited) await (await context.client()).settle(receipt);
  context.output.result({ version, changes, waited }, changes.length > 0 ? changes : ["Nothing to change."]);
}

/** In the words that scripts read. A group runs wherever a member does. */
export function resourcesView(ids: readonly string[]): (overview: Overview) => View {
  return (overview) => {
    const isNamed = (id: string) => (resource: ResourceOverview) => resource.id === id || resource.group === id;
    const lines = ids.flatMap((id) => {
      const instances = overview.resources.filter(isNamed(id)).flatMap((resource) => resource.instances);
      const nodes = [...new Set(instances.map(({ node }) => node))];
      if (nodes.length === 0) return [`resource ${id} is NOT running`];
      return nodes.map((node) => `resource ${id} is running on: ${node}`);
    });
    return { data: { resources: overview.resources.filter((one) => ids.some((id) => isNamed(id)(one))) }, lines };
  };
}

function warnAbout({ output }: Context, { warnings }: Receipt): void {
  output.note(...warnings.map(formatProblem));
}
