// The cluster's own replicated store: its address, and what its copies and Sentinels have in common.
import { join } from "node:path";
import type { Site } from "../cluster/ledger.ts";
import type { MemberAccess } from "../store/access.ts";
import type { StoreAddress } from "../store/address.ts";
import { formatEndpoint } from "../store/sentinel-set.ts";
import { credentialsHome } from "./credentials.ts";
import { RECOGNITION, type Server } from "./server.ts";
import { sentinelAt } from "./site.ts";

/** A server that has been silent for this long is restarted. */
export const SILENCE_LIMIT_MS = 10_000;

/** One keeper's place in the store. It holds for as long as the node keeps it. */
export interface Post {
  readonly dir: string;
  readonly cluster: string;
  readonly site: Site;
  readonly access: MemberAccess;
}

/** `sites` are those of the keepers. The password and the certificates are those of `DIR/credentials`. */
export function replicatedAddress(dir: string, cluster: string, sites: readonly Site[]): StoreAddress {
  const sentinels = sites.map((site) => formatEndpoint(sentinelAt(site))).join(",");
  return { url: `rediss+sentinel://${sentinels}/${setName(cluster)}`, cluster, credentials: credentialsHome(dir) };
}

/** The name under which the Sentinels monitor the primary. */
export function setName(cluster: string): string {
  return `systole-${cluster}`;
}

export function certificateOf({ dir }: Post): string {
  return join(credentialsHome(dir), "node.crt");
}

/** It listens at one address, speaks nothing but TLS, and asks for both a member's certificate and the password. */
export function sharedSettings(post: Post, { host, port, password }: Server): string {
  const credentials = credentialsHome(post.dir);
  return `# systole writes this file anew whenever it starts the server, so edits are lost.
bind ${host}
bind-source-addr ${host}
port 0
tls-port ${port}
tls-cert-file ${quoted(certificateOf(post))}
tls-key-file ${quoted(join(credentials, "node.key"))}
tls-ca-cert-file ${quoted(join(credentials, "ca.crt"))}
tls-auth-clients yes
tls-replication yes
tls-protocols TLSv1.3
requirepass ${quoted(password)}

${RECOGNITION}`;
}

/** As Redis reads a string. */
export function quoted(text: string): string {
  const escape = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return `"${text.replace(/["\\\n\r]/g, escape)}"`;
}
