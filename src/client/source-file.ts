import { createReadStream } from "node:fs";
import { decode, MAX_SOURCE_BYTES, type Source, tooLarge } from "../formats/source.ts";
import { messageOf } from "../system/errors.ts";
import { SystoleError } from "./errors.ts";

const CAUSES = new Map([
  ["ENOENT", "there is no such file"],
  ["EISDIR", "it is a directory"],
  ["EACCES", "permission denied"],
]);

/** Reads a file, or standard input for `-`. It stops at the size limit, so an endless input does no harm. */
export async function readSourceFile(path: string): Promise<Source> {
  const name = path === "-" ? "standard input" : path;
  const chunks: Buffer[] = [];
  let sizeBytes = 0;
  try {
    const stream: AsyncIterable<Buffer> = path === "-" ? process.stdin : createReadStream(path);
    for await (const chunk of stream) {
      chunks.push(chunk);
      sizeBytes += chunk.length;
      if (sizeBytes > MAX_SOURCE_BYTES) break;
    }
  } catch (error) {
    const cause = CAUSES.get((error as NodeJS.ErrnoException).code ?? "") ?? messageOf(error);
    throw new SystoleError("unreadable", `Cannot read ${name}: ${cause}.`);
  }
  if (sizeBytes > MAX_SOURCE_BYTES) throw new SystoleError("unreadable", `Cannot read ${name}.`, [tooLarge(name)]);
  return { name, text: decode(Buffer.concat(chunks)) };
}
