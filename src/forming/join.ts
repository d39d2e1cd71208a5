// Makes this machine a member of the cluster that issued a token.
import { formatDuration } from "../cib/values.ts";
import { connect } from "../client/client.ts";
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { storeKeepers } from "../cluster/seats.ts";
import { hasBallot, loadBallot } from "../daemon/ballot-file.ts";
import type { Greeting, Welcome } from "../daemon/door-protocol.ts";
import { settleNode } from "../daemon/founding.ts";
import { findDaemon } from "../daemon/presence.ts";
import { parseToken, type Token } from "../daemon/token.ts";
import { installCredentials } from "../servers/credentials.ts";
import { stopRedis, stopServer } from "../servers/lifecycle.ts";
import { replicatedAddress } from "../servers/replicated.ts";
import { sentinelHome } from "../servers/sentinel.ts";
import { readAddress, type StoreAddress } from "../store/address.ts";
import { checkAddress } from "./addresses.ts";
import { claimFooting, type Placement } from "./footing.ts";
import { Visit } from "./knock.ts";
import { Pending, until, withLookout, type Patience } from "./patience.ts";
import { Plot } from "./plot.ts";
import { chooseName, exclusively, identityIfSound, isOccupied } from "./premises.ts";
import { serviceFor, startNode, type Started } from "./running.ts";

const NOTABLE_SKEW_MS = 10_000;
const STORE_TIMEOUT_MS = 15_000;
const WITHDRAW_TIMEOUT_MS = 10_000;

export interface JoinOptions extends Placement {
  readonly token: string;
  readonly name?: string;
  readonly witness: boolean;
  readonly replace: boolean;
  /** `replace` may discard a node of another cluster. */
  readonly force: boolean;
  readonly start: boolean;
  /** Called once the directory holds the node, before that starts. */
  readonly onFounded?: () => void;
}

export async function joinCluster(dir: string, options: JoinOptions, patience: Patience): Promise<Started> {
  const token = readToken(options.token);
  const former = identityIfSound(dir)?.name;
  const name = chooseName(options.name ?? former);
  if (options.address !== undefined) checkAddress(options.address);
  if (isOccupied(dir) && !options.replace) {
    const remedy = 'Start it with "systole cluster start", or discard it and join anew with --replace.';
    throw new SystoleError("exists", `${dir} already holds ${former ? `the node ${former}` : "a node"}. ${remedy}`);
  }

  const plot = new Plot(dir);
  await plot.build(async () => {
    const visit = await Visit.begin(token, patience);
    await moveIn(plot, visit, token, { ...options, name }, patience).finally(() => visit.end());
  });
  const { incarnation } = loadBallot(dir);
  try {
    options.onFounded?.();
    serviceFor(dir).enable();
    return options.start ? await startNode(dir, patience, "waits") : { node: name, wasRunning: false };
  } catch (error) {
    // Only a daemon that never spoke can be undone. Any other may be a member by now, whose vote the cluster needs.
    if (!findDaemon(dir) && hasBallot(dir) && loadBallot(dir).incarnation === incarnation) await retreat(plot, name);
    throw error;
  }
}

function readToken(text: string): Token {
  const token = parseToken(text);
  if (token !== undefined) return token;
  const remedy = 'Copy all of it, or get another with "systole cluster token" on a member.';
  throw new SystoleError("unreadable", `That is not a join token, or it is cut short or garbled. ${remedy}`);
}

async function moveIn(
  plot: Plot,
  visit: Visit,
  token: Token,
  options: JoinOptions & { readonly name: string },
  patience: Patience,
): Promise<void> {
  const { dir } = plot;
  const { name, witness, replace, address: given = visit.localAddress } = options;
  const greeting = await visit.knock(token);
  const { cluster, ownsStore } = greeting;
  warnOfSkew(greeting, patience);
  if (plot.holdsFormerNode && !options.force) checkKinship(dir, cluster);

  // The servers of a former node may have outlived its daemon, and hold the ports.
  await Promise.all([stopRedis(dir), stopServer(sentinelHome(dir))]);
  const { site, door } = await claimFooting(dir, given, options, ownsStore);
  const { host } = door;
  const welcome = await visit.apply({ name, host, site, witness, replace });
  await plot.clear();
  await installCredentials(dir, welcome.secrets, { name, host });
  const address = addressIn(dir, cluster, welcome);
  await checkStore(address, patience);
  settleNode(dir, { name, ownsStore, door }, address, welcome.ballot);
  await visit.confirm();
}

function warnOfSkew({ now }: Greeting, { onWarning }: Patience): void {
  const aheadMs = Date.now() - now;
  if (Math.abs(aheadMs) < NOTABLE_SKEW_MS) return;
  const skew = `${formatDuration(Math.round(Math.abs(aheadMs) / 1000) * 1000)} ${aheadMs > 0 ? "ahead of" : "behind"}`;
  onWarning(`This machine's clock is ${skew} the member's. That is safe, but skews date rules and logs. Set up NTP.`);
}

function checkKinship(dir: string, cluster: string): void {
  const former = readAddress(dir)?.cluster ?? cluster;
  if (former === cluster) return;
  const remedy = "To discard it with its configuration, add --force.";
  throw new SystoleError("exists", `${dir} holds a node of another cluster. ${remedy}`);
}

function addressIn(dir: string, cluster: string, { storeUrl, ballot }: Welcome): StoreAddress {
  if (storeUrl !== undefined) return { url: storeUrl, cluster };
  const sites = storeKeepers(ballot.ledger).flatMap(({ site }) => site ?? []);
  return replicatedAddress(dir, cluster, sites);
}

/** A firewall is best found now, while the cluster does not count on this machine yet. */
async function checkStore(address: StoreAddress, patience: Patience): Promise<void> {
  const patienceLeft = new Deadline(STORE_TIMEOUT_MS);
  await withLookout(address, (lookout) =>
    until(patience, async () => {
      const sighting = await lookout.look();
      if (sighting.type === "overview") return undefined;
      if (!patienceLeft.passed) return new Pending(sighting.waitingFor);
      const remedy = "Let the store's ports through the firewalls, and join again.";
      throw new SystoleError("unreachable", `This machine waited in vain for ${sighting.waitingFor}. ${remedy}`);
    }),
  );
}

async function retreat(plot: Plot, name: string): Promise<void> {
  const { dir } = plot;
  const service = serviceFor(dir);
  service.stop();
  service.disable();
  const client = await connect({ dir, timeoutMs: WITHDRAW_TIMEOUT_MS });
  await client.request({ type: "dismiss", node: name }).catch(() => undefined);
  client.close();
  await exclusively(dir, () => plot.abandon());
}
