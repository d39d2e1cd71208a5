// Scaling a set, and reusing a volume.
import { obstacleToReuse, reuseVolume, scaleSet } from "../cib/inventory/edits.ts";
import { claimOf, findItem, inventoryOf, volumeOf } from "../cib/inventory/lookup.ts";
import { keyOf } from "../cib/inventory/names.ts";
import { warning, type Problem } from "../cib/problem.ts";
import type { Client, Receipt } from "./client.ts";
import { SystoleError } from "./errors.ts";
import { cleanedUp } from "./removal.ts";
import { notFound, select, type Selection } from "./selection.ts";
import { waitForStock } from "./stock.ts";

export async function scaleSets(client: Client, selection: Selection, replicas: number): Promise<Receipt> {
  return client.edit((current) => {
    const sets = select(inventoryOf(current), selection).map(({ item }) => item);
    const going = sets.find(({ deleting }) => deleting);
    if (going) throw new SystoleError("failed", `${keyOf(going)} is being deleted. Nothing was changed.`);
    return sets.reduce((configuration, set) => scaleSet(configuration, keyOf(set), replicas), current);
  });
}

/** The claim need not exist yet. */
export async function reuse(client: Client, name: string, claimKey?: string): Promise<Receipt> {
  await waitOutHolder(client, name);
  let doubts: Problem[] = [];
  const receipt = await client.edit((current) => {
    const inventory = inventoryOf(current);
    if (!findItem(inventory, "volumes", name)) throw notFound(inventory, [{ section: "volumes", key: name }]);
    const claim = claimKey === undefined ? undefined : findItem(inventory, "claims", claimKey);
    const rival = claim && volumeOf(inventory, claim);
    const obstacle =
      obstacleToReuse(current, name) ?? (rival && `The claim ${keyOf(claim)} is bound to ${rival.name} already.`);
    if (obstacle !== undefined) throw new SystoleError("failed", `${obstacle} Nothing was changed.`);
    const isAwaited = claimKey !== undefined && !claim;
    doubts = isAwaited ? [warning({ id: name }, `There is no claim ${claimKey} yet, so ${name} is kept for it.`)] : [];
    return reuseVolume(current, name, claimKey);
  });
  return { ...receipt, warnings: [...receipt.warnings, ...doubts] };
}

/** After `delete --no-wait` the volume stays bound until the claim's consumers have stopped. */
async function waitOutHolder(client: Client, name: string): Promise<void> {
  const inventory = inventoryOf((await client.storedConfiguration()).configuration);
  const volume = findItem(inventory, "volumes", name);
  const item = volume && claimOf(inventory, volume);
  if (!item?.deleting) return;
  try {
    await waitForStock(client, cleanedUp([{ section: "claims", item }]), await client.request({ type: "sync" }));
  } catch (error) {
    if (!(error instanceof SystoleError)) throw error;
    throw new SystoleError(error.kind, `Nothing was changed, as ${name} is still bound. ${error.message}`);
  }
}
