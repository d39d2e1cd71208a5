// Redis's wire format, RESP2.
import type { Words } from "./caller.ts";

export type Reply = string | number | null | Error | Reply[];

export function encodeCommand(words: Words): string {
  const bulks = words.map(String).map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`);
  return `*${words.length}\r\n${bulks.join("")}`;
}

export class ReplyReader {
  #chunks: Buffer[] = [];
  #heldBytes = 0;
  /** Below this nothing is read, so that a long text is joined only once. */
  #neededBytes = 0;
  /** The arrays that are still being filled, outermost first. */
  readonly #open: { readonly items: Reply[]; readonly length: number }[] = [];

  /** The replies that this chunk completes. */
  *read(chunk: Buffer): Generator<Reply> {
    this.#chunks.push(chunk);
    this.#heldBytes += chunk.length;
    if (this.#heldBytes < this.#neededBytes) return;
    const bytes = Buffer.concat(this.#chunks);
    let offset = 0;
    this.#neededBytes = 0;
    for (let lineEnd = bytes.indexOf("\r\n"); lineEnd !== -1; lineEnd = bytes.indexOf("\r\n", offset)) {
      const type = bytes.toString("latin1", offset, offset + 1);
      const line = bytes.toString("utf8", offset + 1, lineEnd);
      const length = type === "$" || type === "*" ? Number(line) : 0;
      const end = lineEnd + 2 + (type === "$" && length >= 0 ? length + 2 : 0);
      if (end > bytes.length) {
        this.#neededBytes = end - offset;
        break;
      }
      offset = end;
      if (length < 0) yield* this.#place(null);
      else if (type === "$") yield* this.#place(bytes.toString("utf8", lineEnd + 2, end - 2));
      else if (type === "*" && length > 0) this.#open.push({ items: [], length });
      else yield* this.#place(simpleReply(type, line));
    }
    this.#chunks = [bytes.subarray(offset)];
    this.#heldBytes = bytes.length - offset;
  }

  *#place(value: Reply): Generator<Reply> {
    let whole = value;
    for (let array = this.#open.at(-1); array; array = this.#open.at(-1)) {
      if (array.items.push(whole) < array.length) return;
      whole = array.items;
      this.#open.pop();
    }
    yield whole;
  }
}

function simpleReply(type: string, line: string): Reply {
  if (type === "*") return [];
  if (type === ":") return Number(line);
  return type === "+" ? line : new Error(line);
}
