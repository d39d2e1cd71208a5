// One Sentinel, as the daemons that look after the store speak to it.
import { Link } from "./link.ts";
import { known, viewOf, type Description, type SentinelView } from "./opinion.ts";
import { formatEndpoint, type Access, type Endpoint } from "./sentinel-set.ts";

const TIMEOUT_MS = 500;

/** Each call is tried once, and throws `StoreError`. */
export class SentinelLink {
  readonly #link: Link;
  readonly #name: string;

  /** `name` is that under which it monitors the primary. */
  constructor(endpoint: Endpoint, access: Access, name: string) {
    this.#link = new Link({ ...endpoint, ...access }, TIMEOUT_MS, `the Sentinel at ${formatEndpoint(endpoint)}`);
    this.#name = name;
  }

  async view(): Promise<SentinelView> {
    return viewOf(this.#link, this.#name);
  }

  /** The replicas and the other Sentinels that it has ever heard of. */
  async acquaintances(): Promise<Description[]> {
    const kinds = ["REPLICAS", "SENTINELS"] as const;
    return (await Promise.all(kinds.map((kind) => known(this.#link, kind, this.#name)))).flat();
  }

  /** Sets periods that no configuration file can, and that a restart forgets. */
  async tune(periodsMs: Readonly<Record<string, number>>): Promise<void> {
    await this.#link.attempted();
    await this.#link.use((redis) => redis.call("SENTINEL", "DEBUG", ...Object.entries(periodsMs).flat()));
  }

  close(): void {
    this.#link.close();
  }
}
