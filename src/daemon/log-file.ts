import { appendFileSync, existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { messageOf } from "../system/errors.ts";
import { PRIVATE_FILE } from "../system/private-files.ts";

const FILE_BYTES = 10 * 1024 * 1024;
const FILES_KEPT = 5;

/**
 * `systole.log`, with `systole1.log` and so on behind it. Lines that the disk refuses are dropped and counted. Winston's
 * own file never comes back from a full disk, and then holds all later lines in memory.
 */
export class LogFile extends Writable {
  readonly #dir: string;
  readonly #limitBytes: number;
  #gap: { readonly lines: number; readonly cause: string } | undefined;

  constructor(dir: string, limitBytes = FILE_BYTES) {
    super({ decodeStrings: false });
    this.#dir = dir;
    this.#limitBytes = limitBytes;
  }

  override _write(line: string, _encoding: string, done: () => void): void {
    try {
      this.#rotateIfFull();
      appendFileSync(this.#pathOf(0), this.#noteOnGap() + line, { mode: PRIVATE_FILE });
      this.#gap = undefined;
    } catch (error) {
      this.#gap = { lines: (this.#gap?.lines ?? 0) + 1, cause: messageOf(error) };
    }
    done();
  }

  /** It begins with a line break, as the line before may have been cut short. */
  #noteOnGap(): string {
    if (!this.#gap) return "";
    const message = `${this.#gap.lines} lines are missing here: ${this.#gap.cause}`;
    return `\n${JSON.stringify({ level: "warn", message, timestamp: new Date().toISOString() })}\n`;
  }

  #rotateIfFull(): void {
    if ((statSync(this.#pathOf(0), { throwIfNoEntry: false })?.size ?? 0) < this.#limitBytes) return;
    for (let age = FILES_KEPT - 1; age > 0; age--) {
      if (existsSync(this.#pathOf(age - 1))) renameSync(this.#pathOf(age - 1), this.#pathOf(age));
    }
  }

  #pathOf(age: number): string {
    return join(this.#dir, `systole${age || ""}.log`);
  }
}
