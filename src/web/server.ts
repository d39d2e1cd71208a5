// The HTTP server. It is a bundle of its own, so that no other command pays for it.
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Access } from "./access.ts";
import { createApp } from "./app.ts";
import { SAFETY_HEADERS } from "./guards.ts";
import { LIMITS, type Limits } from "./limits.ts";
import { cannotListen, urlOf, type Site } from "./site.ts";

export { openApiDocument } from "./openapi.ts";

export interface ServerOptions {
  readonly dir: string;
  readonly site: Site;
  readonly onBug: (error: Error) => void;
  /** Told of each answer. It never gets a header, a query or a body. */
  readonly log?: (message: string) => void;
  readonly limits?: Limits;
}

export interface Serving {
  readonly url: string;
  readonly port: number;
  /** Ends every connection. An action that is stored goes on. */
  readonly close: () => Promise<void>;
}

export async function serve({ dir, site, onBug, log, limits = LIMITS }: ServerOptions): Promise<Serving> {
  const access = new Access(dir, limits.callMs);
  const answer = getRequestListener(createApp(access, site, limits, onBug).fetch);
  const server = createServer(site, limits).on("request", (request, response) => {
    for (const [name, value] of Object.entries(SAFETY_HEADERS)) response.setHeader(name, value);
    const { method = "", url = "" } = request;
    response.once("close", () => log?.(`${method} ${url.replace(/[?#].*/, "")}: ${response.statusCode}`));
    void answer(request, response);
  });
  // Node's own list lacks those that are still in their handshake.
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));

  await once(server.listen(site.port, site.address), "listening").catch((error: unknown) => {
    throw cannotListen(site, error);
  });
  server.on("error", onBug);
  const { port } = server.address() as AddressInfo;
  return {
    url: urlOf({ ...site, port }),
    port,
    async close() {
      const closed = once(server.close(), "close");
      for (const socket of sockets) socket.destroy();
      await closed;
      access.close();
    },
  };
}

function createServer({ tls }: Site, limits: Limits): http.Server {
  const options = {
    maxHeaderSize: limits.headerBytes,
    headersTimeout: limits.headersMs,
    requestTimeout: limits.requestMs,
    connectionsCheckingInterval: Math.ceil(limits.headersMs / 5),
  };
  const server: http.Server = tls
    ? https.createServer({ ...options, ...tls, handshakeTimeout: limits.headersMs })
    : http.createServer(options);
  server.maxConnections = limits.connections;
  return server.setTimeout(limits.stillMs);
}
