// The event streams. One watcher feeds them all, and runs only while there is one.
import type { Writable } from "node:stream";
import type { Limits } from "./limits.ts";
import type { Events } from "./schemas.ts";
import type { Sight } from "./watcher.ts";

export type Watch = (tell: (sight: Sight) => void, signal: AbortSignal) => Promise<void>;

/** What is told again only when it changes, and first of all to a new stream. */
interface Standing {
  readonly status?: Buffer;
  readonly lost?: Buffer;
}

export class Feed {
  readonly #watch: Watch;
  readonly #limits: Pick<Limits, "pingMs" | "backlogBytes">;
  /** Each with the test of whether its token still holds. */
  readonly #streams = new Map<Writable, () => boolean>();
  #watching: AbortController | undefined;
  #standing: Standing = {};

  constructor(watch: Watch, limits: Pick<Limits, "pingMs" | "backlogBytes">) {
    this.#watch = watch;
    this.#limits = limits;
  }

  add(stream: Writable, isWelcome: () => boolean): void {
    this.#streams.set(stream, isWelcome);
    stream.once("close", () => {
      this.#streams.delete(stream);
      if (this.#streams.size === 0) this.#rest();
    });
    for (const frame of [this.#standing.status, this.#standing.lost]) if (frame) stream.write(frame);
    this.#watching ??= this.#begin();
  }

  #begin(): AbortController {
    const watching = new AbortController();
    const { signal } = watching;
    const pings = setInterval(() => this.#ping(), this.#limits.pingMs);
    signal.addEventListener("abort", () => clearInterval(pings));
    void this.#watch((sight) => {
      if (!signal.aborted) this.#tell(sight);
    }, signal);
    return watching;
  }

  #rest(): void {
    this.#watching?.abort();
    this.#watching = undefined;
    this.#standing = {};
  }

  #tell({ status, lost, history = [] }: Sight): void {
    const before = this.#standing;
    const now: Standing = {
      status: status && frameOf("status", status),
      lost: lost === undefined ? undefined : frameOf("lost", { message: lost }),
    };
    this.#standing = now;
    // To a reader, a status ends a loss.
    if (!isSame(before.status, now.status) || !isSame(before.lost, now.lost)) {
      for (const frame of [now.status, now.lost]) if (frame) this.#send(frame);
    }
    if (history.length > 0) this.#send(frameOf("history", history));
  }

  #ping(): void {
    for (const [stream, isWelcome] of this.#streams) if (!isWelcome()) stream.destroy();
    this.#send(frameOf("ping", {}));
  }

  #send(frame: Buffer): void {
    for (const stream of this.#streams.keys()) {
      if (stream.writableLength > this.#limits.backlogBytes) stream.destroy();
      else if (!stream.destroyed) stream.write(frame);
    }
  }
}

/** JSON has no line breaks, so no text of a user's can begin an event. */
function frameOf<Name extends keyof Events>(name: Name, data: Events[Name]): Buffer {
  return Buffer.from(`event: ${name}\ndata: ${JSON.stringify(data)}\n\n`);
}

function isSame(one?: Buffer, other?: Buffer): boolean {
  return one && other ? one.equals(other) : one === other;
}
