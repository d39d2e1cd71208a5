// What the readers of all sections share: typed attributes, references, foreign parts and located problems.
import type { Foreign, Role } from "../../cib/configuration.ts";
import { ID_PATTERN, LIMITS } from "../../cib/limits.ts";
import { didYouMean, type Problem, quote } from "../../cib/problem.ts";
import { closest } from "../../cib/suggest.ts";
import { parseBoolean, parseRole, parseScore } from "../../cib/values.ts";
import type { ItemReader } from "../item-json.ts";
import { type Position, positionAt, type Source } from "../source.ts";
import { GRAMMAR, modernName, OLD_NAMES, type Shape } from "./grammar.ts";
import { serialise } from "./markup.ts";
import { descendantsOf, type Element, MAX_CONFIGURATION_LENGTH, tagOf, XML_LIMITS } from "./tree.ts";

const ROLES = ["Started", "Stopped", "Promoted", "Unpromoted"];

export class Reader {
  readonly problems: Problem[] = [];
  readonly foreign: Foreign[] = [];
  /** Without it, an inventory is refused. */
  readonly readItem: ItemReader | undefined;
  private readonly source: Source;
  private readonly root: Element;
  private readonly flagged = new Set<string>();
  private errors = 0;
  private targets: Map<string, Element> | undefined;
  /** How many references led to the element that is being read, and how much text all references have stood for. */
  private referenceDepth = 0;
  private referencedLength = 0;

  constructor(source: Source, root: Element, readItem?: ItemReader) {
    this.readItem = readItem;
    this.source = source;
    this.root = root;
  }

  /** Where an attribute is written, or else the element. */
  place(element: Element, attribute?: string): Position {
    const tag = this.source.text.slice(element.start, element.end);
    for (const match of attribute === undefined ? [] : tag.matchAll(/([^\s=<]+)\s*=\s*(?:"[^"]*"|'[^']*')|>/g)) {
      if (match[1] === undefined) break;
      if (match[1] === attribute) return positionAt(this.source, element.start + match.index);
    }
    return positionAt(this.source, element.start);
  }

  fail(element: Element, cause: string, remedy: string, attribute?: string): void {
    if (++this.errors > LIMITS.errorsReported) return;
    this.problems.push({ severity: "error", at: this.place(element, attribute), cause, remedy });
  }

  /** The same warning is given once, however often its cause is written. */
  warn(element: Element, cause: string, remedy?: string, attribute?: string): void {
    if (this.flagged.has(cause) || this.flagged.size >= LIMITS.errorsReported) return;
    this.flagged.add(cause);
    this.problems.push({ severity: "warning", at: this.place(element, attribute), cause, ...(remedy && { remedy }) });
  }

  text({ attributes }: Element, name: string): string | undefined {
    return attributes[name] ?? attributes[OLD_NAMES.get(name) ?? name];
  }

  required(element: Element, name: string): string {
    const value = this.text(element, name);
    if (value === undefined) this.fail(element, `This ${tagOf(element)} has no ${name}.`, `Add ${name}="…".`);
    return value ?? "";
  }

  /** Like Pacemaker, it reads `1.0` as 1. */
  score(element: Element): number | undefined {
    const parse = (text: string): number | undefined => parseScore(text.replace(/(?<=\d)\.\d*$/, ""));
    return this.typed(element, "score", parse, ["a whole number", "INFINITY", "-INFINITY"]);
  }

  boolean(element: Element, name: string): boolean | undefined {
    return this.typed(element, name, parseBoolean, ["true", "false"]);
  }

  role(element: Element, name: string): Role | undefined {
    return this.typed(element, name, parseRole, ROLES);
  }

  choice<Word extends string>(element: Element, name: string, words: readonly Word[]): Word | undefined {
    return this.typed(element, name, (text) => wordOf(text, words), words);
  }

  private typed<Value>(
    element: Element,
    name: string,
    parse: (text: string) => Value | undefined,
    expected: readonly string[],
  ): Value | undefined {
    const text = this.text(element, name);
    if (text === undefined) return undefined;
    const value = parse(text);
    if (value === undefined && this.errors++ < LIMITS.errorsReported) {
      const remedy =
        didYouMean(closest(text, expected)) ?? `Write ${expected.slice(0, -1).join(", ")} or ${expected.at(-1) ?? ""}.`;
      const cause = `${quote(text)} is not a valid ${name} of ${tagOf(element)}.`;
      this.problems.push({ severity: "error", at: this.place(element, name), cause, remedy });
    }
    return value;
  }

  /** Reads the element, or the one that its `id-ref` names. */
  following<Value>(element: Element, read: (target: Element) => Value): Value | undefined {
    const id = this.text(element, "id-ref");
    if (id === undefined) return read(element);
    const target = this.targetOf(element, id);
    if (target === undefined) return undefined;
    this.referenceDepth += 1;
    const value = read(target);
    this.referenceDepth -= 1;
    return value;
  }

  private targetOf(element: Element, id: string): Element | undefined {
    if (this.referencedLength > MAX_CONFIGURATION_LENGTH) return undefined;
    const target = (this.targets ??= indexOf(this.root)).get(`${element.name} ${id}`);
    if (target === undefined) {
      const remedy = "A reference can only name an element of the same kind, in the same file.";
      this.fail(element, `There is no ${tagOf(element)} with the id ${quote(id)}.`, remedy, "id-ref");
      return undefined;
    }
    this.referencedLength += target.end - target.start;
    if (this.referencedLength > MAX_CONFIGURATION_LENGTH) {
      const cause = `The references stand for more than the limit of ${XML_LIMITS.configurationMib} MiB.`;
      this.fail(element, cause, "Refer to less, or less often.", "id-ref");
      return undefined;
    }
    return target;
  }

  /** Makes every further reference lead nowhere, so that a circle is reported once. */
  stopFollowing(): void {
    this.referencedLength = Infinity;
  }

  /**
   * Keeps what is foreign in an element whose id is optional in the model, and gives the id to store: none for the usual
   * one or an invalid one, and none for a copy that a reference made.
   */
  ownId(element: Element, usual: string, shape?: Shape): string | undefined {
    if (this.referenceDepth > 0) return undefined;
    const { id } = element.attributes;
    const kept = this.foreign.length;
    this.keepForeign(element, id, shape);
    return (id === usual || !ID_PATTERN.test(id ?? "")) && this.foreign.length === kept ? undefined : id;
  }

  /** Flags what the grammar does not name, and keeps it if the element has an id in the model to keep it by. */
  keepForeign(element: Element, owner: string | undefined, shape?: Shape): void {
    const strange = this.strangeParts(element, owner !== undefined, shape);
    if (strange === undefined || owner === undefined) return;
    for (const [name, text = ""] of Object.entries(strange.attributes)) {
      this.foreign.push({ owner, name: `@${name}`, text });
    }
    for (const child of strange.children) this.keepElement(child, owner);
  }

  keepElement(element: Element, owner: string | undefined): void {
    if (this.referenceDepth > 0) return;
    this.foreign.push({ ...(owner !== undefined && { owner }), name: element.name, text: serialise(element) });
  }

  /** The element with only its foreign attributes and children, each of them flagged; undefined if it has none. */
  strangeParts(element: Element, isKept: boolean, shape = GRAMMAR.get(element.name)): Element | undefined {
    if (shape === undefined) return undefined;
    if (element.text !== undefined) {
      this.fail(
        element,
        `This ${tagOf(element)} holds text.`,
        "Put values into attributes, and remarks into comments.",
      );
    }
    let names: string[] | undefined;
    for (const name in element.attributes) {
      if (!shape.attributes.has(name) && !shape.attributes.has(modernName(name))) (names ??= []).push(name);
    }
    if (names === undefined && element.children.every(({ name }) => shape.children.has(name))) return undefined;

    const fate = isKept ? "is kept, but systole does not act on it" : "is not kept, and systole does not act on it";
    for (const name of names?.slice(0, LIMITS.errorsReported) ?? []) {
      const cause = `The attribute ${quote(name)} of ${tagOf(element)} ${fate}.`;
      if (!this.flagged.has(cause)) this.warn(element, cause, didYouMean(closest(name, [...shape.attributes])), name);
    }
    const children = element.children.filter(({ name }) => !shape.children.has(name));
    for (const child of children) this.flagChild(element, child, shape, fate);
    const attributes = Object.fromEntries(names?.map((name) => [name, element.attributes[name]]) ?? []);
    return { ...element, attributes, children };
  }

  /** To pass over a misplaced or mistyped element would lose a resource or change the sense of a rule. */
  private flagChild(parent: Element, child: Element, shape: Shape, fate: string): void {
    if (this.errors >= LIMITS.errorsReported) return;
    const cause = `${tagOf(child)} in ${tagOf(parent)} ${fate}.`;
    if (this.flagged.has(cause) || this.flagged.size >= LIMITS.errorsReported) return;
    const allowed = [...shape.children];
    const guess = closest(child.name, allowed);
    const isMisplaced = GRAMMAR.has(child.name) && child.name !== "lifetime" && child.name !== "utilization";
    if (guess === undefined && !isMisplaced && parent.name !== "rule") {
      this.warn(child, cause);
      return;
    }
    const remedy = allowed.length > 0 ? `It holds ${allowed.join(", ")}.` : "It holds no elements.";
    this.fail(child, `${tagOf(parent)} cannot hold ${tagOf(child)}.`, didYouMean(guess) ?? remedy);
  }
}

function indexOf(root: Element): Map<string, Element> {
  const index = new Map<string, Element>();
  for (const element of descendantsOf(root)) {
    const { id, "id-ref": reference } = element.attributes;
    if (id === undefined || reference !== undefined) continue;
    const key = `${element.name} ${id}`;
    if (!index.has(key)) index.set(key, element);
  }
  return index;
}

export function wordOf<Word extends string>(text: string, words: readonly Word[]): Word | undefined {
  return words.find((word) => word.toLowerCase() === text.trim().toLowerCase());
}

export function childrenOf({ children }: Element, name: string): Element[] {
  return children.filter((child) => child.name === name);
}
