import { memberAccess } from "./access.ts";
import { complaintAbout, readAddress, type StoreAddress } from "./address.ts";
import { StoreError } from "./caller.ts";
import { type Server } from "./link.ts";
import { PrimaryFinder } from "./primary-finder.ts";
import { formatEndpoint, isSentinelUrl, parseSentinelUrl } from "./sentinel-set.ts";
import type { Endpoint, SentinelSet } from "./sentinel-set.ts";

const CALM_REREAD_MS = 2000;
const HURRIED_REREAD_MS = 50;

/** The server that takes the store's writes. */
export interface Destination {
  readonly server: Server;
  /** Begins the message of every error. */
  readonly complaint: string;
}

type Follower = (destination: Destination) => void;

/** Keeps track of where the store is, through failovers and changes of address, for as long as anyone follows it. */
export class Route {
  readonly #followers = new Set<Follower>();
  readonly #timer: NodeJS.Timeout;
  #address: StoreAddress;
  #readAtMs = performance.now();
  #finder: PrimaryFinder | undefined;
  /** Why the address cannot be followed at all. */
  #fault: string | undefined;
  #latest: { readonly place: string; readonly destination: Destination } | undefined;

  constructor(address: StoreAddress) {
    this.#address = address;
    this.#timer = setInterval(() => this.#reread(), CALM_REREAD_MS).unref();
    this.#setOut();
  }

  /** Resolves when there has been a fair chance to find the destination. */
  get looked(): Promise<void> | undefined {
    return this.#finder?.looked;
  }

  /** Why no destination is known. */
  get trouble(): string {
    return `${this.#complaint}: ${this.#fault ?? this.#finder?.trouble ?? ""}`;
  }

  /** Undefined unless Sentinels have named it. */
  get primary(): Endpoint | undefined {
    const server = this.#latest?.destination.server;
    return typeof server === "object" ? { host: server.host, port: server.port } : undefined;
  }

  /** Whether a Sentinel answers, so that a primary that is lost may yet be replaced. */
  get mayFailOver(): boolean {
    return this.#finder?.isHeard ?? false;
  }

  /** Calls back with the destination, and then with each new one. */
  follow(follower: Follower): void {
    this.#followers.add(follower);
    if (this.#latest) follower(this.#latest.destination);
  }

  /** The last to leave closes the route. */
  unfollow(follower: Follower): void {
    this.#followers.delete(follower);
    if (this.#followers.size > 0) return;
    clearInterval(this.#timer);
    this.#finder?.close();
  }

  /** To be called for as long as the destination is silent or refuses. */
  hurry(forMs?: number): void {
    if (this.#followers.size === 0) return;
    if (performance.now() - this.#readAtMs >= HURRIED_REREAD_MS) this.#reread();
    this.#finder?.hurry(forMs);
  }

  get #complaint(): string {
    return complaintAbout(this.#address);
  }

  #reread(): void {
    this.#readAtMs = performance.now();
    const address = laterAddress(this.#address);
    if (address.url === this.#address.url && this.#fault === undefined) return;
    this.#address = address;
    this.#setOut();
  }

  #setOut(): void {
    this.#finder?.close();
    [this.#finder, this.#fault] = [undefined, undefined];
    const { url } = this.#address;
    try {
      if (isSentinelUrl(url)) this.#finder = this.#finderFor(sentinelSetOf(this.#address));
      else this.#arrive(url, { server: url, complaint: this.#complaint });
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      this.#fault = error.message;
    }
  }

  #finderFor(set: SentinelSet): PrimaryFinder {
    return new PrimaryFinder(set, (primary) => {
      const place = formatEndpoint(primary);
      const complaint = `${this.#complaint}: its primary, ${place}`;
      this.#arrive(place, { server: { ...primary, ...set.primaryAccess }, complaint });
    });
  }

  /** Other Sentinels that name the same primary are no reason to drop a connection. */
  #arrive(place: string, destination: Destination): void {
    if (place === this.#latest?.place) return;
    this.#latest = { place, destination };
    for (const follower of this.#followers) follower(destination);
  }
}

function sentinelSetOf({ url, credentials }: StoreAddress): SentinelSet {
  const set = parseSentinelUrl(url);
  if (credentials === undefined) return set;
  const access = memberAccess(credentials);
  return { ...set, sentinelAccess: access, primaryAccess: access };
}

/** A file that is gone, damaged or another cluster's changes nothing. */
function laterAddress(address: StoreAddress): StoreAddress {
  try {
    const later = address.source === undefined ? undefined : readAddress(address.source);
    return later?.cluster === address.cluster ? later : address;
  } catch {
    return address;
  }
}
