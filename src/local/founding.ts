// Gives a local cluster's machines what `cluster init` and `cluster join` give real ones, with loopback as their network.
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Site } from "../cluster/ledger.ts";
import { foundNode, newClusterId } from "../daemon/founding.ts";
import { installCredentials, newSecrets, renewIfDue } from "../servers/credentials.ts";
import { LOOPBACK } from "../servers/ports.ts";
import { replicatedAddress } from "../servers/replicated.ts";
import { claimSite } from "../servers/site.ts";
import { readAddress, writeAddress } from "../store/address.ts";
import { RELAY_NAME } from "../store/relay-link.ts";
import type { LocalCluster } from "./layout.ts";

/** The command has a certificate of its own, so that it depends on no one machine's files. */
const COMMAND = { name: "local", host: LOOPBACK };

/** The command's address is written last, and no machine is started before. So an interrupted founding is just redone. */
export async function foundIfNew(cluster: LocalCluster): Promise<void> {
  if (cluster.configured || readAddress(cluster.dir) !== undefined) return;
  // A cluster that was removed from this path without `down` would write into the new one's files.
  await cluster.powerOff();

  const [id, secrets] = [newClusterId(), await newSecrets()];
  const members: { name: string; witness?: true; site: Site }[] = [];
  for (const machine of cluster.machines) {
    const { dir, name } = machine;
    await installCredentials(dir, secrets, { name, host: LOOPBACK });
    members.push({ name, witness: machine === cluster.witness || undefined, site: await claimSite(dir, LOOPBACK) });
  }
  // No daemon keeps the command's address up to date, so it names every site: any may come to keep the store.
  const sites = members.map(({ site }) => site);
  for (const { dir, name } of cluster.machines) {
    foundNode(dir, { name, members, address: replicatedAddress(dir, id, sites), ownsStore: true });
  }
  await installCredentials(cluster.dir, secrets, COMMAND);
  // Commands take the short cut through the first node, for as long as that one runs.
  rmSync(join(cluster.dir, RELAY_NAME), { force: true });
  symlinkSync(join("node1", RELAY_NAME), join(cluster.dir, RELAY_NAME));
  writeAddress(cluster.dir, replicatedAddress(cluster.dir, id, sites));
}

export async function renewCommandCertificate({ dir }: LocalCluster): Promise<void> {
  await renewIfDue(dir, COMMAND, Date.now());
}
