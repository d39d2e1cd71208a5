export const EXIT_REASON_PREFIX = "ocf-exit-reason:";

const TAIL_BYTES = 4096;

/**
 * What is worth keeping of an agent's output, in bounded memory: its beginning, its end and its last exit reason.
 * Bytes are held as latin1, one to a character, since a chunk may end inside a UTF-8 sequence.
 */
export class Transcript {
  readonly #limitBytes: number;
  #totalBytes = 0;
  #head = "";
  #tail = "";
  #reason = "";

  constructor(limitBytes: number) {
    this.#limitBytes = limitBytes;
  }

  add(chunk: Buffer): void {
    const text = chunk.toString("latin1");
    this.#totalBytes += text.length;
    this.#head += text.slice(0, this.#limitBytes - this.#head.length);
    // The old tail is searched again, which completes a reason that was split between two chunks.
    const recent = this.#tail + text;
    if (recent.includes(EXIT_REASON_PREFIX)) {
      const start = recent.lastIndexOf(EXIT_REASON_PREFIX) + EXIT_REASON_PREFIX.length;
      this.#reason = recent.slice(start, start + TAIL_BYTES).split("\n", 1)[0] ?? "";
    }
    this.#tail = recent.slice(-TAIL_BYTES);
  }

  /** The output up to the limit. It is cut between lines: half a secret could not be recognised and hidden. */
  get text(): string {
    if (this.#totalBytes === this.#head.length) return decode(this.#head);
    const kept = this.#head.slice(0, this.#head.lastIndexOf("\n") + 1);
    return `${decode(kept)}[${String(this.#totalBytes - kept.length)} more bytes dropped]`;
  }

  get exitReason(): string {
    return decode(this.#reason);
  }

  /** The last whole lines. */
  get lastLines(): string[] {
    return decode(this.#tail)
      .split("\n")
      .slice(this.#totalBytes > TAIL_BYTES ? 1 : 0);
  }
}

function decode(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString("utf8");
}
