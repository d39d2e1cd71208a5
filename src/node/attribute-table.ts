import { quote } from "../cib/problem.ts";
import { addScores, parseScore } from "../cib/values.ts";
import type { Attribute, AttributeCall, AttributeReply } from "../cluster/attributes.ts";
import type { Member } from "../cluster/ledger.ts";

/** Every report carries them all. docs/attributes.md states the same. */
const LIMITS = { nameLength: 256, count: 4096, totalLength: 256 * 1024 };
const DONE: AttributeReply = { type: "done", values: [] };

type Write = Exclude<AttributeCall, { type: "read" | "flush" }>;

/** What a daemon leaves for the next, until the machine reboots. */
export interface KeptAttributes {
  /** How often the node had been counted down when these were written. */
  readonly timesDown: number;
  readonly attributes: readonly Attribute[];
}

/** A node's own transient attributes. */
export class AttributeTable {
  #kept: KeptAttributes;
  #reported: readonly Attribute[];
  /** The names that only an earlier daemon has written. */
  readonly #inherited: Set<string>;
  #wasAdmitted = false;

  constructor(kept: KeptAttributes) {
    this.#kept = kept;
    this.#reported = forReport(kept.attributes);
    this.#inherited = new Set(kept.attributes.map(({ name }) => name));
  }

  /** The same object for as long as nothing has changed, as is `reported`. */
  get kept(): KeptAttributes {
    return this.#kept;
  }

  get reported(): readonly Attribute[] {
    return this.#reported;
  }

  /** Being counted down ends them. A daemon that was never up was not the one counted, and keeps what its probes set. */
  follow({ standing, timesDown }: Member, incarnation: number): void {
    const { attributes, timesDown: known } = this.#kept;
    if (timesDown !== known) {
      const lasts = ({ name }: Attribute): boolean => !this.#wasAdmitted && !this.#inherited.has(name);
      this.#replace(timesDown > known ? attributes.filter(lasts) : attributes, timesDown);
    }
    this.#wasAdmitted ||= standing.state === "up" && standing.incarnation === incarnation;
  }

  serve(call: AttributeCall): AttributeReply {
    const { attributes } = this.#kept;
    if (call.type === "read") {
      const asked = attributes.filter(({ name }) => name === (call.name ?? name));
      return { type: "done", values: asked.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])) };
    }
    if (call.type !== "flush") return this.#write(call);
    this.#replace(attributes.map((attribute) => ({ ...attribute, urgent: true })));
    return DONE;
  }

  #write(write: Write): AttributeReply {
    const { name } = write;
    if (name === "" || name.length > LIMITS.nameLength || /\p{Cc}/u.test(name)) {
      return invalid(`${quote(name)} cannot name an attribute. Use 1 to ${LIMITS.nameLength} printable characters.`);
    }
    const { attributes } = this.#kept;
    const before = attributes.find((attribute) => attribute.name === name);
    if (!before && write.type === "delete") return DONE;
    const after = written(before, write);
    if (!before || after.value !== before.value || after.delayMs !== before.delayMs) {
      const all = before ? attributes.map((each) => (each === before ? after : each)) : [...attributes, after];
      const worthKeeping = all.filter(({ value, delayMs }) => value !== undefined || delayMs !== undefined);
      const fitting = [worthKeeping, all.filter(({ value }) => value !== undefined)].find(fits);
      if (!fitting) {
        const room = `${LIMITS.count} attributes of ${LIMITS.totalLength} characters in all`;
        return invalid(`There is no room for ${quote(name)}: a node keeps ${room}. Delete some.`);
      }
      this.#replace(fitting);
    }
    this.#inherited.delete(name);
    return DONE;
  }

  #replace(attributes: readonly Attribute[], timesDown = this.#kept.timesDown): void {
    this.#kept = { timesDown, attributes };
    this.#reported = forReport(attributes);
  }
}

function written(before: Attribute | undefined, write: Write): Attribute {
  const { name } = write;
  const delayMs = write.delayMs === 0 ? undefined : (write.delayMs ?? before?.delayMs);
  if (write.type === "dampen") return { ...before, name, delayMs, urgent: true };
  const value = valueAfter(before?.value, write);
  return { name, value, delayMs, urgent: write.urgent, private: (before ?? write).private };
}

function valueAfter(value: string | undefined, write: Exclude<Write, { type: "dampen" }>): string | undefined {
  if (write.type === "add") return String(addScores(parseScore(value ?? "") ?? 0, write.amount));
  return write.type === "set" ? write.value : undefined;
}

function fits(attributes: readonly Attribute[]): boolean {
  const totalLength = attributes.reduce((sum, { name, value = "" }) => sum + name.length + value.length, 0);
  return attributes.length <= LIMITS.count && totalLength <= LIMITS.totalLength;
}

function forReport(attributes: readonly Attribute[]): Attribute[] {
  return attributes.filter((attribute) => !attribute.private);
}

function invalid(reason: string): AttributeReply {
  return { type: "refused", kind: "invalid", reason };
}
