// The URL of a Sentinel set. `URL` cannot read it, as it names several hosts.
import type { ConnectionOptions } from "node:tls";

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** What it takes to be let in by a server. */
export interface Access {
  readonly username?: string;
  readonly password?: string;
  readonly db?: number;
  readonly tls?: ConnectionOptions;
}

export interface SentinelSet {
  /** The name under which the Sentinels monitor the primary. */
  readonly name: string;
  readonly sentinels: readonly Endpoint[];
  readonly sentinelAccess: Access;
  readonly primaryAccess: Access;
}

/** Its message quotes nothing of the URL: in a malformed one, any part may be the password. */
export class StoreUrlError extends Error {}

const SCHEME = /^rediss?\+sentinel:\/\//;
const PARTS = /^(?:(?<login>[^/?]*)@)?(?<hosts>[^/?]*)(?<path>[^?]*)(?:\?(?<query>.*))?$/s;
const ENDPOINT = /^(?:(?<name>[\w.-]+)|\[(?<ipv6>[\da-f:.]+)\]):(?<port>\d{1,5})$/i;
const PATH = /^\/(?<name>[\w.-]+)(?:\/(?<db>\d{1,9})?)?$/;
const OPTION = /^(?<option>sentinel-user|sentinel-password)=(?<value>.+)$/;
const FORM = "redis+sentinel://[[USER]:PASSWORD@]HOST:PORT,HOST:PORT,.../NAME[/DB][?sentinel-password=PASSWORD]";

export function isSentinelUrl(url: string): boolean {
  return SCHEME.test(url);
}

export function parseSentinelUrl(url: string): SentinelSet {
  if (/\s/.test(url)) refuse("it holds a blank or a line break");
  const { login, hosts = "", path = "", query } = PARTS.exec(url.replace(SCHEME, ""))?.groups ?? {};
  const sentinels = hosts.split(",").map(parseEndpoint);
  if (new Set(sentinels.map(formatEndpoint)).size < sentinels.length) refuse("it names a Sentinel twice");
  const { name, db = "0" } = PATH.exec(path)?.groups ?? {};
  if (name === undefined) refuse("the Sentinels must be followed by /NAME or /NAME/DB, where DB is a number");
  const tls = url.startsWith("rediss") ? {} : undefined;
  return {
    name,
    sentinels,
    sentinelAccess: { ...(query === undefined ? {} : parseSentinelLogin(query)), tls },
    primaryAccess: { ...(login === undefined ? {} : parseLogin(login)), db: Number(db), tls },
  };
}

export function describeSentinelSet({ name, sentinels, primaryAccess }: SentinelSet): string {
  return `${primaryAccess.tls ? "rediss" : "redis"}+sentinel://${sentinels.map(formatEndpoint).join(",")}/${name}`;
}

export function formatEndpoint({ host, port }: Endpoint): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

export function isSameEndpoint(one: Endpoint, other: Endpoint | undefined): boolean {
  return one.host === other?.host && one.port === other.port;
}

function parseEndpoint(text: string, index: number): Endpoint {
  const groups = ENDPOINT.exec(text)?.groups;
  const [host, port] = [groups?.name ?? groups?.ipv6, Number(groups?.port)];
  if (host === undefined || port < 1 || port > 65_535) refuse(`Sentinel ${index + 1} is not given as HOST:PORT`);
  return { host, port };
}

function parseLogin(login: string): Access {
  const colon = login.indexOf(":");
  if (colon < 0) refuse('a ":" must come before the password');
  return { username: unescaped(login.slice(0, colon)), password: unescaped(login.slice(colon + 1)) };
}

function parseSentinelLogin(query: string): Access {
  const options = new Map<string, string>();
  for (const pair of query.split("&")) {
    const { option, value = "" } = OPTION.exec(pair)?.groups ?? {};
    if (option === undefined || options.has(option)) {
      refuse("its options can only be sentinel-user and sentinel-password, each once and with a value");
    }
    options.set(option, unescaped(value));
  }
  if (!options.has("sentinel-password")) refuse("sentinel-user needs a sentinel-password");
  return { username: options.get("sentinel-user"), password: options.get("sentinel-password") };
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return refuse('a "%" in a user or password begins no valid escape');
  }
}

function refuse(cause: string): never {
  throw new StoreUrlError(
    `The store's URL cannot be read: ${cause}. Write it as ${FORM}, and percent-encode any of "/?&%" in a password.`,
  );
}
