// Scores and roles.
import type { Role } from "../../cib/configuration.ts";
import { INFINITY, parseRole, parseScore } from "../../cib/values.ts";
import { type Cursor, suggest } from "./cursor.ts";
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

const ROLES = ["Started", "Stopped", "Promoted", "Unpromoted", "Master", "Slave"];

export function roleOf(cursor: Cursor, word: Word): Role {
  const remedy = (): string => suggest(word.text, ROLES) ?? "Write Started, Stopped, Promoted or Unpromoted.";
  return parseRole(word.text) ?? cursor.fail(word, `${cursor.show(word)} is not a role.`, remedy());
}

/** `[role=ROLE]`, which older texts spell `$role=ROLE`. */
export function takeRole(cursor: Cursor): Role | undefined {
  const option = cursor.takeOption("role", "$role");
  return option && roleOf(cursor, { ...option.word, text: option.value });
}
