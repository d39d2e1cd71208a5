// A short cut for commands. Setting up TLS and asking the Sentinels takes a fresh process as long as all its other work.
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { connect } from "node:tls";
import { socketIn, type SocketPath } from "../system/private-socket.ts";
import { RELAY_NAME } from "./relay-link.ts";
import type { Destination, Route } from "./route.ts";

/** Passes each connection to a socket in the node's directory on to the primary. Nothing depends on it but speed. */
export class Relay {
  readonly #route: Route;
  readonly #socket: SocketPath;
  readonly #callers = new Set<Socket>();
  readonly #server = createServer((caller) => this.#pass(caller));
  #primary: Destination["server"] | undefined;

  constructor(dir: string, route: Route) {
    this.#route = route;
    this.#socket = socketIn(dir, RELAY_NAME);
    route.follow(this.#moveTo);
    const { path } = this.#socket;
    rmSync(path, { force: true });
    this.#server.on("error", () => undefined).listen(path);
    if (this.#server.listening) chmodSync(path, 0o600);
  }

  close(): void {
    this.#route.unfollow(this.#moveTo);
    this.#server.close(this.#socket.release);
    this.#hangUp();
  }

  readonly #moveTo = ({ server }: Destination): void => {
    this.#primary = server;
    this.#hangUp();
  };

  #hangUp(): void {
    for (const caller of this.#callers) caller.destroy();
  }

  #pass(caller: Socket): void {
    const primary = this.#primary;
    if (typeof primary !== "object" || !primary.tls) {
      caller.destroy();
      return;
    }
    const onward = connect({ host: primary.host, port: primary.port, ...primary.tls }).setNoDelay();
    const end = (): void => {
      this.#callers.delete(caller);
      caller.destroy();
      onward.destroy();
    };
    this.#callers.add(caller);
    for (const socket of [caller, onward]) socket.on("error", end).on("close", end);
    // The caller sends the password, which only a server that has shown its certificate may get.
    onward.once("secureConnect", () => caller.pipe(onward).pipe(caller));
  }
}
