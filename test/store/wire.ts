import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

interface Line {
  readonly client: Socket;
  readonly server: Socket;
  readonly held: Buffer[];
}

/** A loopback proxy to a Redis, which can be cut and led elsewhere. */
export class Wire {
  /** Whether the server has confirmed a subscription since the last `leadTo`. */
  isSubscribed = false;
  readonly #listener = createServer((client) => this.#accept(client));
  readonly #lines: Line[] = [];
  #serverPort: number | undefined;

  get port(): number {
    return (this.#listener.address() as AddressInfo).port;
  }

  async open(): Promise<this> {
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  /** Closes no connection. What clients send is held, and what the server sends is lost. */
  cut(): void {
    this.#serverPort = undefined;
  }

  /** Delivers what was held to where it was going, and makes every client connect anew. */
  leadTo(serverPort: number | undefined): void {
    for (const { client, server, held } of this.#lines.splice(0)) {
      client.destroy();
      server.end(Buffer.concat(held));
    }
    this.isSubscribed = false;
    this.#serverPort = serverPort;
  }

  close(): void {
    this.leadTo(undefined);
    this.#listener.close();
  }

  #accept(client: Socket): void {
    if (this.#serverPort === undefined) return void client.destroy();
    const server = connect({ host: "127.0.0.1", port: this.#serverPort, noDelay: true });
    const held: Buffer[] = [];
    this.#lines.push({ client, server, held });
    for (const socket of [client.setNoDelay(), server]) socket.on("error", () => undefined);
    client.on("data", (data) => (this.#serverPort === undefined ? held.push(data) : server.write(data)));
    client.on("close", () => held.length === 0 && server.end());
    server.on("close", () => client.destroy());
    server.on("data", (data) => {
      if (this.#serverPort === undefined || client.destroyed) return;
      this.isSubscribed ||= data.includes("\r\nsubscribe\r\n");
      client.write(data);
    });
  }
}
