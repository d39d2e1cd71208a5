import { createReadStream, statSync } from "node:fs";
import { decode, isXml, MAX_SOURCE_BYTES, MAX_XML_BYTES, type Source, tooLarge } from "../formats/source.ts";
import { messageOf } from "../system/errors.ts";
import { SystoleError } from "./errors.ts";

const OPENING_BYTES = 4096;

const CAUSES = new Map([
  ["ENOENT", "there is no such file"],
  ["EISDIR", "it is a directory"],
  ["EACCES", "permission denied"],
]);

/** The first bytes of a compressed file, such as one of Pacemaker's saved inputs, and the program that unpacks it. */
const UNPACKERS: readonly (readonly [opening: string, program: string])[] = [
  ["BZh", "bunzip2"],
  ["\x1f\x8b", "gunzip"],
  ["\xfd7zXZ", "unxz"],
];

/** Reads a file, or standard input for `-`. It stops at the size limit, so an endless input does no harm. */
export async function readSourceFile(path: string): Promise<Source> {
  const name = path === "-" ? "standard input" : path;
  const chunks: Buffer[] = [];
  let sizeBytes = 0;
  let limitBytes = MAX_SOURCE_BYTES;
  try {
    const stream: AsyncIterable<Buffer> = path === "-" ? process.stdin : inOnePiece(path);
    for await (const chunk of stream) {
      chunks.push(chunk);
      sizeBytes += chunk.length;
      if (sizeBytes > limitBytes && isXml(decode(Buffer.concat(chunks, OPENING_BYTES)))) limitBytes = MAX_XML_BYTES;
      if (sizeBytes > limitBytes) break;
    }
  } catch (error) {
    const cause = CAUSES.get((error as NodeJS.ErrnoException).code ?? "") ?? messageOf(error);
    throw new SystoleError("unreadable", `Cannot read ${name}: ${cause}.`);
  }
  const [first, second] = chunks;
  const [, unpacker] = UNPACKERS.find(([opening]) => first?.toString("latin1", 0, opening.length) === opening) ?? [];
  if (unpacker !== undefined)
    throw new SystoleError("unreadable", `Cannot read ${name}: it is compressed. Unpack it with ${unpacker} first.`);
  if (sizeBytes > limitBytes)
    throw new SystoleError("unreadable", `Cannot read ${name}.`, [tooLarge(name, limitBytes)]);
  return { name, text: decode(first && !second ? first : Buffer.concat(chunks)) };
}

/** Joining pieces would hold a large CIB in memory once more. */
function inOnePiece(path: string): AsyncIterable<Buffer> {
  const { size } = statSync(path);
  return createReadStream(path, size > 0 && size <= MAX_XML_BYTES ? { highWaterMark: size } : {});
}
