// The newest part of every log in a node's directory. No other file of it is ever opened here.
import { open } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { hasCode, messageOf } from "./errors.ts";

const MIB = 1024 * 1024;

/** The files of one log, newest first, share its limit. */
const LOGS = [
  { limitBytes: 16 * MIB, files: ["systole.log", "systole1.log", "systole2.log", "systole3.log", "systole4.log"] },
  { limitBytes: MIB, files: ["console.log", "console.previous.log"] },
  { limitBytes: MIB, files: ["redis/redis.log"] },
  { limitBytes: MIB, files: ["sentinel/redis.log"] },
];
const LOG_FILES = LOGS.flatMap(({ files }) => files);

/** JSON spells a control character in six bytes. */
const UNPACKED_LIMIT_BYTES = 6 * LOGS.reduce((sum, { limitBytes }) => sum + limitBytes, MIB);

export interface LogTail {
  /** One of `LOG_FILES`. */
  readonly file: string;
  /** Whole lines. */
  readonly text: string;
  /** Why it is not all there. */
  readonly gap?: string;
}

/** Files that were last written before `since` are left out. */
export async function readLogTails(dir: string, since: number): Promise<LogTail[]> {
  const tails: LogTail[] = [];
  for (const { limitBytes, files } of LOGS) {
    let roomBytes = limitBytes;
    for (const file of files) {
      try {
        const tail = await readTail(join(dir, file), roomBytes, since);
        if (!tail) continue;
        roomBytes = tail.isCut ? 0 : Math.max(0, roomBytes - Buffer.byteLength(tail.text));
        const gap = tail.isCut ? `only the newest ${limitBytes / MIB} MiB of a log are taken` : undefined;
        tails.push({ file, text: tail.text, gap });
      } catch (error) {
        if (!hasCode(error, "ENOENT")) tails.push({ file, text: "", gap: messageOf(error) });
      }
    }
  }
  return tails;
}

async function readTail(
  path: string,
  limitBytes: number,
  since: number,
): Promise<{ text: string; isCut: boolean } | undefined> {
  const file = await open(path);
  try {
    const { size, mtimeMs } = await file.stat();
    if (size === 0 || mtimeMs < since) return undefined;
    const length = Math.min(size, limitBytes);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, size - length);
    const text = buffer.toString("utf8", 0, bytesRead);
    // Half a line might hold half a secret, which nobody would know for one.
    return length === size ? { text, isCut: false } : { text: text.replace(/^[^\n]*\n?/, ""), isCut: true };
  } finally {
    await file.close();
  }
}

/** For their way through the store. */
export async function packLogs(tails: readonly LogTail[]): Promise<string> {
  return (await promisify(gzip)(JSON.stringify(tails))).toString("base64");
}

/** The names become paths, so only those of logs are taken. */
export async function unpackLogs(packed: string): Promise<LogTail[]> {
  const json = await promisify(gunzip)(Buffer.from(packed, "base64"), { maxOutputLength: UNPACKED_LIMIT_BYTES });
  return (JSON.parse(json.toString()) as LogTail[]).filter(({ file }) => LOG_FILES.includes(file));
}
