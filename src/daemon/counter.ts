import { chmodSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import * as z from "zod";
import type { AttributeReply } from "../cluster/attributes.ts";
import type { Inquiry, OwnView, Surroundings } from "../cluster/inquiries.ts";
import type { AttributeRequest } from "../node/courier.ts";
import { decode, encode } from "../store/format.ts";
import { messageOf } from "../system/errors.ts";
import { PRIVATE_FILE } from "../system/private-files.ts";
import { SOCKET_NAME, socketIn } from "../system/private-socket.ts";
import type { Log } from "./log.ts";

const LONGEST_INQUIRY = 1024 * 1024;
const IDLE_MS = 30_000;

const Handling = {
  name: z.string(),
  delayMs: z.int().min(0).optional(),
  urgent: z.literal(true).optional(),
  private: z.literal(true).optional(),
};
const Call = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("read"), name: z.string().optional() }),
  z.strictObject({ type: z.literal("set"), value: z.string(), ...Handling }),
  z.strictObject({ type: z.literal("add"), amount: z.int(), ...Handling }),
  z.strictObject({ type: z.literal("delete"), ...Handling }),
  z.strictObject({ type: z.literal("dampen"), name: z.string(), delayMs: z.int().min(0) }),
  z.strictObject({ type: z.literal("flush") }),
]);
const Shape = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("attribute"), node: z.string().optional(), call: Call }),
  z.strictObject({ type: z.literal("surroundings") }),
  z.strictObject({ type: z.literal("own-view") }),
]);

export interface CounterListeners {
  /** `reply` is to be called with its id. */
  readonly onAttribute: (request: AttributeRequest) => void;
  readonly surroundings: () => Promise<Surroundings>;
  readonly ownView: () => OwnView;
}

/** Where the daemon serves its own machine: a connection brings one line of JSON, and gets one answer. */
export class Counter {
  readonly #listeners: CounterListeners;
  readonly #server: Server;
  readonly #release: () => void;
  readonly #visitors = new Map<number, Socket>();
  #count = 0;

  /** The caller holds the directory's lock, so a socket that is there already is a dead daemon's. */
  constructor(runDir: string, log: Log, listeners: CounterListeners) {
    const { path, release } = socketIn(runDir);
    this.#listeners = listeners;
    this.#release = release;
    rmSync(join(runDir, SOCKET_NAME), { force: true });
    this.#server = createServer(this.#admit)
      .on("error", (error) => log.error(`Agents cannot reach this node's attributes: ${messageOf(error)}`))
      .listen(path, () => chmodSync(path, PRIVATE_FILE));
  }

  reply(id: number, answer: AttributeReply | Surroundings | OwnView): void {
    this.#visitors.get(id)?.end(encode(answer));
  }

  close(): void {
    this.#server.close(this.#release);
    for (const socket of this.#visitors.values()) socket.destroy();
  }

  readonly #admit = (socket: Socket): void => {
    const id = ++this.#count;
    this.#visitors.set(id, socket);
    let text = "";
    const onData = (chunk: string): void => {
      text += chunk;
      if (!chunk.includes("\n") && text.length <= LONGEST_INQUIRY) return;
      socket.off("data", onData);
      this.#serve(id, text).catch((error: unknown) => {
        this.reply(id, { type: "refused", kind: "invalid", reason: messageOf(error) });
      });
    };
    socket.setEncoding("utf8").setTimeout(IDLE_MS, () => socket.destroy());
    socket.on("data", onData).on("error", () => undefined);
    socket.on("close", () => this.#visitors.delete(id));
  };

  async #serve(id: number, text: string): Promise<void> {
    const inquiry: Inquiry | undefined = Shape.safeParse(decode(text, "The request")).data;
    if (!inquiry) throw new Error("The daemon does not know this request. Restart it, so that it is of this release.");
    if (inquiry.type === "surroundings") this.reply(id, await this.#listeners.surroundings());
    else if (inquiry.type === "own-view") this.reply(id, this.#listeners.ownView());
    else this.#listeners.onAttribute({ id, node: inquiry.node, call: inquiry.call });
  }
}
