// Makes room in the cluster for one machine that has shown a valid token.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { memberOf, type Ledger } from "../cluster/ledger.ts";
import { AFTERGLOW_MS, obstacleToRemoval } from "../cluster/removal.ts";
import type { Wish } from "../cluster/requests.ts";
import { applicantBallot } from "../cluster/seats.ts";
import { readSecrets } from "../servers/credentials.ts";
import { readAddress, type StoreAddress } from "../store/address.ts";
import { StoreError } from "../store/caller.ts";
import { ClientStore, type Look } from "../store/client-store.ts";
import { isOnLoopback } from "../store/reach.ts";
import type { Endpoint } from "../store/sentinel-set.ts";
import { isLoopback } from "../system/hosts.ts";
import { loadBallot } from "./ballot-file.ts";
import type { Application, Greeting, RefusalKind, Welcome } from "./door-protocol.ts";
import type { Log } from "./log.ts";

const POLL_MS = 50;
const ASK_SLICE_MS = 1000;
const WITHDRAW_TIMEOUT_MS = 10_000;
/** Outlasts a failover of the store, during which the nodes look like a minority. */
const QUORUM_GRACE_MS = 10_000;

/** What the door needs of its daemon. */
export interface Lodge {
  readonly dir: string;
  readonly name: string;
  readonly log: Log;
  /** Resolves once other machines can reach the store. Absent if the store is the operator's own. */
  readonly storeOpened?: () => Promise<void>;
}

export interface Visitor {
  /** It is on another machine than this node. */
  readonly isElsewhere: boolean;
  readonly hasLeft: () => boolean;
  readonly tell: (waitingFor: string) => void;
}

/** Its message is for the operator of the joining machine. */
export class Refusal extends Error {
  readonly kind: RefusalKind;

  constructor(kind: RefusalKind, reason: string) {
    super(reason);
    this.kind = kind;
  }
}

/** Every wait in here ends when the visitor leaves, which the door sees to in the end. */
export class Admission {
  readonly #lodge: Lodge;
  readonly #visitor: Visitor;
  readonly #ticket = randomUUID();
  #enrolled: string | undefined;
  #told = "";

  constructor(lodge: Lodge, visitor: Visitor) {
    this.#lodge = lodge;
    this.#visitor = visitor;
  }

  greet(): Greeting {
    const ownsStore = this.#lodge.storeOpened !== undefined;
    return { type: "greeting", cluster: this.#address().cluster, ownsStore, now: Date.now() };
  }

  async enrol(application: Application, door: Endpoint): Promise<Welcome> {
    const { dir, storeOpened } = this.#lodge;
    const { name, witness, site } = application;
    this.#checkReach(application, door);
    await this.#withStore(async (store) => {
      await this.#awaitQuorum(store);
      if (memberOf(this.#ledger(), name)) await this.#vacate(store, application);
      this.#enrolled = name;
      await this.#ask(store, { type: "enrol", ticket: this.#ticket, name, site, ...(witness && { witness }) });
    });
    const ballot = await this.#until(`${this.#lodge.name} to store the enrolment`, () =>
      applicantBallot(this.#ledger(), this.#ticket),
    );
    if (storeOpened) {
      let isOpen = false;
      void storeOpened().then(() => (isOpen = true));
      await this.#until("the store to open to other machines", () => isOpen || undefined);
    }
    const storeUrl = storeOpened ? undefined : this.#address().url;
    return { type: "welcome", secrets: readSecrets(dir), storeUrl, ballot };
  }

  /** Takes the enrolment back. One that stays does no harm: it has no vote, and the next try takes its place. */
  async withdraw(): Promise<void> {
    const node = this.#enrolled;
    if (node === undefined || !applicantBallot(this.#ledger(), this.#ticket)) return;
    const request = { id: randomUUID(), who: this.#who(), wish: { type: "dismiss", node } as const };
    await this.#withStore((store) => store.ask(request, WITHDRAW_TIMEOUT_MS));
  }

  #checkReach({ host, site }: Application, door: Endpoint): void {
    const { name, storeOpened } = this.#lodge;
    if (storeOpened === undefined) {
      if (!this.#visitor.isElsewhere || !isOnLoopback(this.#address().url)) return;
      throw new Refusal(
        "invalid",
        `The store's URL names a loopback address of ${name}, which this machine cannot reach. ` +
          `Give ${name} a URL that every machine can use, with "systole daemon --store".`,
      );
    }
    if (site === undefined) throw new Refusal("invalid", "A member of this cluster needs ports for the store.");
    if (isLoopback(host) === isLoopback(door.host)) return;
    const addresses = `${name} is at ${door.host} and this machine at ${host}`;
    throw new Refusal("invalid", `${addresses}, but no other machine reaches a loopback address. Check --address.`);
  }

  async #awaitQuorum(store: ClientStore): Promise<void> {
    const giveUpAt = performance.now() + QUORUM_GRACE_MS;
    await this.#until("quorum", async () => {
      if ((await look(store))?.latest?.overview.quorum) return true;
      if (performance.now() < giveUpAt) return undefined;
      const remedy = 'Bring a majority back, or if it is gone for good run "systole cluster refound" on a survivor.';
      throw new Refusal("failed", `The cluster has no quorum, and can take no member. ${remedy}`);
    });
  }

  /** Removes the member that bears the name, if it is dead and its place was asked for. */
  async #vacate(store: ClientStore, { name, replace }: Application): Promise<void> {
    if (!replace) {
      const remedy = "Choose another --name, or if that machine is dead take its place with --replace.";
      throw new Refusal("exists", `The cluster has a member named ${name}. ${remedy}`);
    }
    const refuseAt = performance.now() + AFTERGLOW_MS;
    await this.#until(`the cluster to count ${name} as lost`, async () => {
      const { alive = [], latest } = (await look(store)) ?? {};
      if (alive.includes(name)) {
        if (performance.now() < refuseAt) return undefined;
        throw new Refusal("exists", `${name} is alive, so it cannot be replaced. Stop it, or choose another --name.`);
      }
      if (!latest?.overview.controller) return undefined;
      const state = latest.overview.nodes.find((node) => node.name === name)?.state ?? "offline";
      return state === "lost" || state === "offline" || undefined;
    });
    if (memberOf(this.#ledger(), name)) await this.#ask(store, { type: "dismiss", node: name });
    await this.#until(`the former ${name} to be fenced and removed`, async () => {
      if (!memberOf(this.#ledger(), name)) return true;
      const overview = (await look(store))?.latest?.overview;
      const obstacle = overview && obstacleToRemoval(overview, name);
      if (obstacle !== undefined) throw new Refusal("failed", `${obstacle} Then join again.`);
      return undefined;
    });
  }

  async #ask(store: ClientStore, wish: Wish): Promise<void> {
    const request = { id: randomUUID(), who: this.#who(), wish };
    const outcome = await this.#until("word from the controller", () => store.ask(request, ASK_SLICE_MS));
    if (outcome.type === "refused") throw new Refusal(outcome.kind, outcome.reason);
  }

  async #until<T>(what: string, check: () => Promise<T | undefined> | T | undefined): Promise<T> {
    for (;;) {
      if (this.#visitor.hasLeft()) throw new Refusal("timeout", `It hung up while waiting for ${what}.`);
      const found = await check();
      if (found !== undefined) return found;
      if (what !== this.#told) this.#visitor.tell(what);
      this.#told = what;
      await sleep(POLL_MS);
    }
  }

  async #withStore(use: (store: ClientStore) => Promise<unknown>): Promise<void> {
    const store = new ClientStore(this.#address());
    await use(store).finally(() => store.close());
  }

  #address(): StoreAddress {
    const address = readAddress(this.#lodge.dir);
    if (address === undefined) throw new Refusal("failed", `${this.#lodge.name} is no longer a member.`);
    return address;
  }

  #ledger(): Ledger {
    return loadBallot(this.#lodge.dir).ledger;
  }

  #who(): string {
    return `the door of ${this.#lodge.name}`;
  }
}

async function look(store: ClientStore): Promise<Look | undefined> {
  try {
    return await store.readOverview();
  } catch (error) {
    if (error instanceof StoreError) return undefined;
    throw error;
  }
}
