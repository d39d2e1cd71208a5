// What the services, the power switches, the fence agent and the clients write, and the guarantees judged by it.
// Nothing here comes from systole.
import { appendFileSync, closeSync, openSync, readSync } from "node:fs";

export interface Entry {
  /** Milliseconds since 1970. */
  readonly at: number;
  readonly kind:
    | "starting" // The agent on `node` is about to start the service `subject`.
    | "alive" // The service itself.
    | "stopped"
    | "fencing" // `node` has asked for the power of `subject` to be cut.
    | "off"
    | "on"
    | "answered" // `node` answered at the address of the service `subject`. The question was sent at `detail`.
    | "acknowledged" // The editor on `node` was told that its edit number `subject` is stored.
    | "remark"; // The test's own, for whoever reads the record.
  readonly node: string;
  readonly subject?: string;
  readonly detail?: string;
}

export function note(file: string, kind: Entry["kind"], ...words: (string | number)[]): void {
  appendFileSync(file, `${Date.now() * 1000} ${kind} ${words.join(" ")}\n`);
}

export class Record {
  readonly #file: string;
  readonly #entries: Entry[] = [];
  readonly #owners = new Map<string, Entry>();
  readonly #breaches = new Set<string>();
  readonly #powered = new Set<string>();
  #bytesRead = 0;

  constructor(file: string) {
    this.#file = file;
    appendFileSync(file, "");
  }

  /** Gives a view of what is written from now on. */
  turnPage(remark: string): Page {
    const from = this.#read().length;
    note(this.#file, "remark", remark);
    return new Page(() => this.#read().slice(from));
  }

  get whole(): Page {
    return new Page(() => this.#read());
  }

  since(time: number): Page {
    return new Page(() => this.#read().slice(this.#entries.findLastIndex(({ at }) => at < time) + 1));
  }

  /** A node owns a service from the moment that a start begins until a stop has ended, or its power is cut. */
  ownerOf(service: string): string | undefined {
    this.#read();
    return this.#owners.get(service)?.node;
  }

  isOn(node: string): boolean {
    this.#read();
    return this.#powered.has(node);
  }

  /** Every sign, since the record began, that a service or its address had two owners. */
  breaches(): string[] {
    this.#read();
    return [...this.#breaches];
  }

  #judge(entry: Entry): void {
    const { kind, node, subject, detail } = entry;
    const owner = this.#owners.get(subject);
    const isOwner = owner?.node === node;
    if (kind === "starting") {
      if (owner && !isOwner) this.#breaches.add(`${subject} was started on ${node} while ${owner.node} owned it`);
      if (!isOwner) this.#owners.set(subject, entry);
    } else if (kind === "alive" && !isOwner && owner) {
      this.#breaches.add(`${subject} ran on ${node} while ${owner.node} owned it`);
    } else if (kind === "answered" && !isOwner && Number(detail) > owner?.at) {
      this.#breaches.add(`${node} answered at the address of ${subject} while ${owner.node} owned it`);
    } else if (kind === "stopped" && isOwner) {
      this.#owners.delete(subject);
    } else if (kind === "off") {
      this.#powered.delete(node);
      for (const [service, start] of this.#owners) if (start.node === node) this.#owners.delete(service);
    } else if (kind === "on") {
      this.#powered.add(node);
    }
  }

  #read(): Entry[] {
    const descriptor = openSync(this.#file, "r");
    const buffer = Buffer.allocUnsafe(16_384);
    for (;;) {
      const text = buffer.toString("latin1", 0, readSync(descriptor, buffer, 0, buffer.length, this.#bytesRead));
      const lines = text.slice(0, text.lastIndexOf("\n") + 1);
      if (lines === "") break;
      this.#bytesRead += lines.length;
      for (const line of lines.trimEnd().split("\n")) {
        const [microseconds, kind, node, subject, detail] = line.split(" ");
        const entry = { at: Number(microseconds) / 1000, kind, node, subject, detail } as Entry;
        this.#entries.push(entry);
        this.#judge(entry);
      }
    }
    closeSync(descriptor);
    return this.#entries;
  }
}

export class Page {
  readonly #read: () => Entry[];

  constructor(read: () => Entry[]) {
    this.#read = read;
  }

  entries(like: Partial<Entry>): Entry[] {
    const wanted = Object.entries(like);
    return this.#read().filter((entry) => wanted.every(([name, value]) => entry[name] === value));
  }

  has(like: Partial<Entry>): boolean {
    return this.entries(like).length > 0;
  }
}
