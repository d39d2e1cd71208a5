// A strict scanner for the status section, which is nearly all of a large CIB. It builds no tree.
//
// The section repeats a handful of tags, each with the same attributes in the same order. So the first tag of a shape
// is read attribute by attribute, and all that follow by one regular expression made from it.

export interface Tag {
  readonly name: string;
  /** One of the attributes that the visitor wants. */
  get(attribute: string): string | undefined;
}

export interface Visitor {
  readonly wanted: ReadonlySet<string>;
  /** `path` names the elements around the tag, outermost first. */
  open(tag: Tag, path: readonly string[]): void;
  close(name: string, path: readonly string[]): void;
}

export class MalformedXml extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

const MAX_DEPTH = 32;
const MAX_ATTRIBUTES = 256;
const SHAPES_PER_DEPTH = 12;

const SPACE = "[ \\t\\r\\n]";
const NAME = "[A-Za-z_:][\\w:.-]*";
const FORBIDDEN = "\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ufffe\\uffff";
/** A value that means just what it says. */
const PLAIN = `[^"<&\\t\\r\\n${FORBIDDEN}]*`;

const HAS_FORBIDDEN = new RegExp(`[${FORBIDDEN}]`);
const BLANK = new RegExp(`${SPACE}*`, "y");
const TAG_START = new RegExp(`<(${NAME})`, "y");
const ATTRIBUTE = new RegExp(`${SPACE}+(${NAME})${SPACE}*=${SPACE}*("[^"<${FORBIDDEN}]*"|'[^'<${FORBIDDEN}]*')`, "y");
const TAG_END = new RegExp(`${SPACE}*/?>`, "y");
const CLOSING_END = new RegExp(`${SPACE}*>`, "y");

const ENTITIES = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }));

interface Shape {
  readonly name: string;
  readonly pattern: RegExp;
  /** Which group of the pattern holds each wanted attribute. */
  readonly groups: ReadonlyMap<string, number>;
}

class ScannedTag implements Tag {
  readonly name: string;
  readonly end: number;
  readonly #groups: Shape["groups"];
  readonly #values: readonly string[];

  constructor({ name, groups }: Omit<Shape, "pattern">, values: readonly string[], end: number) {
    this.name = name;
    this.end = end;
    this.#groups = groups;
    this.#values = values;
  }

  get(attribute: string): string | undefined {
    const group = this.#groups.get(attribute);
    return group === undefined ? undefined : this.#values[group];
  }
}

/** Visits one element and all within it. Text, CDATA and declarations have no place in a status, and are refused. */
export function scan(text: string, visitor: Visitor): void {
  const path: string[] = [];
  const shapes: Shape[][] = [];
  let seenRoot = false;
  for (let at = skip(BLANK, text, 0); at < text.length; at = skip(BLANK, text, at)) {
    if (text[at] !== "<") throw new MalformedXml("There is text where only elements belong.", at);
    if (text[at + 1] === "!") {
      at = skipComment(text, at);
    } else if (text[at + 1] === "/") {
      const name = path.pop();
      const end =
        name !== undefined && text.startsWith(name, at + 2) ? skip(CLOSING_END, text, at + 2 + name.length) : 0;
      if (name === undefined || end === 0) throw new MalformedXml(`This does not close <${name ?? "status"}>.`, at);
      visitor.close(name, path);
      at = end;
    } else {
      if (seenRoot && path.length === 0) throw new MalformedXml("This element follows the end of the status.", at);
      if (path.length === MAX_DEPTH) throw new MalformedXml(`Elements are nested more than ${MAX_DEPTH} deep.`, at);
      const known = (shapes[path.length] ??= []);
      const tag = readFamiliar(text, at, known) ?? readUnfamiliar(text, at, known, visitor.wanted);
      seenRoot = true;
      visitor.open(tag, path);
      at = tag.end;
      if (text[at - 2] === "/") visitor.close(tag.name, path);
      else path.push(tag.name);
    }
  }
  if (path.length > 0) throw new MalformedXml(`<${path.at(-1) ?? ""}> is never closed.`, text.length);
}

/** Where a match at `at` ends; 0 if there is none. */
function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  pattern.test(text);
  return pattern.lastIndex;
}

function match(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function skipComment(text: string, at: number): number {
  if (!text.startsWith("<!--", at)) throw new MalformedXml("A status holds no declarations and no CDATA.", at);
  const dashes = text.indexOf("--", at + 4);
  if (dashes === -1 || text[dashes + 2] !== ">") throw new MalformedXml('This comment does not end with "-->".', at);
  if (HAS_FORBIDDEN.test(text.slice(at, dashes))) throw new MalformedXml("This comment holds a control character.", at);
  return dashes + 3;
}

function readFamiliar(text: string, at: number, shapes: readonly Shape[]): ScannedTag | undefined {
  for (const shape of shapes) {
    const values = match(shape.pattern, text, at);
    if (values) return new ScannedTag(shape, values, shape.pattern.lastIndex);
  }
  return undefined;
}

function readUnfamiliar(text: string, start: number, shapes: Shape[], wanted: ReadonlySet<string>): ScannedTag {
  const name = match(TAG_START, text, start)?.[1];
  if (name === undefined) throw new MalformedXml("This tag has no name.", start);
  const names = new Set<string>();
  const groups = new Map<string, number>();
  const values = [""];
  let at = TAG_START.lastIndex;
  for (let found = match(ATTRIBUTE, text, at); found; found = match(ATTRIBUTE, text, at)) {
    const [whole, attribute = "", quoted = ""] = found;
    if (names.has(attribute)) throw new MalformedXml(`<${name}> has the attribute ${attribute} twice.`, at);
    if (names.size === MAX_ATTRIBUTES) throw new MalformedXml(`<${name}> has over ${MAX_ATTRIBUTES} attributes.`, at);
    names.add(attribute);
    const value = decode(quoted.slice(1, -1), at);
    if (wanted.has(attribute)) groups.set(attribute, values.push(value) - 1);
    at += whole.length;
  }
  const end = skip(TAG_END, text, at);
  if (end === 0) throw new MalformedXml(`<${name}> needs an attribute such as name="value" here, or its end.`, at);
  if (shapes.length < SHAPES_PER_DEPTH && end - start < 4096) {
    shapes.push({ name, groups, pattern: patternFor(name, names, wanted) });
  }
  return new ScannedTag({ name, groups }, values, end);
}

function patternFor(element: string, attributes: ReadonlySet<string>, wanted: ReadonlySet<string>): RegExp {
  const literal = (name: string): string => name.replaceAll(".", "\\.");
  const pairs = [...attributes].map((name) => `${SPACE}+${literal(name)}="${wanted.has(name) ? `(${PLAIN})` : PLAIN}"`);
  return new RegExp(`<${literal(element)}${pairs.join("")}${TAG_END.source}`, "y");
}

function decode(value: string, at: number): string {
  return value
    .replace(/\r\n|[\t\r\n]/g, " ")
    .replace(/&(?:(\w+);|#(\d+|x[\da-fA-F]+);)?/g, (_, name?: string, digits?: string) => {
      const meaning = digits === undefined ? ENTITIES.get(name ?? "") : characterOf(Number(`0${digits}`));
      if (meaning === undefined) throw new MalformedXml('An "&" here starts no entity that XML defines.', at);
      return meaning;
    });
}

function characterOf(code: number): string | undefined {
  const allowed =
    [0x9, 0xa, 0xd].includes(code) ||
    (code >= 0x20 && code <= 0xd7ff) ||
    (code >= 0xe000 && code <= 0xfffd) ||
    (code >= 0x10000 && code <= 0x10ffff);
  return allowed ? String.fromCodePoint(code) : undefined;
}
