import { connect } from "node:net";
import { connect as connectSecurely } from "node:tls";
import type { Server } from "./server.ts";

const PING_TIMEOUT_MS = 1000;

/** `not-ready` covers a server that does not listen yet, is silent, or is still loading its data. */
export type PingResult = "ready" | "not-ready" | "wrong-password";

export function ping({ host, port, password, tls }: Server): Promise<PingResult> {
  return new Promise((resolve) => {
    let replies = "";
    const options = { host, port, timeout: PING_TIMEOUT_MS };
    const socket = tls ? connectSecurely({ ...options, ...tls }) : connect(options);
    socket.on("timeout", () => socket.destroy());
    socket.on("error", () => socket.destroy());
    socket.on("data", (chunk: Buffer) => {
      replies += chunk.toString();
      if (/\n.*\r\n/.test(replies)) socket.destroy();
    });
    socket.on("close", () => {
      if (replies.includes("+PONG")) resolve("ready");
      else resolve(replies.startsWith("-WRONGPASS") ? "wrong-password" : "not-ready");
    });
    socket.once(tls ? "secureConnect" : "connect", () => socket.write(`AUTH ${password}\r\nPING\r\n`));
  });
}
