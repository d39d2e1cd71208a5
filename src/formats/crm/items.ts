// `storage_class`, `volume`, `claim`, `statefulset`, `pod` and `budget`.
import { keyOf, readKey } from "../../cib/inventory/names.ts";
import { quote } from "../../cib/problem.ts";
import { type Fields, isNamespaced, readFields } from "../item-json.ts";
import { readItem } from "../read-item.ts";
import { valuesFrom } from "./attributes.ts";
import { type Cursor, type Pair, pairOf, suggest } from "./cursor.ts";
import { flatten, type Grammar, GRAMMARS, nest, type Option } from "./item-grammar.ts";
import type { Word } from "./lexer.ts";
import { ITEM_SECTIONS, type ItemStatement } from "./statement.ts";

/** More than any object has. */
const MAX_FIELDS = 100;

/** The fields of one statement, and the word that gave each. */
type Written = Map<string, { readonly value: unknown; readonly word: Word; readonly option?: Option }>;

/** `[NAMESPACE/]NAME [OPTION=VALUE | JSON]... [KEYWORD LIST]...` */
export function parseItem(kind: ItemStatement["kind"], cursor: Cursor): ItemStatement {
  const section = ITEM_SECTIONS[kind];
  const grammar = GRAMMARS[section];
  if (pairOf(cursor.peek()) || isBody(cursor.peek())) cursor.unexpected("a name");
  const name = cursor.take("a name");
  const written: Written = new Map();
  write(cursor, written, name, isNamespaced(section) ? { ...readKey(name.text) } : { name: name.text });
  while (cursor.peek()) readPart(cursor, grammar, written);
  checkFields(cursor, grammar, written, name);
  const values = [...written].map(([field, { value }]) => [field, value] as const);
  const read = readItem(section, { ...grammar.usual, ...nest(values) });
  if (!("item" in read)) cursor.fail(name, `${kind} ${quote(name.text)}: ${read.cause}`, read.remedy);
  return { kind, id: keyOf(read.item), item: read.item };
}

function isBody(word: Word | undefined): boolean {
  return word?.text.trimStart().startsWith("{") ?? false;
}

function readPart(cursor: Cursor, { options, state, lists }: Grammar, written: Written): void {
  const known = [...options, ...state];
  const option = known.find(({ name }) => name === pairOf(cursor.peek())?.name);
  const list = cursor.takeKeyword(...lists.keys());
  if (list !== undefined) {
    write(cursor, written, cursor.previous(), {
      [lists.get(list) ?? list]: valuesFrom(cursor, takePlainPairs(cursor)),
    });
  } else if (isBody(cursor.peek())) {
    const word = cursor.take("JSON");
    const remedy = "Put all of it in single quotes, and end each of its lines but the last with a backslash.";
    write(
      cursor,
      written,
      word,
      flatten(readFields(word.text) ?? cursor.fail(word, "This is not valid JSON.", remedy)),
    );
  } else if (option) {
    const word = cursor.take("an option");
    const text = word.text.slice(word.equalsAt + 1);
    const fields =
      option.read(text) ??
      cursor.fail(word, `${option.name} takes ${option.takes}.`, suggest(text, option.takes.match(/\w{4,}/g) ?? []));
    write(cursor, written, word, fields, option);
  } else {
    const expected = [...options.map(({ name }) => `${name}=`), ...lists.keys()];
    cursor.unexpected(`${expected.join(", ")} or JSON`, [...expected, ...state.map(({ name }) => `${name}=`)]);
  }
}

/** Plain `name=value`: labels and the like have no ids, rules or references. */
export function takePlainPairs(cursor: Cursor): Pair[] {
  const pairs: Pair[] = [];
  for (let pair = pairOf(cursor.peek()); pair?.name && !isBody(pair.word); pair = pairOf(cursor.peek())) {
    pairs.push(pair);
    cursor.skip();
  }
  return pairs;
}

function write(cursor: Cursor, written: Written, word: Word, fields: Fields, option?: Option): void {
  for (const [field, value] of Object.entries(fields)) {
    const earlier = written.get(field);
    if (earlier) {
      const [now, before] = [word, earlier.word].map((each) =>
        isBody(each) ? `The JSON's ${quote(field)}` : cursor.show(each),
      );
      cursor.fail(word, `${now ?? ""} and ${before ?? ""} cannot both be given.`, "Remove one of them.");
    }
    if (written.size >= MAX_FIELDS) cursor.fail(word, "This JSON has more fields than any object.");
    written.set(field, { value, word, option });
  }
}

function checkFields(cursor: Cursor, { required }: Grammar, written: Written, name: Word): void {
  for (const [field, how] of Object.entries(required)) {
    if (written.has(field)) continue;
    cursor.fail(name, `${quote(name.text)} is incomplete.`, `Add ${how}, before any list such as labels.`);
  }
  const type = written.get("source.type")?.value;
  for (const [field, { word, option }] of written) {
    const sources = field === "source.options" ? ["rbd"] : option?.sources;
    if (!sources || sources.some((source) => source === type)) continue;
    const kinds = sources.map((source) => `${source}=`).join(" or ");
    cursor.fail(word, `${option?.name ?? "params"} goes only with ${kinds}.`, "Remove it.");
  }
}
