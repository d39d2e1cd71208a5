// The server's way to the cluster of its directory.
import { Client, findAddress, type ClientOptions } from "../client/client.ts";
import { createMetrics, type Metrics } from "./metrics/metrics.ts";

interface Shared {
  readonly client: Client;
  metrics?: Metrics;
}

export class Access {
  readonly dir: string;
  readonly #timeoutMs: number;
  #shared: Shared | undefined;

  constructor(dir: string, timeoutMs: number) {
    this.dir = dir;
    this.#timeoutMs = timeoutMs;
  }

  /** For reading. All requests share it. */
  get client(): Client {
    return this.#current().client;
  }

  get metrics(): Metrics {
    const shared = this.#current();
    return (shared.metrics ??= createMetrics(shared.client));
  }

  /** For work that needs a client of its own. */
  async withClient<T>(options: ClientOptions, work: (client: Client) => Promise<T>): Promise<T> {
    const client = this.#connect(options);
    try {
      return await work(client);
    } finally {
      client.close();
    }
  }

  close(): void {
    this.#shared?.client.close();
    this.#shared = undefined;
  }

  /** A server may outlive its cluster, and see another founded in the same directory. */
  #current(): Shared {
    if (this.#shared?.client.cluster !== findAddress(this.dir).cluster) this.close();
    return (this.#shared ??= { client: this.#connect() });
  }

  #connect(options: ClientOptions = {}): Client {
    return new Client(findAddress(this.dir), { timeoutMs: this.#timeoutMs, ...options, dir: this.dir });
  }
}
