// visitor SERVICE=ADDRESS…: the client of the floating addresses. It notes which machine answers at each.
import { createSocket } from "node:dgram";
import { note } from "../record.ts";
import { PORT, RECORD } from "./common.ts";

const ASK_EVERY_MS = 50;

// A socket for each, as questions to an address that nobody holds fill its buffer.
for (const [service, address] of process.argv.slice(2).map((pair) => pair.split("="))) {
  const socket = createSocket("udp4").on("message", (answer) => note(RECORD, "answered", String(answer)));
  setInterval(() => socket.send(`${service} ${Date.now()}`, PORT, address, () => undefined), ASK_EVERY_MS);
}
