// Lists of `name=value`.
import type { AttributeSet, Rule } from "../../cib/configuration.ts";
import { given } from "../given.ts";
import { type Cursor, keywordOf, type Pair, pairOf } from "./cursor.ts";
import type { Word } from "./lexer.ts";
import { type ListKind, withoutId } from "./references.ts";
import { parseRule } from "./rules.ts";
import { badScore, scoreOf } from "./scores.ts";

/** `$id-ref=ID`, or `[$id=ID | ID:] [SCORE:] [RULE]... name=value...` */
export function parseAttributeSet(cursor: Cursor, kind: ListKind): AttributeSet {
  const reference = cursor.takeOption("$id-ref");
  if (reference) {
    const { rule, ...set } = withoutId(cursor.follow(kind, reference) ?? { values: {} });
    return given({ ...set, rule: rule && withoutId(rule) });
  }
  const head = parseSetHead(cursor);
  const rules: Rule[] = [];
  while (cursor.takeKeyword("rule")) rules.push(parseRule(cursor));
  return given({ ...head, rule: anyOf(rules), values: valuesFrom(cursor, takePairs(cursor)) });
}

function anyOf(rules: readonly Rule[]): Rule | undefined {
  if (rules.length < 2) return rules[0];
  return { join: "or", tests: rules.map(({ id, join, tests }) => given({ kind: "rule", id, join, tests })) };
}

function parseSetHead(cursor: Cursor): Pick<AttributeSet, "id" | "score"> {
  let id = cursor.takeOption("$id")?.value;
  let label = cursor.takeLabel();
  if (id === undefined && label !== undefined && (label.literal || scoreOf(label.text) === undefined)) {
    id = label.text;
    label = cursor.takeLabel();
  }
  return { id, score: label && (scoreOf(label.text) ?? badScore(cursor, label)) };
}

export function seesPair(cursor: Cursor): boolean {
  return pairOf(cursor.peek()) !== undefined || keywordOf(cursor.peek()).startsWith("@");
}

/** `name=value`, `$ID:name=value`, which gives the value an id, or `@ID[:name]`, which copies that value. */
export function takePairs(cursor: Cursor): Pair[] {
  const pairs: Pair[] = [];
  while (seesPair(cursor) && cursor.peek()?.equalsAt !== 0) {
    const word = cursor.take("name=value");
    const pair = pairOf(word);
    if (!pair) pairs.push(...copiedPair(cursor, word));
    else pairs.push(!word.literal && /^[$@]/.test(pair.name) ? namedPair(cursor, pair) : pair);
  }
  return pairs;
}

function copiedPair(cursor: Cursor, word: Word): Pair[] {
  const [, id = "", name] = /^@([^:]*)(?::(.+))?$/s.exec(word.text) ?? [];
  const original = cursor.follow("value", { value: id, word });
  return original ? [{ name: name ?? original.name, value: original.value, word }] : [];
}

function namedPair(cursor: Cursor, { name: head, value, word }: Pair): Pair {
  const [, id, name] = /^\$([^:]+):(.+)$/s.exec(head) ?? [];
  if (name === undefined) {
    const remedy = "$id= and $id-ref= come first in a list. Within one, write $ID:NAME=VALUE or @ID.";
    cursor.fail(word, `${cursor.show(word)} is out of place.`, remedy);
  }
  cursor.library.define("value", id, { name, value });
  return { name, value, word };
}

export function valuesFrom(cursor: Cursor, pairs: readonly Pair[]): Record<string, string> {
  const values = new Map<string, string>();
  for (const { name, value, word } of pairs) {
    if ((values.get(name) ?? value) !== value) {
      cursor.fail(word, `${JSON.stringify(name)} is given twice, with different values.`, "Remove one of them.");
    }
    values.set(name, value);
  }
  return Object.fromEntries(values);
}
