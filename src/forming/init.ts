// Founds a cluster of one that others can join.
import { networkInterfaces } from "node:os";
import { connect } from "../client/client.ts";
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { loadBallot } from "../daemon/ballot-file.ts";
import { foundNode, newClusterId, writeIdentity } from "../daemon/founding.ts";
import { findDaemon } from "../daemon/presence.ts";
import { hasCredentials, installCredentials, newSecrets, readSecrets } from "../servers/credentials.ts";
import { prepareRedis } from "../servers/redis.ts";
import { faultInStoreUrl } from "../store/address.ts";
import { isOnLoopback } from "../store/reach.ts";
import { isLoopback } from "../system/hosts.ts";
import { checkAddress, chooseAddress } from "./addresses.ts";
import { claimFooting, type Placement } from "./footing.ts";
import { Pending, until, withLookout, type Patience } from "./patience.ts";
import { Plot } from "./plot.ts";
import { chooseName, exclusively, isOccupied, openNode } from "./premises.ts";
import { serviceFor, startNode, type Started } from "./running.ts";

const STORE_TIMEOUT_MS = 3000;

export interface InitOptions extends Placement {
  readonly name?: string;
  readonly storeUrl?: string;
  readonly start: boolean;
  /** Called once the directory holds the node, before that starts. */
  readonly onFounded?: () => void;
}

export async function initCluster(dir: string, options: InitOptions, patience: Patience): Promise<Started> {
  const { storeUrl } = options;
  const fault = storeUrl === undefined ? undefined : faultInStoreUrl(storeUrl);
  if (fault !== undefined) throw new SystoleError("usage", fault);
  if (isOccupied(dir)) return complete(dir, options, patience);

  const [name, host] = [chooseName(options.name), hostOf(options)];
  const cluster = newClusterId();
  if (storeUrl !== undefined) await checkStore(storeUrl, host, patience);
  const plot = new Plot(dir);
  await plot.build(async () => {
    const { site, door } = await claimFooting(dir, host, options, storeUrl === undefined);
    await installCredentials(dir, await newSecrets(), { name, host: door.host });
    // The store stays on loopback until a second machine is enrolled.
    const address = { url: storeUrl ?? (await prepareRedis(dir)).url, cluster };
    foundNode(dir, { name, members: [{ name, site }], address, ownsStore: site !== undefined, door });
  });
  const service = serviceFor(dir);
  try {
    options.onFounded?.();
    service.enable();
    return options.start ? await startNode(dir, patience, "waits") : { node: name, wasRunning: false };
  } catch (error) {
    if (findDaemon(dir)) throw error;
    service.stop();
    service.disable();
    await exclusively(dir, () => plot.abandon());
    throw error;
  }
}

function hostOf({ address = chooseAddress(networkInterfaces()) }: Placement): string {
  checkAddress(address);
  return address;
}

async function checkStore(url: string, host: string, patience: Patience): Promise<void> {
  if (isOnLoopback(url) && !isLoopback(host)) {
    patience.onWarning("The store's URL names a loopback address, so no other machine will be able to join.");
  }
  const patienceLeft = new Deadline(STORE_TIMEOUT_MS);
  await withLookout({ url, cluster: newClusterId() }, (lookout) =>
    until(patience, async () => {
      const sighting = await lookout.look();
      if (sighting.type !== "no-store") return undefined;
      if (!patienceLeft.passed) return new Pending(sighting.waitingFor);
      throw new SystoleError("unreachable", `Waited in vain for ${sighting.waitingFor}. Nothing was changed.`);
    }),
  );
}

/** Gives a node that `systole daemon` founded an address, credentials and a door. Its services keep running. */
async function complete(dir: string, options: InitOptions, patience: Patience): Promise<Started> {
  const { name, ownsStore, door: existing, address } = openNode(dir);
  const refuse = (why: string): never => {
    throw new SystoleError("exists", `${dir} already holds the node ${name}${why}`);
  };
  if (existing !== undefined || loadBallot(dir).ledger.members.length > 1) {
    refuse('. To add a machine, run "systole cluster token".');
  }
  if ((options.name ?? name) !== name) refuse(". Leave out --name, or use another --dir.");
  if ((options.storeUrl ?? address.url) !== address.url) refuse(', whose store only "systole daemon --store" changes.');
  if (ownsStore && !options.start && !findDaemon(dir))
    refuse(", which must run to be given an address. Leave out --no-start.");

  const host = hostOf(options);
  const { site, door } = await claimFooting(dir, host, options, ownsStore);
  await installCredentials(dir, hasCredentials(dir) ? readSecrets(dir) : await newSecrets(), { name, host: door.host });
  options.onFounded?.();
  serviceFor(dir).enable();
  const started = options.start ? await startNode(dir, patience, "waits") : { node: name, wasRunning: false };
  if (site) {
    const client = await connect({ dir });
    await client.request({ type: "locate", site }, patience.deadline).finally(() => client.close());
  }
  writeIdentity(dir, { name, ownsStore, door });
  return started;
}
