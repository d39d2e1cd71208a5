import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { socketIn, type SocketPath } from "../system/private-socket.ts";
import { complaintAbout, readPassword, type StoreAddress } from "./address.ts";
import { type Caller, StoreError, type Words } from "./caller.ts";
import type { Connection } from "./connection.ts";
import { RELAY_NAME, RelayLink } from "./relay-link.ts";
import type { Endpoint } from "./sentinel-set.ts";

const COMMAND_TIMEOUT_MS = 3000;
/** A relay that takes longer than this may lead to a primary that is gone. */
const SILENCE_MS = 100;

interface Subscription {
  readonly channel: string;
  /** Undefined when listening has begun or resumed: whatever was pushed until then is lost. */
  readonly listener: (push?: string) => void;
}

/** A client's way to the store: through this machine's daemon until that is first slow or fails, and then its own. */
export class ClientConnection implements Caller {
  readonly #address: StoreAddress;
  readonly #relay: { readonly socket: SocketPath; readonly password: string } | undefined;
  /** The first is for calls, and the second for pushes. */
  #relayed: RelayLink[] = [];
  #own: Connection[] = [];
  #settingOut: Promise<void> | undefined;
  #subscription: Subscription | undefined;
  #isClosed = false;

  constructor(address: StoreAddress) {
    this.#address = address;
    this.#relay = findRelay(address);
    if (!this.#openRelayed()) this.#setOut();
  }

  /** Whether a Sentinel answers, so that a primary that is lost may yet be replaced. */
  get mayFailOver(): boolean {
    return this.#own[0]?.mayFailOver ?? false;
  }

  /** Undefined unless the store is a Sentinel set. */
  async primary(): Promise<Endpoint | undefined> {
    await this.#settingOut;
    if (this.#own[0]) return this.#own[0].primary;
    const description = (await this.call("CLIENT", "INFO")) as string;
    const [, host, port] = /\bladdr=\[?(\S+?)\]?:(\d+) /.exec(description) ?? [];
    return host === undefined ? undefined : { host, port: Number(port) };
  }

  async call(...words: Words): Promise<unknown> {
    const [relayed] = this.#relayed;
    if (relayed && !this.#settingOut) {
      const silence = setTimeout(this.#setOut, SILENCE_MS);
      try {
        return await relayed.call(...words);
      } catch {
        // Whatever a client sends is safe to repeat.
        this.#setOut();
      } finally {
        clearTimeout(silence);
      }
    }
    await this.#settingOut;
    const [own] = this.#own;
    if (!own) throw new StoreError(`${complaintAbout(this.#address)}: the connection is closed`);
    await own.attempted();
    // A loader may give what is imported late a StoreError class of its own, as tsx does, and callers go by this one.
    return own.call(...words).catch((error: unknown) => {
      throw new StoreError(messageOf(error));
    });
  }

  /** Only the first call counts. */
  listen(channel: string, listener: Subscription["listener"]): void {
    if (this.#subscription || this.#isClosed) return;
    this.#subscription = { channel, listener };
    if (this.#settingOut) this.#listenOnOwn();
    else
      this.#openRelayed()
        ?.listen(channel, listener)
        .then(() => listener(), this.#setOut);
  }

  close(): void {
    if (!this.#isClosed) this.#relay?.socket.release();
    this.#isClosed = true;
    for (const link of [...this.#relayed.splice(0), ...this.#own.splice(0)]) link.close();
  }

  #openRelayed(): RelayLink | undefined {
    if (!this.#relay) return undefined;
    const { socket, password } = this.#relay;
    const link = new RelayLink(socket.path, password, complaintAbout(this.#address), this.#setOut);
    this.#relayed.push(link);
    return link;
  }

  readonly #setOut = (): void => {
    if (!this.#isClosed) this.#settingOut ??= this.#connectOwn();
  };

  /** What the relay is still working on has until then. */
  async #connectOwn(): Promise<void> {
    const { Connection } = await import("./connection.ts");
    if (this.#isClosed) return;
    const own = new Connection(this.#address, COMMAND_TIMEOUT_MS);
    this.#own = [own];
    this.#listenOnOwn();
    await own.attempted();
    for (const link of this.#relayed.splice(0)) link.close();
  }

  #listenOnOwn(): void {
    const [own, listening] = this.#own;
    if (!own || listening || !this.#subscription) return;
    const { channel, listener } = this.#subscription;
    const second = own.another();
    second.listen(channel, listener);
    second.onReady(() => listener());
    this.#own.push(second);
  }
}

function findRelay({ source, credentials }: StoreAddress): { socket: SocketPath; password: string } | undefined {
  if (source === undefined || credentials === undefined || !existsSync(join(source, RELAY_NAME))) return undefined;
  try {
    return { password: readPassword(credentials), socket: socketIn(source, RELAY_NAME) };
  } catch {
    // A connection of its own says what is wrong with the credentials.
    return undefined;
  }
}
