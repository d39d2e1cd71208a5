// The inverse of the lexer: text, spelled so that it reads back as one word with the same text.
import { scoreOf } from "./scores.ts";
import { SECTION_KEYWORDS, SET_MARKER } from "./vocabulary.ts";

const PLAIN_VALUE = /^[\p{L}\p{N}_.,:/@%+-]+$/u;
const PLAIN_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\ufffd]/u;
const CODED = /[\p{Cc}\p{Cs}\ufffd'\\]/gu;
const SHORT_CODES = new Map(Object.entries({ "\n": "\\n", "\r": "\\r", "\t": "\\t", "'": "\\'", "\\": "\\\\" }));
const OTHER_KEYWORDS = new Set(["and", "or", "date", "defined", "not_defined", "optional", "serialize", SET_MARKER]);

export function quote(text: string): string {
  if (!UNPRINTABLE.test(text)) return `"${text.replace(/["\\]/g, "\\$&")}"`;
  const code = (character: string): string =>
    SHORT_CODES.get(character) ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `$'${text.replace(CODED, code)}'`;
}

export function spellValue(text: string): string {
  return PLAIN_VALUE.test(text) ? text : quote(text);
}

/** For a word that stands alone, and so could be taken for a keyword or a score. */
export function spellName(text: string): string {
  const lower = text.toLowerCase();
  const reserved = SECTION_KEYWORDS.has(lower) || OTHER_KEYWORDS.has(lower) || scoreOf(text) !== undefined;
  return PLAIN_NAME.test(text) && !reserved ? text : quote(text);
}

/** Unquoted, a label that starts with a digit would be a mistyped score. */
export function spellLabel(text: string): string {
  return `${/^\p{N}/u.test(text) ? quote(text) : spellName(text)}:`;
}

export function spellPair([name, value]: readonly [string, string]): string {
  return `${PLAIN_NAME.test(name) ? name : quote(name)}=${spellValue(value)}`;
}
