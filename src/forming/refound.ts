// Founds the cluster again on one survivor, when a majority is gone for good.
import { setNodeAttribute } from "../cib/edits.ts";
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { isMajority, type Ledger, type Member } from "../cluster/ledger.ts";
import { AFTERGLOW_MS } from "../cluster/removal.ts";
import { ownMember, refounded } from "../cluster/seats.ts";
import type { Ballot } from "../cluster/voter.ts";
import { loadBallot } from "../daemon/ballot-file.ts";
import { settleNode } from "../daemon/founding.ts";
import { SIGNALS } from "../daemon/presence.ts";
import { revokeTokens } from "../daemon/token-files.ts";
import { installCredentials, newSecrets } from "../servers/credentials.ts";
import { prepareRedis } from "../servers/redis.ts";
import { disband } from "../servers/steward.ts";
import { faultInStoreUrl } from "../store/address.ts";
import { StoreError } from "../store/caller.ts";
import { forgetMembers } from "../store/forgetting.ts";
import type { Endpoint } from "../store/sentinel-set.ts";
import { Pending, until, withLookout, type Patience } from "./patience.ts";
import { exclusively, openNode, type Resident } from "./premises.ts";
import { endDaemon, serviceFor, startNode, type Started } from "./running.ts";

/** Outlasts a failover of the store, during which no member is heard. */
const LISTEN_MS = 5000;
const UNCHANGED = "Nothing was changed.";

/** A refounding that has been found possible, and waits for the operator's word. */
export interface Refounding {
  /** With the address of the store from now on, if that is the operator's own. */
  readonly node: Resident & { readonly door: Endpoint };
  /** The store is the operator's own, and its URL stays as the former members know it. */
  readonly keepsPassword: boolean;
  readonly wasWitness: boolean;
  readonly danger: readonly string[];
}

/** Changes nothing. `storeUrl` is for the operator's own store, once its password has been changed. */
export async function planRefounding(
  dir: string,
  storeUrl: string | undefined,
  patience: Patience,
): Promise<Refounding> {
  const found = openNode(dir);
  const { name, ownsStore, door } = found;
  if (storeUrl !== undefined) checkUrl(storeUrl, found);
  const ballot = loadBallot(dir);
  const member = ownMember(ballot, name);
  if (member === undefined || door === undefined) {
    throw new SystoleError(
      "failed",
      `${name} has never been a member among others. Use another survivor. ${UNCHANGED}`,
    );
  }
  const address = storeUrl === undefined ? found.address : { url: storeUrl, cluster: found.address.cluster };
  const node = { ...found, door, address };
  await checkAlone(node, ballot.ledger, LISTEN_MS, patience);
  return {
    node,
    keepsPassword: !ownsStore && storeUrl === undefined,
    wasWitness: member.witness === true,
    danger: dangerOf(ballot.ledger, member),
  };
}

export async function refoundCluster(refounding: Refounding, patience: Patience): Promise<Started> {
  const { node, keepsPassword, wasWitness } = refounding;
  const { dir, name, ownsStore, door, address: present } = node;
  // The operator's word may have been long in coming.
  await checkAlone(node, loadBallot(dir).ledger, 0, patience);
  await endDaemon(dir, SIGNALS.exitAtOnce, patience, `the daemon of ${name} to exit`);
  await exclusively(dir, async () => {
    await disband(dir);
    // A store that remembered a later ledger would talk this node into the old cluster again.
    if (!ownsStore) await forgetMembers(present);
    revokeTokens(dir, Date.now());
    await installCredentials(dir, await newSecrets(), { name, host: door.host });
    const address = ownsStore ? { ...(await prepareRedis(dir)), cluster: present.cluster } : present;
    const ballot = refounded(loadBallot(dir), name);
    settleNode(dir, { name, ownsStore, door }, address, wasWitness ? inStandby(ballot, name) : ballot);
  });
  if (keepsPassword) {
    patience.onWarning("The former members still know the password of your store. Change it, to keep them out.");
  }
  serviceFor(dir).enable();
  return startNode(dir, patience, "waits");
}

/** A witness cannot lead, so it becomes an ordinary node. But its machine was never meant to run resources. */
function inStandby(ballot: Ballot, name: string): Ballot {
  const { version, configuration } = ballot.ledger.edition;
  const edition = {
    version: version + 1,
    who: "systole",
    at: Date.now(),
    changes: [`put ${name} in standby, as it was a witness`],
    configuration: setNodeAttribute(configuration, name, "standby", "on"),
  };
  return { ...ballot, ledger: { ...ballot.ledger, edition } };
}

function checkUrl(url: string, { ownsStore }: Resident): void {
  const fault = ownsStore ? "This cluster runs its own store, so leave out --store." : faultInStoreUrl(url);
  if (fault !== undefined) throw new SystoleError("usage", fault);
}

async function checkAlone(node: Resident, ledger: Ledger, listenMs: number, patience: Patience): Promise<void> {
  const { name, address, ownsStore } = node;
  const refuse = (why: string): never => {
    throw new SystoleError("failed", `${why} ${UNCHANGED}`);
  };
  const hasQuorum = 'The cluster has quorum. Remove a dead member with "systole cluster leave NODE".';
  if (ledger.members.length === 1) refuse(`${name} is the only member, and so has quorum whenever it runs.`);
  const [afterglow, listening] = [new Deadline(Math.min(AFTERGLOW_MS, listenMs)), new Deadline(listenMs)];
  await withLookout(address, (_, store) =>
    until(patience, async () => {
      const look = await store.readOverview().catch((error: unknown) => {
        if (!(error instanceof StoreError)) throw error;
        if (!ownsStore && listening.passed) refuse(`The store must answer, but ${error.message}.`);
      });
      const others = look?.alive.filter((other) => other !== name) ?? [];
      if (afterglow.passed && isMajority(ledger, (member) => [name, ...others].includes(member.name))) {
        refuse(
          look?.latest?.overview.quorum ? hasQuorum : `With ${others.join(", ")}, ${name} makes a majority. Start it.`,
        );
      }
      if (!listening.passed) return new Pending("any sign of the other members");
      if (others.length > 0) refuse(`Still running: ${others.join(", ")}. Run "systole cluster stop" there first.`);
      return undefined;
    }),
  );
}

function dangerOf({ members, edition }: Ledger, { name, witness }: Member): string[] {
  const others = members.flatMap((member) => (member.name === name ? [] : member.name)).join(", ");
  return [
    `This makes ${name} a cluster of its own, which takes over the resources of ${others} without fencing them.`,
    "If any of those machines is only cut off, its services will run twice, and may destroy their data.",
    `Changes after version ${edition.version} of the configuration, which is the latest that ${name} has, are lost.`,
    ...(witness ? [`${name} is a witness. It becomes an ordinary node in standby, and so starts no resource.`] : []),
  ];
}
