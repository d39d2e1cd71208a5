import { SystoleError } from "../client/errors.ts";
import { stopped } from "../client/goals.ts";
import { deleteObjects } from "../client/objects.ts";
import { cleanedUp } from "../client/removal.ts";
import { waitForStock } from "../client/stock.ts";
import type { Context } from "./context.ts";

export async function remove(context: Context, ids: readonly string[]): Promise<void> {
  const { output, options } = context;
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
