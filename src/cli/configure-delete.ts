import { primitivesOf } from "../cib/resources.ts";
import { resourceSettings } from "../cib/settings.ts";
import { SystoleError } from "../client/errors.ts";
import { stopped } from "../client/goals.ts";
import { deleteObjects, proposeDeletion } from "../client/objects.ts";
import type { Proposal } from "../client/proposals.ts";
import { cleanedUp } from "../client/removal.ts";
import { waitForStock } from "../client/stock.ts";
import { change } from "./configure-change.ts";
import { workingConfiguration } from "./configure-working.ts";
import type { Context } from "./context.ts";

export async function remove(context: Context, ids: readonly string[]): Promise<void> {
  const { output, options } = context;
  const proposal = proposeDeletion(ids, { asCrmsh: options.crm !== undefined });
  if (options.crm) await requireVanishingStopped(context, proposal);
  if (options.crm || options.pending) return change(context, proposal);
  const client = await context.client();
  const { receipt, alsoDeleted, primitives, unmanaged, ungrouped, outgoing } = await deleteObjects(client, ids);
  output.say(`Deleted ${ids.join(", ")}.`);
  if (alsoDeleted.length > 0) output.say(`Also deleted, as they cannot stand alone: ${alsoDeleted.join(", ")}.`);
  if (ungrouped.length > 0) output.say(`Still configured, outside any group or clone: ${ungrouped.join(", ")}.`);
  for (const id of unmanaged) output.warn(`${id} was unmanaged and running. Deleting it stops it.`);
  try {
    if (options.wait !== false && primitives.length > 0) await client.waitFor(stopped(primitives), receipt);
    if (options.wait !== false && outgoing.length > 0) await waitForStock(client, cleanedUp(outgoing), receipt);
  } catch (error) {
    if (!(error instanceof SystoleError)) throw error;
    throw new SystoleError(error.kind, `The deletion is stored, but not carried out. ${error.message}`, error.problems);
  }
  if (options.wait === true) await client.settle(receipt);
  output.result({ version: receipt.version, deleted: ids, alsoDeleted, ungrouped }, []);
}

/** A primitive that is asked to stop may go at once: the cluster sees the stop through. */
export async function requireVanishingStopped(context: Context, proposal: Proposal): Promise<void> {
  const before = await workingConfiguration(context);
  const staying = new Set(primitivesOf(proposal.apply(before).configuration).map(({ primitive }) => primitive.id));
  const vanishing = primitivesOf(before)
    .filter(({ primitive }) => !staying.has(primitive.id))
    .filter(({ primitive, parents }) => resourceSettings(before, primitive, parents).targetRole !== "Stopped")
    .map(({ primitive }) => primitive.id);
  await requireStopped(context, vanishing, "deleted");
}

export async function requireStopped(context: Context, ids: readonly string[], deed: string): Promise<void> {
  if (ids.length === 0 || context.options.force) return;
  const overview = await (await context.cib()).client?.freshStatus();
  const running = overview?.resources.find(({ id, instances }) => ids.includes(id) && instances.length > 0);
  if (running === undefined) return;
  throw new SystoleError("failed", `${running.id} is running, so it cannot be ${deed}. Stop it, or use --force.`);
}
