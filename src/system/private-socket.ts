// The socket on which a node's daemon serves its own machine. It lies in a directory that only its owner can enter.
import { closeSync, openSync } from "node:fs";

export const SOCKET_NAME = "daemon.socket";

/** A socket's path ends at 107 bytes, and a longer one is cut silently. So it is reached through its open directory. */
export function socketIn(dir: string): { readonly path: string; readonly release: () => void } {
  const descriptor = openSync(dir, "r");
  return { path: `/proc/self/fd/${descriptor}/${SOCKET_NAME}`, release: () => closeSync(descriptor) };
}
