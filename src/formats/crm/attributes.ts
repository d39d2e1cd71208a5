// Lists of `name=value`.
import type { AttributeSet, Rule } from "../../cib/configuration.ts";
import { quote } from "../../cib/problem.ts";
import { HIDDEN, isSecretName } from "../../cib/secrets.ts";
import { parseBoolean } from "../../cib/values.ts";
import { given } from "../given.ts";
import { conditionOf } from "../sets.ts";
import { type Cursor, keywordOf, type Pair, pairOf, suggest } from "./cursor.ts";
import type { Word } from "./lexer.ts";
import { type ListKind, withoutId } from "./references.ts";
import { parseRule } from "./rules.ts";
import { badScore, scoreOf } from "./scores.ts";
import { isStatementKeyword, LIST_KEYWORDS, SECTION_KEYWORDS } from "./vocabulary.ts";

/** Each ends a list in some statement, though it may be a name elsewhere. */
const LIST_ENDINGS = ["labels", "annotations", "select", "to", ...SECTION_KEYWORDS];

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
  const pairs = takePairs(cursor);
  while (seesLoneName(cursor)) {
    const word = cursor.take("a name");
    cursor.warn(word, `${cursor.show(word)} has no value, so it is left out.`, 'For an empty one, write NAME="".');
    for (const pair of takePairs(cursor)) pairs.push(pair);
  }
  return given({ ...head, rule: conditionOf(rules), values: valuesFrom(cursor, pairs) });
}

/** Whether a list begins here, where its keyword may be left out. */
export function seesList(cursor: Cursor): boolean {
  const word = cursor.peek();
  const isScore = cursor.seesLabel() && scoreOf(word?.text.slice(0, -1) ?? "") !== undefined;
  return seesPair(cursor) || isScore || keywordOf(word) === "rule";
}

/**
 * crmsh stores a name without a value, and Pacemaker passes over it. More often, such a word is a mistyped keyword or
 * the rest of a value that lacks its quotes. So it counts as a name only where it can hardly be either.
 */
function seesLoneName(cursor: Cursor): boolean {
  const name = keywordOf(cursor.peek());
  if (!/^[a-z_][\w.-]*$/.test(name) || isStatementKeyword(name) || LIST_ENDINGS.includes(name)) return false;
  const next = cursor.peek(1);
  if (suggest(name, LIST_ENDINGS) || (next && next.equalsAt < 1 && !SECTION_KEYWORDS.has(keywordOf(next))))
    return false;
  const before = pairOf(cursor.previous());
  if (!before) return LIST_KEYWORDS.has(keywordOf(cursor.previous()));
  return !isSecretName(before.name) && (/^\d+$|\s/.test(before.value) || parseBoolean(before.value) !== undefined);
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

/** `name=value`, `$[ID:]name=value`, which gives the value an id, or `@ID[:name]`, which copies that value. */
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
  const [, id, name] = /^\$(?:([^:]+):)?([^:].*)$/s.exec(head) ?? [];
  if (name === undefined || head === "$id" || head === "$id-ref") {
    const remedy = "$id= and $id-ref= come first in a list. Within one, write $ID:NAME=VALUE or @ID.";
    cursor.fail(word, `${cursor.show(word)} is out of place.`, remedy);
  }
  cursor.library.define("value", id ?? name, { name, value });
  cursor.named.push({ id: id ?? name, name, value });
  return { name, value, word };
}

/** Of a name that is given twice the first value counts, as in Pacemaker. */
export function valuesFrom(cursor: Cursor, pairs: readonly Pair[]): Record<string, string> {
  const values = new Map<string, string>();
  for (const { name, value, word } of pairs) {
    if (!values.has(name)) values.set(name, value);
    if (values.get(name) !== value) {
      cursor.warn(word, `${quote(name)} is given twice, so only its first value is kept.`, "Remove one of them.");
    } else if (value === HIDDEN && isSecretName(name)) {
      const remedy = `Write the real one, or load what "cibadmin -Q" prints.`;
      cursor.warn(word, `The value of ${quote(name)} is the stars that crmsh shows in place of a secret.`, remedy);
    }
  }
  return Object.fromEntries(values);
}
