import type { Redis } from "ioredis";
import type { StoreAddress } from "./address.ts";
import { type Caller, StoreError, type Words } from "./caller.ts";
import { Link } from "./link.ts";
import { Route, type Destination } from "./route.ts";
import type { Endpoint } from "./sentinel-set.ts";

/** A primary that takes longer than this may be gone. Asking the Sentinels in vain costs little. */
const SILENCE_MS = 100;
/** Until the next sign of silence. A primary that was only busy is not worth a second of questions from every node. */
const SILENCE_LASTS_MS = 1.5 * SILENCE_MS;

/** A link to the store: to the one server of a plain URL, or to whichever is the primary of a Sentinel set. */
export class Connection implements Caller {
  readonly #address: StoreAddress;
  readonly #timeoutMs: number;
  readonly #route: Route;
  /** What each new link must be told. */
  readonly #setUps: ((link: Link) => void)[] = [];
  #link: Link | undefined;

  constructor(address: StoreAddress, timeoutMs: number, route = new Route(address)) {
    this.#address = address;
    this.#timeoutMs = timeoutMs;
    this.#route = route;
    route.follow(this.#moveTo);
  }

  /** Undefined unless the store is a Sentinel set. */
  get primary(): Endpoint | undefined {
    return this.#route.primary;
  }

  get mayFailOver(): boolean {
    return this.#route.mayFailOver;
  }

  /** A second connection, which changes primary together with this one. */
  another(): Connection {
    return new Connection(this.#address, this.#timeoutMs, this.#route);
  }

  /** Calls back each time that the connection is made. */
  onReady(listener: () => void): void {
    this.#onEveryLink((link) => link.onReady(listener));
  }

  /** Resolves when the attempt to connect that is under way has ended, one way or the other. */
  async attempted(): Promise<void> {
    await this.#route.looked;
    await this.#watch(async () => this.#link?.attempted());
  }

  async use<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
    return this.#watch(async () => {
      if (!this.#link) throw new StoreError(this.#route.trouble);
      return this.#link.use(command);
    });
  }

  async call(...[command, ...args]: Words): Promise<unknown> {
    return this.use((redis) => redis.call(command, args));
  }

  /** Gives this connection over to listening. Whatever is pushed while it is cut is lost. */
  listen(channel: string, listener: (push: string) => void): void {
    this.#onEveryLink((link) => link.listen(channel, listener));
  }

  close(): void {
    this.#route.unfollow(this.#moveTo);
    this.#link?.close();
  }

  #onEveryLink(setUp: (link: Link) => void): void {
    this.#setUps.push(setUp);
    if (this.#link) setUp(this.#link);
  }

  readonly #moveTo = ({ server, complaint }: Destination): void => {
    this.#link?.close();
    this.#link = new Link(server, this.#timeoutMs, complaint);
    for (const setUp of this.#setUps) setUp(this.#link);
  };

  /** Hurries the route while `work` drags on, and if it fails: a demoted primary answers READONLY. */
  async #watch<T>(work: () => Promise<T>): Promise<T> {
    const silence = setInterval(() => this.#route.hurry(SILENCE_LASTS_MS), SILENCE_MS);
    try {
      return await work();
    } catch (error) {
      this.#route.hurry();
      throw error;
    } finally {
      clearInterval(silence);
    }
  }
}
