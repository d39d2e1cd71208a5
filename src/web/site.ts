// Where and how the API is served: from what the operator typed to what a server needs, or to a refusal.
import { X509Certificate } from "node:crypto";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { quote } from "../cib/problem.ts";
import { SystoleError } from "../client/errors.ts";
import { hasCode, messageOf } from "../system/errors.ts";
import { isHost, isLoopback } from "../system/hosts.ts";

const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_PORT = "7393";

/** As typed. */
export interface SiteOptions {
  readonly listen?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly proxy?: string;
}

export interface Site {
  readonly host: string;
  /** What `host` resolves to. */
  readonly address: string;
  /** 0 stands for any that is free. */
  readonly port: number;
  readonly tls?: { readonly cert: string; readonly key: string };
  /** The origin under which a proxy serves it. */
  readonly proxy?: string;
}

/** `prefix` is what the flags begin with in the command that took them. */
export async function readSite({ listen = DEFAULT_PORT, cert, key, proxy }: SiteOptions, prefix = "--"): Promise<Site> {
  const { host, port } = readListen(listen);
  if ((cert === undefined) !== (key === undefined)) throw misuse(`Give both ${prefix}cert and ${prefix}key.`);
  const tls = cert === undefined || key === undefined ? undefined : readTls(cert, key);
  const origin = proxy === undefined ? undefined : readProxy(proxy, prefix);
  const { address } = await lookup(host).catch(() => {
    throw misuse(`Cannot listen on ${host}: no address has that name.`);
  });
  if (!isLoopback(address) && !tls && origin === undefined) {
    throw misuse(
      `On ${host}, tokens would cross the network in the clear. ` +
        `Give ${prefix}cert and ${prefix}key, or ${prefix}proxy URL if a proxy provides TLS.`,
    );
  }
  return { host, address, port, tls, proxy: origin };
}

/** What a browser opens. */
export function urlOf({ host, port, tls, proxy }: Site): string {
  return proxy ?? `${tls ? "https" : "http"}://${authorityOf(host, port)}`;
}

/**
 * Whether a `Host` header means this server. A page that an attacker's name serves must not pass for ours once that
 * name resolves to us. No such trick works with an address, so any will do, as may any port for a tunnel's sake.
 */
export function hostTestFor({ host, tls, proxy }: Site): (header: string) => boolean {
  const names = ["localhost", host.toLowerCase(), ...(proxy === undefined ? [] : [new URL(proxy).hostname])];
  const certificate = tls && new X509Certificate(tls.cert);
  return (header) => {
    const [, bracketed, bare = ""] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?$/.exec(header.toLowerCase()) ?? [];
    const name = bracketed ?? bare;
    if (isIP(name) !== 0 || names.includes(name)) return true;
    return isHost(name) && certificate?.checkHost(name) !== undefined;
  };
}

export async function requireFree(site: Site): Promise<void> {
  const server = createServer().listen(site.port, site.address);
  await once(server, "listening").catch((error: unknown) => {
    throw cannotListen(site, error);
  });
  server.close();
}

export function cannotListen({ host, port }: Site, error: unknown): SystoleError {
  const causes = {
    EADDRINUSE: "the port is in use. End what listens there, or choose another port.",
    EADDRNOTAVAIL: "that is no address of this machine.",
    EACCES: "only root may use that port. Choose one above 1023.",
  };
  const cause = Object.entries(causes).find(([code]) => hasCode(error, code))?.[1] ?? messageOf(error);
  return new SystoleError("failed", `Cannot listen on ${authorityOf(host, port)}: ${cause}`);
}

function authorityOf(host: string, port: number): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

function readListen(text: string): Pick<Site, "host" | "port"> {
  const [, bracketed, bare, digits] = /^(?:(?:\[(.+)\]|([^:]+)):)?(\d{1,5})$/.exec(text) ?? [];
  const [host, port] = [bracketed ?? bare ?? DEFAULT_HOST, Number(digits)];
  if (isHost(host) && port <= 65_535) return { host, port };
  throw misuse(`The address to listen on is [HOST:]PORT, such as 7393 or [::1]:7393, not ${quote(text)}.`);
}

function readProxy(text: string, prefix: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "https:" && url.href === `${url.origin}/`) return url.origin;
  throw misuse(`${prefix}proxy takes the URL that browsers open, with https and no path, such as https://ha.example.`);
}

function readTls(certPath: string, keyPath: string): Site["tls"] {
  try {
    const [cert = "", key = ""] = [certPath, keyPath].map((path) => readFileSync(path, "utf8").trimStart());
    createSecureContext({ cert, key });
    // An empty file passes for none given.
    if (cert === "" || key === "") throw new Error("one of them is empty");
    return { cert, key };
  } catch (error) {
    throw new SystoleError(
      "unreadable",
      `Cannot use ${certPath} and ${keyPath} as a certificate and its key, in PEM: ${messageOf(error)}`,
    );
  }
}

function misuse(message: string): SystoleError {
  return new SystoleError("usage", message);
}
