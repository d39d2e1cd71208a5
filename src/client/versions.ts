// Earlier versions of the configuration, as far as the store still keeps them.
import type { Edition } from "../cluster/ledger.ts";
import { readAddress } from "../store/address.ts";
import { ClientStore } from "../store/client-store.ts";
import type { Client } from "./client.ts";
import { SystoleError } from "./errors.ts";

/** Oldest first. The last is the current one. */
export async function keptVersions(client: Client): Promise<Edition[]> {
  const current = await client.configuration();
  const kept = await readStore(client, (store) => store.readVersions());
  return [...kept.filter(({ version }) => version < current.version), current];
}

export async function keptVersion(client: Client, version: number): Promise<Edition> {
  const current = await client.configuration();
  const edition =
    version === current.version ? current : await readStore(client, (store) => store.readVersion(version));
  if (edition !== undefined) return edition;
  throw new SystoleError("no-such-object", `Version ${version} is not kept. "systole configure versions" lists them.`);
}

async function readStore<Result>({ dir }: Client, read: (store: ClientStore) => Promise<Result>): Promise<Result> {
  const address = readAddress(dir);
  if (address === undefined) throw new SystoleError("unreachable", `There is no cluster in ${dir} any more.`);
  const store = new ClientStore(address);
  try {
    return await read(store);
  } finally {
    store.close();
  }
}
