import { readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { hasCode } from "../system/errors.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import { decode, encode } from "./format.ts";
import { describeSentinelSet, isSentinelUrl, parseSentinelUrl, StoreUrlError } from "./sentinel-set.ts";

export interface StoreAddress {
  /** It may hold the password, so it is never printed: see `describeStore`. */
  readonly url: string;
  /** The cluster's unique id. It prefixes every key, so clusters can share a Redis. */
  readonly cluster: string;
  /** For the cluster's own replicated store, the folder with the password and the certificates. */
  readonly credentials?: string;
  /** The directory that it was read from. A connection follows what is written there later. */
  readonly source?: string;
}

const FILE = "store.json";

export function readAddress(dir: string): StoreAddress | undefined {
  const path = join(dir, FILE);
  try {
    const { url, cluster, credentials } = decode(readFileSync(path, "utf8"), path) as StoreAddress;
    return { url, cluster, ...(credentials && { credentials: resolve(dir, credentials) }), source: resolve(dir) };
  } catch (error) {
    if (error instanceof SyntaxError) throw new Error(`${path} is damaged. Restore it from a copy.`, { cause: error });
    if (hasCode(error, "ENOENT") || hasCode(error, "ENOTDIR")) return undefined;
    throw error;
  }
}

/** The way to the credentials is kept relative, so that the directory can be moved. */
export function writeAddress(dir: string, { url, cluster, credentials }: StoreAddress): void {
  makePrivateDir(dir);
  const text = encode({ url, cluster, credentials: credentials && relative(dir, credentials) });
  replacePrivateFile(join(dir, FILE), `${text}\n`);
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

/** Begins the message of every error of a connection. */
export function complaintAbout(address: StoreAddress): string {
  return `the store at ${describeStore(address)} cannot be used`;
}

export function readPassword(credentials: string): string {
  return readFileSync(join(credentials, "password"), "utf8").trim();
}
