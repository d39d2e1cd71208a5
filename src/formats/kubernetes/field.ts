// A place in a manifest. It remembers what was asked of it, so that whatever no reader asks for can be named.
import { readQuantity } from "../../cib/inventory/quantity.ts";
import { didYouMean, quote } from "../../cib/problem.ts";
import { closest } from "../../cib/suggest.ts";
import { isNull, Mistake, type Tree } from "./yaml.ts";

const MAX_INT32 = 2 ** 31 - 1;

/** What all the fields of one object share. */
interface Reading {
  readonly opened: Field[];
  readonly skipped: Field[];
}

/** Null counts as absent, as in Kubernetes. The methods that give a value throw a `Mistake` if there is none. */
export class Field {
  private asked?: Map<string, Field>;
  private members?: Field[];

  constructor(
    readonly tree: Tree,
    /** Such as `spec.containers[].image`. */
    readonly path = "",
    /** Of its name, or of the nearest thing that is written. */
    readonly offset = tree.offset,
    private readonly parent?: Field,
    private readonly reading: Reading = { opened: [], skipped: [] },
  ) {}

  get isGiven(): boolean {
    return !isNull(this.tree);
  }

  /** Absent, `""`, `[]` or `{}`. */
  get isEmpty(): boolean {
    const { text, items, fields } = this.tree;
    return !text && !items?.length && !fields?.size;
  }

  /** Itself, if it is given: `field.optional?.text()`. */
  get optional(): this | undefined {
    return this.isGiven ? this : undefined;
  }

  /** For the fields in which Kubernetes takes `""` for the default. */
  get filled(): this | undefined {
    return this.isEmpty ? undefined : this;
  }

  get(name: string): Field {
    const { fields } = this.tree;
    const asked = this.open();
    const { offset, value } = fields?.get(name) ?? { offset: this.offset, value: { offset: this.offset, size: 0 } };
    const field = asked.get(name) ?? new Field(value, this.pathTo(name), offset, this, this.reading);
    asked.set(name, field);
    return field;
  }

  /** From now on its fields are left over unless they are asked for. Gives those that have been. */
  open(): Map<string, Field> {
    if (this.asked) return this.asked;
    this.names();
    this.reading.opened.push(this);
    return (this.asked = new Map<string, Field>());
  }

  names(): string[] {
    if (!this.tree.fields && this.isGiven) this.fail("must be a mapping of names to values.");
    return [...(this.tree.fields?.keys() ?? [])];
  }

  /** Without the null items that templates leave behind. */
  list(): Field[] {
    return this.items().filter((item) => item.isGiven);
  }

  text(): string {
    if (!this.isGiven) this.missing();
    return this.tree.text ?? this.fail("must be text.", 'Put it in quotes if it holds ": " or starts with a bracket.');
  }

  texts(): string[] {
    return this.items().map((item) => item.optional?.text() ?? "");
  }

  record(): Record<string, string> {
    if (this.tree.fields?.has("__proto__")) this.fail('cannot hold the name "__proto__".');
    return Object.fromEntries(this.names().map((name) => [name, this.get(name).optional?.text() ?? ""]));
  }

  choice<const Choice extends string>(choices: readonly Choice[]): Choice {
    const text = this.text();
    const found = choices.find((choice) => choice === text);
    return (
      found ?? this.fail(`cannot be ${quote(text)}.`, didYouMean(closest(text, choices)) ?? `Use ${either(choices)}.`)
    );
  }

  /** False if it is absent. The words are YAML 1.1's. */
  flag(): boolean {
    const text = this.optional?.text() ?? "false";
    if (/^(true|yes|y|on)$/i.test(text)) return true;
    return /^(false|no|n|off)$/i.test(text) ? false : this.fail(`must be true or false, not ${quote(text)}.`);
  }

  integer(min = 0, max = MAX_INT32): number {
    const text = this.text();
    // In YAML 1.1 a leading zero means octal.
    const number = /^[-+]?\d/.test(text) ? Number(text.replaceAll("_", "").replace(/^0(?=[0-7]+$)/, "0o")) : NaN;
    if (Number.isInteger(number) && number >= min && number <= max) return number;
    const range = max >= MAX_INT32 && !(number > max) ? `of ${min} or more` : `from ${min} to ${max}`;
    return this.fail(`must be a whole number ${range}, not ${quote(text)}.`);
  }

  quantity(): string {
    const text = this.text();
    if (readQuantity(text) !== undefined) return text;
    return this.fail(`is ${quote(text)}, which is not a quantity.`, mendQuantity(text));
  }

  /** Takes these without a word: they are bookkeeping, or ask for nothing. */
  pass(...names: readonly string[]): void {
    for (const name of names) this.get(name);
  }

  /** It was looked at, and is not acted on after all. */
  skip({ evenIfEmpty = false } = {}): void {
    if (evenIfEmpty || !this.isEmpty) this.reading.skipped.push(this);
  }

  fail(predicate: string, remedy?: string): never {
    const offset = this.tree.text === undefined ? this.offset : this.tree.offset;
    throw new Mistake(offset, `${this.path || "A manifest"} ${predicate}`, remedy);
  }

  missing(remedy = "Add it, or check its indentation."): never {
    this.parent?.checkSpelling();
    this.parent?.parent?.checkSpelling();
    return this.fail("is missing.", remedy);
  }

  /** All in this object that is not acted on. To be called when the object has been read. */
  leftOver(): Field[] {
    const unasked = this.reading.opened.flatMap((field) => {
      field.checkSpelling();
      return field.unasked().map((name) => field.get(name));
    });
    return [...unasked.filter((field) => !field.isEmpty), ...this.reading.skipped];
  }

  /** A slip for a field that is read would change what the object means, so it is not merely listed. */
  private checkSpelling(): void {
    const { fields } = this.tree;
    const absent = [...(this.asked?.keys() ?? [])].filter((name) => !fields?.has(name));
    for (const name of this.unasked()) {
      const remedy = didYouMean(closest(name, absent));
      const offset = fields?.get(name)?.offset ?? this.offset;
      if (remedy) throw new Mistake(offset, `There is no field ${this.pathTo(name)}.`, remedy);
    }
  }

  private unasked(): string[] {
    return this.names().filter((name) => !this.asked?.has(name));
  }

  private items(): Field[] {
    const { items = this.isGiven ? this.fail("must be a list.", 'Start each item with "- ".') : [] } = this.tree;
    return (this.members ??= items.map((item) => new Field(item, `${this.path}[]`, item.offset, this, this.reading)));
  }

  private pathTo(name: string): string {
    if (!/^[\w./-]{1,80}$/.test(name)) return `${this.path}[${quote(name)}]`;
    return this.path === "" ? name : `${this.path}.${name}`;
  }
}

function either(words: readonly string[]): string {
  return words.join(", ").replace(/, (?=[^,]*$)/, " or ");
}

function mendQuantity(text: string): string {
  const [, number, letter] = /^(\d{1,20}(?:\.\d{1,20})?)\s?([kmgtpe])i?b?$/i.exec(text) ?? [];
  if (number === undefined || letter === undefined) return "Write a number and a unit, such as 30Gi, 500M or 100m.";
  const unit = letter.toUpperCase();
  return `Did you mean "${number}${unit === "K" ? "k" : unit}" (powers of 1000) or "${number}${unit}i" (powers of 1024)?`;
}
