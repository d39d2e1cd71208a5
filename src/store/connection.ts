import type { Redis } from "ioredis";
import { describeStore, type StoreAddress } from "./address.ts";
import { Link, StoreError } from "./link.ts";
import { PrimaryFinder } from "./primary-finder.ts";
import { formatEndpoint, isSentinelUrl, parseSentinelUrl, type Endpoint } from "./sentinel-set.ts";

export { StoreError };

/** A primary that takes longer than this may be gone. Asking the Sentinels in vain costs little. */
const SILENCE_MS = 100;

/** A link to the store: to the one server of a plain URL, or to whichever is the primary of a Sentinel set. */
export class Connection {
  readonly #address: StoreAddress;
  readonly #timeoutMs: number;
  readonly #complaint: string;
  readonly #finder: PrimaryFinder | undefined;
  /** What each new link must be told. */
  readonly #setUps: ((link: Link) => void)[] = [];
  #link: Link | undefined;

  constructor(address: StoreAddress, timeoutMs: number, finder = finderFor(address)) {
    this.#address = address;
    this.#timeoutMs = timeoutMs;
    this.#complaint = `the store at ${describeStore(address)} cannot be used`;
    this.#finder = finder;
    if (finder) finder.follow(this.#moveTo);
    else this.#link = new Link(address.url, timeoutMs, this.#complaint);
  }

  /** A second connection, which changes primary together with this one. */
  another(): Connection {
    return new Connection(this.#address, this.#timeoutMs, this.#finder);
  }

  /** Calls back each time that the connection is made. */
  onReady(listener: () => void): void {
    this.#onEveryLink((link) => link.onReady(listener));
  }

  /** Resolves when the attempt to connect that is under way has ended, one way or the other. */
  async attempted(): Promise<void> {
    await this.#finder?.looked;
    await this.#watch(async () => this.#link?.attempted());
  }

  async use<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
    return this.#watch(async () => {
      if (!this.#link) throw new StoreError(`${this.#complaint}: ${this.#finder?.trouble ?? ""}`);
      return this.#link.use(command);
    });
  }

  async run(script: string, keys: readonly string[], args: readonly (string | number)[]): Promise<unknown> {
    return this.use((redis) => redis.eval(script, keys.length, ...keys, ...args));
  }

  /** Gives this connection over to listening. Whatever is pushed while it is cut is lost. */
  listen(channel: string, listener: (push: string) => void): void {
    this.#onEveryLink((link) => link.listen(channel, listener));
  }

  close(): void {
    this.#finder?.unfollow(this.#moveTo);
    this.#link?.close();
  }

  #onEveryLink(setUp: (link: Link) => void): void {
    this.#setUps.push(setUp);
    if (this.#link) setUp(this.#link);
  }

  readonly #moveTo = (primary: Endpoint): void => {
    const server = { ...primary, ...this.#finder?.set.primaryAccess };
    this.#link?.close();
    this.#link = new Link(server, this.#timeoutMs, `${this.#complaint}: its primary, ${formatEndpoint(primary)}`);
    for (const setUp of this.#setUps) setUp(this.#link);
  };

  /** Hurries the finder while `work` drags on, and if it fails: a demoted primary answers READONLY. */
  async #watch<T>(work: () => Promise<T>): Promise<T> {
    const finder = this.#finder;
    if (!finder) return work();
    const silence = setInterval(() => finder.hurry(), SILENCE_MS);
    try {
      return await work();
    } catch (error) {
      finder.hurry();
      throw error;
    } finally {
      clearInterval(silence);
    }
  }
}

function finderFor({ url }: StoreAddress): PrimaryFinder | undefined {
  return isSentinelUrl(url) ? new PrimaryFinder(parseSentinelUrl(url)) : undefined;
}
