import { setTimeout as sleep } from "node:timers/promises";
import { schedule, type ScheduledTask } from "node-cron";
import type { Member, Site } from "../cluster/ledger.ts";
import { ownMember, ownSeat, storeKeepers } from "../cluster/seats.ts";
import type { Ballot } from "../cluster/voter.ts";
import { findRedisServer } from "../servers/command.ts";
import { credentialsHome, renewIfDue } from "../servers/credentials.ts";
import { stopServer, type ServerLog } from "../servers/lifecycle.ts";
import { RedisSupervisor } from "../servers/redis.ts";
import { replicatedAddress } from "../servers/replicated.ts";
import { sentinelHome } from "../servers/sentinel.ts";
import { disband, Steward } from "../servers/steward.ts";
import { memberAccess } from "../store/access.ts";
import { writeAddress, type StoreAddress } from "../store/address.ts";
import { messageOf } from "../system/errors.ts";
import { Rounds } from "./store-rounds.ts";

const RENEWAL_SCHEDULE = "17 * * * *";
/** The daemon starts without its own servers if they take longer: the store may well be served by others. */
const FIRST_ROUND_MS = 2000;

export interface KeeperHome {
  readonly dir: string;
  readonly name: string;
  readonly address: StoreAddress;
}

/** Makes this node's servers, and its address of the store, fit the newest ledger. */
export class StoreKeeper {
  readonly #dir: string;
  readonly #name: string;
  readonly #log: ServerLog;
  readonly #rounds: Rounds;
  readonly #opened: Promise<void>;
  #open = (): void => undefined;
  #ballot: Ballot;
  #address: StoreAddress;
  #loopback: RedisSupervisor | undefined;
  #steward: Steward | undefined;
  #renewal: ScheduledTask | undefined;
  /** Servers, or their data, may be left from when this node was a keeper. */
  #mayHaveLeftovers = true;

  constructor({ dir, name, address }: KeeperHome, ballot: Ballot, log: ServerLog) {
    this.#dir = dir;
    this.#name = name;
    this.#address = address;
    this.#ballot = ballot;
    this.#log = log;
    this.#rounds = new Rounds(() => this.#fit(), log);
    this.#opened = new Promise((resolve) => (this.#open = resolve));
  }

  /** Rejects with a `ServerError` if the store needs a server that cannot ever start here. */
  async start(): Promise<void> {
    await this.#renew();
    this.#renewal = schedule(RENEWAL_SCHEDULE, () => this.#renew(), { timezone: "UTC", suppressMissedWarning: true });
    if (!this.#isOpen) {
      await stopServer(sentinelHome(this.#dir));
      this.#loopback = new RedisSupervisor(this.#dir, this.#log);
      await this.#loopback.start();
    } else if (this.#ownSite) {
      findRedisServer();
    }
    await Promise.race([this.#rounds.start(), sleep(FIRST_ROUND_MS, undefined, { ref: false })]);
  }

  show(ballot: Ballot): void {
    const before = this.#plan;
    this.#ballot = ballot;
    if (this.#plan !== before) this.#rounds.hurry();
  }

  /** Resolves once the store can be reached from other machines. */
  async opened(): Promise<void> {
    await this.#opened;
  }

  /** Hands the primary over, if it is here, and stops this node's servers. */
  async stop(): Promise<void> {
    await this.#renewal?.destroy();
    await this.#rounds.stop();
    await this.#steward?.stop(this.#heirs, this.#keepers);
    await this.#loopback?.stop();
  }

  /** True if all is as it should be. */
  async #fit(): Promise<boolean> {
    if (!this.#isOpen) return true;
    const [site, keepers] = [this.#ownSite, this.#keepers];
    if (site && this.#loopback) {
      await this.#stewardAt(site).rehearse(keepers);
      this.#publish(keepers);
      await this.#loopback.stop();
      this.#loopback = undefined;
      this.#log.info(`The store opens to other machines, at ${site.host}.`);
    }
    const isFit = await (site ? this.#keep(site, keepers) : this.#retire(keepers)).finally(() =>
      this.#publish(keepers),
    );
    if (isFit) this.#open();
    return isFit;
  }

  async #keep(site: Site, keepers: readonly Site[]): Promise<boolean> {
    const steward = this.#stewardAt(site);
    this.#mayHaveLeftovers = true;
    if (!(await steward.tend(keepers))) return false;
    if (!ownMember(this.#ballot, this.#name)?.departing) return true;
    return (await steward.handOver(this.#heirs, keepers)) !== "not-yet";
  }

  async #retire(keepers: readonly Site[]): Promise<boolean> {
    if (!this.#mayHaveLeftovers) return true;
    if (this.#steward) {
      if ((await this.#steward.handOver(this.#heirs, keepers)) !== "done") return false;
      await this.#steward.stop([], keepers);
      this.#steward = undefined;
      this.#log.info("This node no longer keeps a copy of the store.");
    }
    await disband(this.#dir);
    this.#mayHaveLeftovers = false;
    return true;
  }

  #stewardAt(site: Site): Steward {
    const [dir, { cluster }] = [this.#dir, this.#address];
    return (this.#steward ??= new Steward(
      { dir, cluster, site, access: memberAccess(credentialsHome(dir)) },
      this.#log,
    ));
  }

  #publish(keepers: readonly Site[]): void {
    const address = replicatedAddress(this.#dir, this.#address.cluster, keepers);
    if (address.url === this.#address.url) return;
    writeAddress(this.#dir, address);
    this.#address = address;
  }

  /** The servers take a new certificate at the next round, and connections at their next handshake. */
  async #renew(): Promise<void> {
    const host = ownSeat(this.#ballot, this.#name)?.site?.host;
    if (host === undefined) return;
    try {
      if (await renewIfDue(this.#dir, { name: this.#name, host }, Date.now())) {
        this.#log.info("Renewed this node's certificate.");
      }
    } catch (error) {
      this.#log.warn(`This node's certificate cannot be renewed: ${messageOf(error)}`);
    }
  }

  /** A store that has opened stays open, even if the cluster shrinks to one. */
  get #isOpen(): boolean {
    const { members, applicants } = this.#ballot.ledger;
    const hasCompany = members.length > 1 || applicants.length > 0;
    return this.#keepers.length > 0 && (hasCompany || this.#address.credentials !== undefined);
  }

  get #keepers(): Site[] {
    return sitesOf(storeKeepers(this.#ballot.ledger));
  }

  /** Undefined unless it is a keeper. */
  get #ownSite(): Site | undefined {
    const own = ownMember(this.#ballot, this.#name);
    return storeKeepers(this.#ballot.ledger).find((keeper) => keeper === own)?.site;
  }

  get #heirs(): Site[] {
    return sitesOf(storeKeepers(this.#ballot.ledger).filter(({ departing }) => !departing));
  }

  /** Changes when the servers may have to. */
  get #plan(): string {
    return JSON.stringify([this.#isOpen, this.#keepers, this.#heirs]);
  }
}

function sitesOf(members: readonly Member[]): Site[] {
  return members.flatMap(({ site }) => site ?? []);
}
