import { auditWarnings, type Suspect } from "../cluster/locks/audit.ts";
import type { Errand, ErrandReport } from "../cluster/locks/errands.ts";
import { REQUEST_LIFE_MS } from "../cluster/time.ts";
import type { Connection } from "./connection.ts";
import { decodeIfSound, encode } from "./format.ts";
import type { Keys } from "./keys.ts";
import { ANSWER, COLLECT } from "./scripts.ts";

/** A node's side of the errands, and the audit's findings. Each call is tried once, and throws `StoreError`. */
export class ErrandStore {
  readonly #keys: Keys;
  readonly #connection: Connection;

  constructor(keys: Keys, connection: Connection) {
    this.#keys = keys;
    this.#connection = connection;
  }

  /** Those whose sender still waits. */
  async collect(node: string): Promise<Errand[]> {
    const texts = (await this.#connection.run(COLLECT, [this.#keys.errands(node)], [REQUEST_LIFE_MS])) as string[];
    return texts.flatMap((text) => (decodeIfSound(text, "an errand") as Errand | undefined) ?? []);
  }

  async answer(id: string, report: ErrandReport): Promise<void> {
    await this.#connection.run(ANSWER, [this.#keys.answer(id)], [this.#keys.pushes, encode(report)]);
  }

  async readSuspects(): Promise<readonly Suspect[]> {
    const text = await this.#connection.use((redis) => redis.hget(this.#keys.audit, "suspects"));
    const stored = decodeIfSound(text ?? "", "the audit") as { suspects: Suspect[] } | undefined;
    return stored?.suspects ?? [];
  }

  /** The warnings are kept ready, so that `status` reads little and words nothing. */
  async writeSuspects(suspects: readonly Suspect[]): Promise<void> {
    const { audit } = this.#keys;
    const fields = { suspects: encode({ suspects }), warnings: encode({ warnings: auditWarnings(suspects) }) };
    await this.#connection.use((redis) => (suspects.length > 0 ? redis.hset(audit, fields) : redis.del(audit)));
  }
}
