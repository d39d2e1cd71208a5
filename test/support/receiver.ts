// A real HTTP server on loopback, to post webhooks to.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { serverCertificate } from "./certificates.ts";

export interface Received {
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  event;
  atMs: number;
}

/** `answer` is given each request, and how many came before it. */
export async function startReceiver(
  answer = (response: ServerResponse, _earlier: number, _request: Received): unknown => response.end(),
  tls?: { cert: string; key: string },
) {
  const received: Received[] = [];
  const server = (tls ? createSecureServer(tls) : createServer()).on("request", async (request, response) => {
    const [{ url, headers }, body] = [request, await text(request)];
    received.push({ url, headers, body, event: JSON.parse(body), atMs: performance.now() });
    answer(response, received.length - 1, received.at(-1));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    received,
    stop: () => server.close().closeAllConnections(),
  };
}

/** Over HTTPS, under an authority of its own, whose certificate is `authority`. */
export async function startSecureReceiver() {
  const { cert, key, ca } = await serverCertificate("hooks", ["127.0.0.1"]);
  return { ...(await startReceiver(undefined, { cert, key })), authority: ca };
}
