// The sockets on which a node's daemon serves its own machine. They lie in directories that only their owner can enter.
import { closeSync, openSync } from "node:fs";

export const SOCKET_NAME = "daemon.socket";

export interface SocketPath {
  readonly path: string;
  /** Ends the use of the path. May be called again. */
  readonly release: () => void;
}

/** A socket's path ends at 107 bytes, and a longer one is cut silently. So it is reached through its open directory. */
export function socketIn(dir: string, name = SOCKET_NAME): SocketPath {
  const descriptor = openSync(dir, "r");
  let isOpen = true;
  const release = (): void => {
    if (isOpen) closeSync(descriptor);
    isOpen = false;
  };
  return { path: `/proc/self/fd/${descriptor}/${name}`, release };
}
