import { auditWarnings, type Suspect } from "../cluster/locks/audit.ts";
import type { Errand, ErrandReport } from "../cluster/locks/errands.ts";
import { REQUEST_LIFE_MS } from "../cluster/time.ts";
import { type Caller, runScript } from "./caller.ts";
import { decodeIfSound, encode } from "./format.ts";
import type { Keys } from "./keys.ts";
import { ANSWER, COLLECT } from "./scripts.ts";

/** A node's side of the errands, and the audit's findings. Each call is tried once, and throws `StoreError`. */
export class ErrandStore {
  readonly #keys: Keys;
  readonly #connection: Caller;

  constructor(keys: Keys, connection: Caller) {
    this.#keys = keys;
    this.#connection = connection;
  }

  /** Those whose sender still waits. */
  async collect(node: string): Promise<Errand[]> {
    const texts = (await runScript(
      this.#connection,
      COLLECT,
      [this.#keys.errands(node)],
      [REQUEST_LIFE_MS],
    )) as string[];
    return texts.flatMap((text) => (decodeIfSound(text, "an errand") as Errand | undefined) ?? []);
  }

  async answer(id: string, report: ErrandReport): Promise<void> {
    await runScript(this.#connection, ANSWER, [this.#keys.answer(id)], [this.#keys.pushes, encode(report)]);
  }

  async readSuspects(): Promise<readonly Suspect[]> {
    const text = (await this.#connection.call("HGET", this.#keys.audit, "suspects")) as string | null;
    const stored = decodeIfSound(text ?? "", "the audit") as { suspects: Suspect[] } | undefined;
    return stored?.suspects ?? [];
  }

  /** The warnings are kept ready, so that `status` reads little and words nothing. */
  async writeSuspects(suspects: readonly Suspect[]): Promise<void> {
    const { audit } = this.#keys;
    const fields = { suspects: encode({ suspects }), warnings: encode({ warnings: auditWarnings(suspects) }) };
    if (suspects.length === 0) await this.#connection.call("DEL", audit);
    else await this.#connection.call("HSET", audit, ...Object.entries(fields).flat());
  }
}
