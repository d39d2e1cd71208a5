// The inventory's statements as text. What the options and lists cannot spell follows as JSON, so nothing is lost.
import { type Fields, printFields } from "../item-json.ts";
import { flatten, GRAMMARS, nest, type Option } from "./item-grammar.ts";
import { spellPair, spellValue } from "./quote.ts";
import { ITEM_SECTIONS, type ItemStatement } from "./statement.ts";

const JSON_WIDTH = 100;

export function itemLines({ kind, id, item }: ItemStatement): string[] {
  const { options, state, lists, usual } = GRAMMARS[ITEM_SECTIONS[kind]];
  const fields = flatten(item);
  const unsaid = new Map(Object.entries(fields).filter(([field, value]) => !isSame(value, usual[field])));
  unsaid.delete("name");
  unsaid.delete("namespace");
  const head = [kind, spellValue(id), ...options.flatMap((option) => sayOption(option, fields, unsaid))];
  const owned = state.flatMap((option) => sayOption(option, fields, unsaid));
  const listed = [...lists].flatMap(([keyword, field]) => {
    const values = (fields[field] ?? {}) as Readonly<Record<string, string>>;
    if (Object.keys(values).length === 0 || !Object.keys(values).every(isListable)) return [];
    unsaid.delete(field);
    return listLine(keyword, values);
  });
  return [head.join(" "), ...jsonLines(nest(unsaid)), ...(owned.length > 0 ? [owned.join(" ")] : []), ...listed];
}

export function listLine(keyword: string, values: Readonly<Record<string, string>>): string {
  const pairs = Object.entries(values).map(([name, value]) =>
    /^\w[\w./-]*$/.test(name) ? `${name}=${spellValue(value)}` : spellPair([name, value]),
  );
  return [keyword, ...pairs].join(" ");
}

function isListable(name: string): boolean {
  return /^\s*[^\s{]/.test(name);
}

/** Takes the fields that it says out of `unsaid`. */
function sayOption({ name, spell, read }: Option, fields: Fields, unsaid: Map<string, unknown>): string[] {
  const text = spell(fields);
  if (text === undefined) return [];
  const meant = Object.entries(read(text) ?? {});
  if (meant.length === 0 || !meant.every(([field, value]) => isSame(value, unsaid.get(field)))) return [];
  for (const [field] of meant) unsaid.delete(field);
  return [`${name}=${spellValue(text)}`];
}

function isSame(left: unknown, right: unknown): boolean {
  return JSON.stringify(left) === JSON.stringify(right);
}

/** One quoted word, broken only between JSON's own tokens. */
function jsonLines(fields: Fields): string[] {
  const json = printFields(fields, 1);
  if (json === "{}") return [];
  const lines: string[] = [];
  let line = "";
  for (const piece of `'${json}'`.split(/\n */)) {
    const isBreak = line.endsWith(",") && line.length + piece.length > JSON_WIDTH;
    if (isBreak) lines.push(line);
    line = isBreak ? piece : `${line}${line.endsWith(",") ? " " : ""}${piece}`;
  }
  return [...lines, line];
}
