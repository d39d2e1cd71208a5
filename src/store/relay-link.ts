// A command's end of the relay. It is a bare socket, since loading ioredis takes as long as starting Node.
import { connect, type Socket } from "node:net";
import { type Caller, failureOf, type Words } from "./caller.ts";
import { encodeCommand, type Reply, ReplyReader } from "./resp.ts";

export const RELAY_NAME = "store.sock";

/** It never comes back: once cut, every call fails. */
export class RelayLink implements Caller {
  readonly #socket: Socket;
  readonly #complaint: string;
  /** Replies come in the order of the calls. */
  readonly #waiting: ((reply: Reply) => void)[] = [];
  #onPush: ((push: string) => void) | undefined;

  constructor(path: string, password: string, complaint: string, onCut: () => void) {
    this.#complaint = complaint;
    const reader = new ReplyReader();
    this.#socket = connect(path)
      .on("data", (chunk) => {
        for (const reply of reader.read(chunk)) this.#take(reply);
      })
      .on("error", () => undefined)
      .on("close", () => {
        for (const answer of this.#waiting.splice(0)) answer(new Error("the connection was cut"));
        onCut();
      });
    this.call("AUTH", password).catch(() => this.close());
  }

  async call(...words: Words): Promise<unknown> {
    if (this.#socket.destroyed) throw failureOf(this.#complaint, "the connection was cut");
    this.#socket.write(encodeCommand(words));
    const reply = await new Promise<Reply>((resolve) => this.#waiting.push(resolve));
    if (reply instanceof Error) throw failureOf(this.#complaint, reply.message);
    return reply;
  }

  /** Gives this link over to listening. Resolves once the server has taken note. */
  async listen(channel: string, listener: (push: string) => void): Promise<void> {
    this.#onPush = listener;
    await this.call("SUBSCRIBE", channel);
  }

  close(): void {
    this.#socket.destroy();
  }

  #take(reply: Reply): void {
    const [kind, , push] = this.#onPush && Array.isArray(reply) ? reply : [];
    if (kind === "message" && typeof push === "string") this.#onPush?.(push);
    else this.#waiting.shift()?.(reply);
  }
}
