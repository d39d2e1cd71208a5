// XML text to elements. The inside of `<status>`, by far the largest part of a CIB, is stepped over.
import { SaxesParser } from "saxes";
import { type Problem, quote } from "../../cib/problem.ts";
import { badEncoding, positionAt, type Source } from "../source.ts";

export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: Element[];
  /** What stands between its tags, but for blanks around elements. */
  text?: string;
  /** Offsets in the source, from its first `<` to past its last `>`. */
  readonly start: number;
  end: number;
}

/** docs/xml.md states the same. */
export const XML_LIMITS = { depth: 32, elements: 500_000, configurationMib: 32 } as const;
export const MAX_CONFIGURATION_LENGTH = XML_LIMITS.configurationMib * 1024 * 1024;

/** The source must be normalized. A `<status>` comes back with its offsets and without children. */
export function parseTree(source: Source): { root: Element } | { problem: Problem } {
  try {
    return { root: new TreeBuilder(source).build() };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.problem };
    throw error;
  }
}

/** The only way to stop saxes in the middle of a text. */
class Refusal extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.cause);
    this.problem = problem;
  }
}

/** By what saxes says. Its own words are not passed on, since some of them quote the text, which may hold a secret. */
const MISTAKES: readonly (readonly [RegExp, string, string])[] = [
  [/entity/, 'This "&" begins no entity that XML defines.', 'Write "&amp;" for an ampersand.'],
  [/duplicate attribute/, "This element has the same attribute twice.", "Remove one of them."],
  [/unquoted|without value/, "This attribute has no value in quotes.", 'Write name="value", with straight quotes.'],
  [/no whitespace|attribute name/, "This attribute is malformed.", 'Write a quote within a value as "&quot;".'],
  [/only one root/, "This is a second top element.", "Put the objects into one section, such as <resources>."],
  [/outside of root/, "There is text outside the top element.", "Remove it, or make it a comment."],
  [/declaration|version|encoding/, "The XML declaration is malformed or misplaced.", "Remove it: none is needed."],
  [/comment/, 'A comment cannot hold "--".', "Take it out of the comment."],
  [/disallowed character\.$/, "XML does not allow this character here.", 'Close the quote, or write "<" as "&lt;".'],
];

class TreeBuilder {
  private readonly source: Source;
  private readonly parser = new SaxesParser({ xmlns: false, position: false } as const);
  private readonly open: Element[] = [];
  private root: Element | undefined;
  private lastClosed: Element | undefined;
  private elements = 0;
  /** How far the text has been read, and how much of that saxes has not seen. */
  private offset = 0;
  private skipped = 0;
  private mayBeMisencoded = false;

  constructor(source: Source) {
    this.source = source;
    this.parser.on("opentag", ({ name, attributes }) => this.openElement(name, attributes));
    this.parser.on("closetag", () => this.closeElement());
    this.parser.on("text", (text) => this.addText(text));
    this.parser.on("cdata", (text) => this.addText(text));
    this.parser.on("doctype", () => this.refuseDoctype());
    this.parser.on("error", ({ message }) => this.refuseMistake(message));
  }

  build(): Element {
    const { text } = this.source;
    // Blanks before the declaration, as a here-document leaves them, are forgiven.
    this.offset = this.skipped = Math.max(0, text.search(/\S/));
    const statusTags = /<status(?:\s[^<>]*)?>/g;
    while (statusTags.test(text)) {
      this.readTo(statusTags.lastIndex);
      const [top, inner, deeper] = this.open;
      if (top?.name !== "cib" || inner?.name !== "status" || deeper) continue;
      statusTags.lastIndex = this.endOfStatus();
      this.skipped += statusTags.lastIndex - this.offset;
      this.offset = statusTags.lastIndex;
    }
    this.readTo(text.length);
    if (this.root === undefined || this.open.length > 0) this.refuseEarlyEnd();
    this.parser.close();
    return this.root;
  }

  private readTo(end: number): void {
    if (end - this.skipped > MAX_CONFIGURATION_LENGTH) {
      const cause = `Without its status, the XML is larger than the limit of ${XML_LIMITS.configurationMib} MiB.`;
      this.refuse(0, cause, "Check that it is the right file, or load it in parts.");
    }
    const part = this.source.text.slice(this.offset, end);
    this.mayBeMisencoded = part.includes("\ufffd");
    this.parser.write(part);
    this.offset = end;
  }

  /** No attribute can hold a `<`, so only comments and their kin can hide a closing tag. */
  private endOfStatus(): number {
    const { text } = this.source;
    const last = text.lastIndexOf("</status>");
    if (last >= this.offset && !text.includes("!", this.offset) && !text.includes("?", this.offset)) return last;
    const marks = /<(?:\/status\s*>|!--|!\[CDATA\[|\?)/g;
    marks.lastIndex = this.offset;
    for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
      if (mark[0].startsWith("</")) return mark.index;
      marks.lastIndex = text.indexOf(mark[0] === "<!--" ? "-->" : mark[0] === "<?" ? "?>" : "]]>", marks.lastIndex);
      if (marks.lastIndex === -1) break;
    }
    return this.refuseEarlyEnd();
  }

  private get here(): number {
    return this.parser.position + this.skipped;
  }

  private openElement(name: string, attributes: Record<string, string>): void {
    const end = this.here;
    const start = this.source.text.lastIndexOf("<", end - 1);
    if (this.open.length >= XML_LIMITS.depth) {
      this.refuse(start, `Elements are nested deeper than the limit of ${XML_LIMITS.depth}.`, "Close those above.");
    }
    if (++this.elements > XML_LIMITS.elements) {
      this.refuse(start, `The XML has more than the limit of ${XML_LIMITS.elements} elements.`, "Load it in parts.");
    }
    const undecoded = this.mayBeMisencoded ? this.source.text.slice(start, end).indexOf("\ufffd") : -1;
    if (undecoded !== -1) throw new Refusal(badEncoding(positionAt(this.source, start + undecoded)));
    const element: Element = { name, attributes, children: [], text: undefined, start, end };
    this.open.at(-1)?.children.push(element);
    this.open.push(element);
    this.root ??= element;
  }

  private closeElement(): void {
    this.lastClosed = this.open.pop();
    if (this.lastClosed) this.lastClosed.end = this.here;
  }

  private addText(text: string): void {
    const element = this.open.at(-1);
    if (element && /\S/.test(text)) element.text = (element.text ?? "") + text;
  }

  private refuseDoctype(): never {
    const start = this.source.text.lastIndexOf("<!DOCTYPE", this.here);
    return this.refuse(start, "A DOCTYPE is not allowed, and neither are the entities that it defines.", "Remove it.");
  }

  private refuseEarlyEnd(): never {
    const { text } = this.source;
    const inner = this.open.at(-1);
    // saxes takes all that follows a bare ampersand for an entity's name, up to the next semicolon.
    if (inner && inner.name !== "status") this.refuseBareAmpersand(text.length);
    const unclosed = inner ? `: ${this.describe(inner)} is not closed` : "";
    return this.refuse(text.trimEnd().length, `The XML ends too early${unclosed}.`, "Check that the file is complete.");
  }

  private refuseBareAmpersand(before: number): void {
    const from = Math.max(this.lastClosed?.end ?? 0, this.open.at(-1)?.end ?? 0);
    const text = this.source.text.slice(from, before).replace(/<!--[^]*?(?:-->|$)/g, (all) => " ".repeat(all.length));
    const found = text.search(/&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)/);
    if (found !== -1) this.refuseMistakeAt(from + found, "entity");
  }

  private refuseMistake(message: string): never {
    if (message.includes("doctype")) this.refuseDoctype();
    if (message.includes("entity")) this.refuseBareAmpersand(this.here);
    if (message.includes("unexpected close tag") && this.lastClosed) {
      const start = this.source.text.lastIndexOf("<", this.here - 1);
      const cause = `This tag does not close ${this.describe(this.lastClosed)}.`;
      this.refuse(start, cause, `Close that first, with "/>" or ${quote(`</${this.lastClosed.name}>`)}.`);
    }
    return this.refuseMistakeAt(Math.min(this.here, this.source.text.length) - 1, message);
  }

  private refuseMistakeAt(offset: number, message: string): never {
    const [, cause = "This is not well-formed XML.", remedy = "Look for a missing quote, bracket or slash."] =
      MISTAKES.find(([pattern]) => pattern.test(message)) ?? [];
    return this.refuse(offset, cause, remedy);
  }

  private describe(element: Element): string {
    return `the ${tagOf(element)} of line ${positionAt(this.source, element.start).line}`;
  }

  private refuse(offset: number, cause: string, remedy: string): never {
    throw new Refusal({ severity: "error", at: positionAt(this.source, Math.max(0, offset)), cause, remedy });
  }
}

/** For messages. */
export function tagOf({ name }: Pick<Element, "name">): string {
  return `<${quote(name).slice(1, -1)}>`;
}

/** The element and all below it, in document order. */
export function* descendantsOf(root: Element): Iterable<Element> {
  const pending = [root];
  for (let element = pending.pop(); element; element = pending.pop()) {
    yield element;
    for (const child of element.children.toReversed()) pending.push(child);
  }
}
