// The resources of a constraint: one, a pair, or sets in brackets. Read and printed.
import type { Constraint, OrderedAction, ResourceSet } from "../../cib/configuration.ts";
import { type Cursor, keywordOf, pairOf, suggest } from "./cursor.ts";
import { positionWithin, type Word } from "./lexer.ts";
import { spellName } from "./quote.ts";
import { roleOf } from "./scores.ts";
import { SET_MARKER } from "./vocabulary.ts";

const ACTIONS = ["start", "stop", "promote", "demote"] as const;
const BRACKETS = new Map([
  ["(", { closing: ")", options: { sequential: false } }],
  ["[", { closing: "]", options: { sequential: false, requireAll: false } }],
]);
const SET_OPTIONS = new Map([
  ["sequential", "sequential"],
  ["require-all", "requireAll"],
] as const) as ReadonlyMap<string, "sequential" | "requireAll">;

/** `RESOURCE[:ROLE]`, or in an order `RESOURCE[:ACTION]`. */
export interface Mention extends Pick<ResourceSet, "role" | "action"> {
  readonly id: string;
}

/** Resources within one pair of brackets, or between two. */
interface Run {
  readonly opening?: Word;
  readonly mentions: Mention[];
  readonly options: { sequential?: boolean; requireAll?: boolean };
}

export interface Subjects {
  readonly sets: ResourceSet[];
  /** The same one by one, unless there were brackets or options. */
  readonly plain: readonly Mention[] | undefined;
}

/** Takes words up to the first option that is not a set's, or for a location up to its closing brace. */
export function parseSubjects(cursor: Cursor, kind: Constraint["kind"]): Subjects {
  const tokens = kind === "location" ? takeBraced(cursor) : takeTokens(cursor);
  const isMarked = keywordOf(tokens[0]) === SET_MARKER;
  const runs = runsOf(cursor, isMarked ? tokens.slice(1) : tokens, kind);
  const [only, another] = runs;
  if (!only) cursor.unexpected("a resource");
  const isPlain = !isMarked && !another && !only.opening && Object.keys(only.options).length === 0;
  return { sets: runs.flatMap(setsOf), plain: isPlain ? only.mentions : undefined };
}

/** A bracket need not be set off by a blank. */
function tokensOf(word: Word): Word[] {
  return [...word.text.matchAll(/[()[\]{}]|[^()[\]{}]+/g)].map(({ 0: text, index }) => ({
    ...word,
    text,
    at: positionWithin(word, index),
    equalsAt: text.indexOf("="),
  }));
}

function takeTokens(cursor: Cursor): Word[] {
  const words: Word[] = [];
  while (cursor.seesName() || SET_OPTIONS.has(pairOf(cursor.peek())?.name.replace(/^[([]/, "") ?? "")) {
    words.push(cursor.take("a resource"));
  }
  return words.flatMap(tokensOf);
}

function takeBraced(cursor: Cursor): Word[] {
  const words = [cursor.take("a set")];
  while (!cursor.previous().text.endsWith("}")) words.push(cursor.take('the closing "}"'));
  const tokens = words.flatMap(tokensOf).slice(1, -1);
  if (tokens.length === 0) cursor.fail(cursor.previous(), "This set is empty.", "Put a resource into it.");
  return tokens;
}

function runsOf(cursor: Cursor, tokens: readonly Word[], kind: Constraint["kind"]): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  const begin = (opening?: Word): Run => {
    const begun = { opening, mentions: [], options: { ...BRACKETS.get(opening?.text ?? "")?.options } };
    runs.push(begun);
    return begun;
  };
  for (const token of tokens) {
    if (BRACKETS.has(token.text) && !run?.opening) {
      run = begin(token);
    } else if (token.text === BRACKETS.get(run?.opening?.text ?? "")?.closing) {
      run = undefined;
    } else if (/^[()[\]{}]$/.test(token.text)) {
      cursor.fail(
        token,
        `This "${token.text}" is out of place.`,
        "Write ( A B ) or [ A B ], and no set within another.",
      );
    } else {
      addTo(cursor, (run ??= begin()), token, kind);
    }
  }
  if (run?.opening) cursor.fail(run.opening, `This "${run.opening.text}" is never closed.`, "Add its closing bracket.");
  const empty = runs.find(({ mentions }) => mentions.length === 0);
  if (empty) cursor.fail(empty.opening ?? cursor.previous(), "This set is empty.", "Put a resource into it.");
  return runs;
}

function addTo(cursor: Cursor, run: Run, token: Word, kind: Constraint["kind"]): void {
  const pair = pairOf(token);
  if (!pair) {
    run.mentions.push(mentionOf(cursor, token, kind));
    return;
  }
  const field = SET_OPTIONS.get(pair.name);
  if (!field) cursor.fail(token, `A set has no option ${cursor.show(token)}.`, suggest(pair.name, SET_OPTIONS.keys()));
  run.options[field] = cursor.booleanOf(pair);
}

function mentionOf(cursor: Cursor, word: Word, kind: Constraint["kind"]): Mention {
  const colon = word.text.indexOf(":");
  if (colon === -1) return { id: word.text };
  const [id, qualifier] = [word.text.slice(0, colon), { ...word, text: word.text.slice(colon + 1) }];
  if (qualifier.text === "") cursor.fail(word, `Expected a resource, but found ${cursor.show(word)}.`);
  if (/^\d+$/.test(qualifier.text))
    cursor.unsupported(word, `Constraints on one instance of a clone (${cursor.show(word)})`);
  return kind === "order" ? { id, action: actionOf(cursor, qualifier) } : { id, role: roleOf(cursor, qualifier) };
}

function actionOf(cursor: Cursor, word: Word): OrderedAction {
  const action = ACTIONS.find((candidate) => candidate === word.text.toLowerCase());
  if (action) return action;
  const remedy = suggest(word.text, ACTIONS) ?? "Write start, stop, promote or demote.";
  return cursor.fail(word, `${cursor.show(word)} is not an action that can be ordered.`, remedy);
}

/** A set has one role or action, so a new one begins wherever that changes. */
function setsOf({ mentions, options }: Run): ResourceSet[] {
  const sets: ResourceSet[] = [];
  const { sequential = true, requireAll = true } = options;
  for (const { id, ...aspect } of mentions) {
    const last = sets.at(-1);
    if (last && last.role === aspect.role && last.action === aspect.action) last.resources.push(id);
    else
      sets.push({ resources: [id], ...(!sequential && { sequential }), ...(!requireAll && { requireAll }), ...aspect });
  }
  return sets;
}

export function spellMention(id: string, aspect: string | undefined): string {
  return spellName(id) + (aspect ? `:${aspect}` : "");
}

/** A plain set gets brackets only where it would otherwise run into the one before, or pass for single resources. */
export function spellSets(kind: Constraint["kind"], sets: readonly ResourceSet[]): string {
  const singles = { location: 0, ticket: 1, colocation: 2, order: 2 }[kind];
  const isPlain = ({ sequential, requireAll }: ResourceSet): boolean => sequential !== false && requireAll !== false;
  const passesForSingles = sets.every(isPlain) && sets.flatMap(({ resources }) => resources).length <= singles;
  let bareAspect: string | undefined;
  const spelled = sets.map((set) => {
    const aspect = set.role ?? set.action ?? "";
    const names = set.resources.map((id) => spellMention(id, aspect)).join(" ");
    const isBare = isPlain(set) && !passesForSingles && aspect !== bareAspect;
    bareAspect = isBare ? aspect : undefined;
    const inside = set.sequential === false ? names : `${names} sequential=true`;
    if (isBare) return names;
    return set.requireAll === false ? `[ ${inside} ]` : `( ${inside} )`;
  });
  return kind === "location" ? `{ ${spelled.join(" ")} }` : spelled.join(" ");
}
