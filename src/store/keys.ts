/** The name of everything that one cluster keeps in Redis. */
export class Keys {
  /** Hash: slot → its newest message. */
  readonly notices: string;
  /** Hash: slot → `ERA:SERIAL` of that message. */
  readonly index: string;
  /** Hash: node → its latest heartbeat. */
  readonly heartbeats: string;
  /** Hash: node → when that arrived, by the store's clock. For display only. */
  readonly arrivals: string;
  /** Hash: id → a request that the controller has not collected. */
  readonly requests: string;
  /** Hash: version → that edition of the configuration. */
  readonly editions: string;
  /** Stream of what happened. */
  readonly history: string;
  /** Hash: the `suspects` that the audits of the locks have found, and the `warnings` about them. */
  readonly audit: string;
  /** Channel: `SLOT ERA:SERIAL`, `requests`, `errands/NODE` or `answer`. A push only says "read again". */
  readonly pushes: string;
  readonly #prefix: string;

  constructor(cluster: string) {
    this.#prefix = `systole:${cluster}:`;
    this.notices = `${this.#prefix}notices`;
    this.index = `${this.#prefix}index`;
    this.heartbeats = `${this.#prefix}heartbeats`;
    this.arrivals = `${this.#prefix}arrivals`;
    this.requests = `${this.#prefix}requests`;
    this.editions = `${this.#prefix}editions`;
    this.history = `${this.#prefix}history`;
    this.audit = `${this.#prefix}audit`;
    this.pushes = `${this.#prefix}pushes`;
  }

  /** Hash, expiring: id → an errand that this node has not collected. */
  errands(node: string): string {
    return `${this.#prefix}errands:${node}`;
  }

  /** String, expiring: the answer to one request or errand. */
  answer(id: string): string {
    return `${this.#prefix}answer:${id}`;
  }
}
