// Lists of `name=value`, and scores.
import type { AttributeSet } from "../../cib/configuration.ts";
import { INFINITY, parseScore } from "../../cib/values.ts";
import { type Cursor, suggest, keywordOf, type Pair, pairOf } from "./cursor.ts";
import type { Word } from "./lexer.ts";

const SCORE_WORDS = new Map([
  ["mandatory", INFINITY],
  ["advisory", 0],
]);

export function scoreOf(text: string): number | undefined {
  return SCORE_WORDS.get(text.toLowerCase()) ?? parseScore(text);
}

export function parseScoreLabel(cursor: Cursor): number {
  const label = takeScoreLabel(cursor) ?? cursor.unexpected('a score, such as "100:" or "-inf:"');
  return scoreOf(label.text) ?? badScore(cursor, label);
}

/** As `takeLabel`, but it notices a score that lacks its colon, or the blank after it. */
export function takeScoreLabel(cursor: Cursor): Word | undefined {
  const label = cursor.takeLabel();
  const word = cursor.peek();
  if (label !== undefined || word === undefined || word.literal) return label;
  const [score = ""] = word.text.split(":", 1);
  if (scoreOf(score) === undefined) return undefined;
  return cursor.fail(word, "A score ends with a colon and a blank.", `Did you mean "${score}: "?`);
}

export function badScore(cursor: Cursor, label: Word): never {
  const guess = suggest(label.text, ["inf", "-inf", "INFINITY", "-INFINITY"]);
  return cursor.fail(label, `${cursor.show(label)} is not a score.`, guess ?? "Write a whole number, inf or -inf.");
}

/** `[$id=ID | ID:] [SCORE:] name=value...` */
export function parseAttributeSet(cursor: Cursor): AttributeSet {
  const head = parseSetHead(cursor);
  if (keywordOf(cursor.peek()) === "rule") cursor.unsupported(cursor.take("a rule"), "Rules in attribute lists");
  return { ...head, values: valuesFrom(cursor, takePairs(cursor)) };
}

function parseSetHead(cursor: Cursor): Omit<AttributeSet, "values"> {
  let id = parseId(cursor);
  let label = cursor.takeLabel();
  if (id === undefined && label !== undefined && (label.literal || scoreOf(label.text) === undefined)) {
    id = label.text;
    label = cursor.takeLabel();
  }
  return {
    ...(id !== undefined && { id }),
    ...(label !== undefined && { score: scoreOf(label.text) ?? badScore(cursor, label) }),
  };
}

/** `[$id=ID]` */
export function parseId(cursor: Cursor): string | undefined {
  const reference = cursor.takeOption("$id-ref");
  if (reference) cursor.unsupported(reference.word, 'References ("$id-ref")');
  return cursor.takeOption("$id")?.value;
}

export function takePairs(cursor: Cursor): Pair[] {
  const pairs: Pair[] = [];
  for (let pair = pairOf(cursor.peek()); pair && pair.name !== ""; pair = pairOf(cursor.peek())) {
    if (!pair.word.literal && /^[$@]/.test(pair.name)) {
      cursor.unsupported(pair.word, `Ids and references within a list (${cursor.show(pair.word)})`);
    }
    pairs.push(pair);
    cursor.skip();
  }
  return pairs;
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

export function refuseUtilization(cursor: Cursor): void {
  if (keywordOf(cursor.peek()) === "utilization") {
    cursor.unsupported(cursor.take("utilization"), 'Capacities and loads ("utilization")');
  }
}
