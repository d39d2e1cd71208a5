import { connect } from "node:net";
import { LOOPBACK } from "./ports.ts";
import type { RedisSettings } from "./settings.ts";

const PING_TIMEOUT_MS = 1000;

/** `not-ready` covers a server that does not listen yet, is silent, or is still loading its data. */
export type PingResult = "ready" | "not-ready" | "wrong-password";

export function ping({ port, password }: RedisSettings): Promise<PingResult> {
  return new Promise((resolve) => {
    let replies = "";
    const socket = connect({ host: LOOPBACK, port, timeout: PING_TIMEOUT_MS });
    socket.on("timeout", () => socket.destroy());
    socket.on("error", () => socket.destroy());
    socket.on("data", (chunk) => (replies += chunk.toString()));
    socket.on("close", () => {
      if (replies.includes("+PONG")) resolve("ready");
      else resolve(replies.startsWith("-WRONGPASS") ? "wrong-password" : "not-ready");
    });
    socket.write(`AUTH ${password}\r\nPING\r\nQUIT\r\n`);
  });
}
