// YAML and JSON as trees that know their places. A scalar stays text, since only its field can tell what it means:
// `2.10` is a version in a label, and `no` a word in an argument.
import { Composer, type CST, isAlias, isMap, isScalar, Lexer, type ParsedNode, Parser, stringify } from "yaml";
import { quote } from "../../cib/problem.ts";

export const YAML_LIMITS = {
  /** Both as written, and with every alias replaced by what it stands for. */
  bytes: 8 * 1024 * 1024,
  /** Words, punctuation and runs of blanks. The parser needs some hundred bytes for each. */
  tokens: 3_000_000,
  depth: 64,
} as const;

/** It has one of `text`, `items` and `fields`, unless it is null. */
export interface Tree {
  readonly offset: number;
  /** Roughly its length, with aliases written out. */
  readonly size: number;
  readonly text?: string;
  readonly items?: readonly Tree[];
  readonly fields?: ReadonlyMap<string, Entry>;
}

export interface Entry {
  /** Of the key. */
  readonly offset: number;
  readonly value: Tree;
}

export class Mistake extends Error {
  constructor(
    readonly offset: number,
    cause: string,
    readonly remedy?: string,
  ) {
    super(cause);
  }
}

export function printYaml(object: object): string {
  // Kubernetes reads YAML 1.1, in which `yes` and `0644` need quotes to be text.
  const compat = "yaml-1.1";
  // A block scalar loses the blanks of lines that hold nothing else.
  const blockQuote = false;
  return stringify(object, { compat, blockQuote, lineWidth: 0, indentSeq: false, aliasDuplicateObjects: false });
}

/** The documents that are not empty. Throws the first `Mistake` that leaves the text without a meaning. */
export function readDocuments(text: string, warn: (mistake: Mistake) => void): Tree[] {
  const documents: Tree[] = [];
  const spent = { tokens: 0, size: 0 };
  for (const [start, end] of piecesOf(text)) {
    const composer = new Composer({ schema: "failsafe", uniqueKeys: false, merge: false });
    for (const { contents, errors } of composer.compose(parse(text, start, end, spent))) {
      const [error] = errors;
      if (error) throw syntaxMistake(text, error.pos[0], error.message);
      const tree = new Grower(contents, warn).grow();
      if ((spent.size += tree.size) > YAML_LIMITS.bytes) throw swollen(tree.offset);
      if (!isNull(tree)) documents.push(tree);
    }
  }
  return documents;
}

export function isNull({ text, items, fields }: Tree): boolean {
  return (text ?? items ?? fields) === undefined;
}

/** jq prints one JSON object after another, which YAML has no syntax for. */
function piecesOf(text: string): [start: number, end: number][] {
  const pieces: [number, number][] = [];
  let start = 0;
  if (/^\s*\{\s*"/.test(text)) {
    let depth = 0;
    let isQuoted = false;
    for (const { 0: mark, index } of text.matchAll(/\\.|["{]|\}(?:\s*(?=\{))?/g)) {
      if (mark === '"') isQuoted = !isQuoted;
      else if (isQuoted || mark.startsWith("\\")) continue;
      else if (mark === "{") depth += 1;
      else if (--depth === 0 && text[index + mark.length] === "{") pieces.push([start, (start = index + mark.length)]);
    }
  }
  return [...pieces, [start, text.length]];
}

function* parse(text: string, start: number, end: number, spent: { tokens: number }): Iterable<CST.Token> {
  // Lexing is the quick part, so what is too large is refused before any of it is parsed.
  const lexemes: string[] = [];
  for (const lexeme of new Lexer().lex(text.slice(start, end))) {
    if (++spent.tokens > YAML_LIMITS.tokens) {
      throw new Mistake(start, `The input has more than ${YAML_LIMITS.tokens} tokens.`, "Load it in parts.");
    }
    lexemes.push(lexeme);
  }
  const parser = new Parser();
  parser.offset = start;
  for (const lexeme of lexemes) {
    for (const token of parser.next(lexeme)) {
      // The composer would go on collecting these to the end of the text.
      if (token.type === "error") throw syntaxMistake(text, token.offset, token.message);
      yield token;
    }
    if (parser.stack.length > YAML_LIMITS.depth) {
      throw new Mistake(parser.offset, `This is nested more than ${YAML_LIMITS.depth} levels deep.`);
    }
  }
  yield* parser.end();
}

const ODD_SPACE = /[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/;
const RENDER = 'If this is a template, render it first, as with "helm template".';

function syntaxMistake(text: string, offset: number, message: string): Mistake {
  const fence = text.search(/^```/m);
  if (fence !== -1) return new Mistake(fence, "This line is Markdown.", "Take it out.");
  if (ODD_SPACE.test(text.slice(offset).split("\n", 1).join())) return oddSpace(offset);
  // The parser's message may end in a piece of the text, which may be a secret.
  const cause = message.replace(/(: |(?<=escape sequence) ).*|\n.*/s, "");
  const remedy = text.includes("{{") ? RENDER : "Check the indentation, the quotes and the brackets here and above.";
  return new Mistake(offset, `This is not valid YAML or JSON. ${cause}.`, remedy);
}

function oddSpace(offset: number): Mistake {
  return new Mistake(offset, "This line has a no-break or invisible space.", "Replace it with a plain blank.");
}

function swollen(offset: number): Mistake {
  const cause = `With its aliases written out, the input is larger than ${YAML_LIMITS.bytes / 1024 / 1024} MiB.`;
  return new Mistake(offset, cause, "Use fewer aliases within aliases.");
}

type Written = ParsedNode | null;

/** Makes the tree of one document. An alias shares the tree of its anchor, so no work grows with what it stands for. */
class Grower {
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly grown = new Map<Written, Tree>();
  private mergedFields = 0;

  constructor(
    private readonly root: Written,
    private readonly warn: (mistake: Mistake) => void,
  ) {}

  grow(): Tree {
    const pending = [{ node: this.root, isEntered: false }];
    for (let step = pending.pop(); step; step = pending.pop()) {
      const { node, isEntered } = step;
      if (node === null) continue;
      if (isEntered) {
        const tree = this.treeOf(node);
        if (tree.size > YAML_LIMITS.bytes) throw swollen(tree.offset);
        this.grown.set(node, tree);
        continue;
      }
      if (node.anchor) this.anchors.set(node.anchor, node);
      pending.push({ node, isEntered: true });
      for (const child of childrenOf(node).toReversed()) pending.push({ node: child, isEntered: false });
    }
    return this.find(this.root, 0);
  }

  private find(node: Written, offset: number): Tree {
    return this.grown.get(node) ?? { offset, size: 1 };
  }

  private treeOf(node: ParsedNode): Tree {
    const [offset] = node.range;
    if (isAlias(node)) {
      const tree = this.grown.get(this.anchors.get(node.source) ?? null);
      if (tree) return tree;
      throw new Mistake(
        offset,
        "This alias has no anchor that ends before it.",
        'Put text that starts with "*" in quotes.',
      );
    }
    const tag = node.tag?.replace("tag:yaml.org,2002:", "");
    if (tag !== undefined && !/^(str|int|float|bool|null|timestamp|map|seq|merge)$/.test(tag)) {
      throw new Mistake(offset, "YAML tags are not supported.", 'Put text that starts with "!" in quotes.');
    }
    if (isScalar(node)) {
      const text = node.source;
      const isEmpty = tag === "null" || (node.type === "PLAIN" && !tag && /^(|~|null|Null|NULL)$/.test(text));
      if (text.includes("\ufffd"))
        throw new Mistake(offset, "This text is not valid UTF-8.", "Save the file as UTF-8.");
      return isEmpty ? { offset, size: 1 } : { offset, size: text.length + 1, text };
    }
    const parts = childrenOf(node).map((child) => this.find(child, offset));
    const size = parts.reduce((sum, part) => sum + part.size, 1);
    return isMap(node) ? { offset, size, fields: this.fieldsOf(node.items, offset) } : { offset, size, items: parts };
  }

  private fieldsOf(pairs: readonly { key: Written; value: Written }[], start: number): Map<string, Entry> {
    const fields = new Map<string, Entry>();
    const bases: Tree[] = [];
    for (const pair of pairs) {
      const key = this.find(pair.key, start);
      const { offset, text: name = isScalar(pair.key) ? pair.key.source : undefined } = key;
      const value = this.find(pair.value, offset);
      if (name === undefined) throw new Mistake(offset, "A field's name must be text.", RENDER);
      if (ODD_SPACE.test(name)) throw oddSpace(offset);
      if (name === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        for (const base of value.items ?? [value]) bases.push(base);
        continue;
      }
      const earlier = fields.get(name)?.value;
      if (earlier) this.noteRepetition(name, earlier, { offset, value });
      fields.set(name, { offset, value });
    }
    for (const base of bases) {
      if (!base.fields) throw new Mistake(base.offset, '"<<" takes a mapping, or a list of them.');
      if ((this.mergedFields += base.fields.size) > YAML_LIMITS.tokens) throw swollen(start);
      for (const [name, entry] of base.fields) if (!fields.has(name)) fields.set(name, entry);
    }
    return fields;
  }

  /** Helm charts do repeat labels, and kubectl takes the last. But two objects run together would lose the first. */
  private noteRepetition(name: string, earlier: Tree, { offset, value }: Entry): void {
    const cause = `${quote(name)} is given twice.`;
    if (["apiVersion", "kind", "metadata", "spec"].includes(name)) {
      throw new Mistake(offset, cause, 'If another object starts here, put a line "---" before it.');
    }
    if (value.text === undefined || value.text !== earlier.text)
      this.warn(new Mistake(offset, cause, "The last counts."));
  }
}

function childrenOf(node: ParsedNode): Written[] {
  if (isAlias(node) || isScalar(node)) return [];
  return isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : node.items;
}
