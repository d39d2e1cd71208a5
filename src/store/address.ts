import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decode, encode } from "./format.ts";
import { describeSentinelSet, isSentinelUrl, parseSentinelUrl, StoreUrlError } from "./sentinel-set.ts";

export interface StoreAddress {
  /** It holds the password, so it is never printed: see `describeStore`. */
  readonly url: string;
  /** The cluster's unique id. It prefixes every key, so clusters can share a Redis. */
  readonly cluster: string;
}

const FILE = "store.json";

export function readAddress(dir: string): StoreAddress | undefined {
  const path = join(dir, FILE);
  try {
    return decode(readFileSync(path, "utf8"), path) as StoreAddress;
  } catch (error) {
    if (error instanceof SyntaxError) throw new Error(`${path} is damaged. Restore it from a copy.`, { cause: error });
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

export function writeAddress(dir: string, address: StoreAddress): void {
  const path = join(dir, FILE);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, `${encode(address)}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

/** Why `url` names neither a server nor a Sentinel set, in words that quote none of it. */
export function faultInStoreUrl(url: string): string | undefined {
  if (/^rediss?:\/\/./.test(url) && URL.canParse(url)) return undefined;
  if (!isSentinelUrl(url)) {
    const forms = "redis://:PASSWORD@HOST:PORT, or for a Sentinel set as redis+sentinel://:PASSWORD@HOST:PORT,.../NAME";
    return `The store's URL cannot be read. Write it as ${forms}.`;
  }
  try {
    parseSentinelUrl(url);
    return undefined;
  } catch (error) {
    if (error instanceof StoreUrlError) return error.message;
    throw error;
  }
}

export function describeStore({ url }: Pick<StoreAddress, "url">): string {
  if (isSentinelUrl(url)) return describeSentinelSet(parseSentinelUrl(url));
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}
