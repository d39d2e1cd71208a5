// How a member is let in by the servers of the cluster's own replicated store.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createSecureContext, type ConnectionOptions, type SecureContext } from "node:tls";
import { messageOf } from "../system/errors.ts";
import { readPassword } from "./address.ts";
import { StoreError } from "./caller.ts";

export interface MemberAccess {
  readonly password: string;
  readonly tls: ConnectionOptions;
}

/** Each handshake shows the certificate that `folder` holds by then. Connections that are open outlast a renewal. */
export function memberAccess(folder: string): MemberAccess {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8");
  let held: { readonly cert: string; readonly context: SecureContext };
  const load = (cert: string): typeof held => ({
    cert,
    context: createSecureContext({ cert, key: read("node.key"), ca: read("ca.crt") }),
  });
  const tls = {
    get secureContext(): SecureContext {
      try {
        const cert = read("node.crt");
        if (cert !== held.cert) held = load(cert);
      } catch {
        // The one that it holds has to do.
      }
      return held.context;
    },
    // As among the servers themselves, the authority's signature is the proof: any member can sign for any address.
    checkServerIdentity: () => undefined,
  };
  try {
    held = load(read("node.crt"));
    return { password: readPassword(folder), tls };
  } catch (error) {
    throw new StoreError(`the credentials in ${folder} cannot be used (${messageOf(error)})`);
  }
}
