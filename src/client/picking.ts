// Picks statements out of a configuration, by the words that follow `configure show`.
import type { Configuration } from "../cib/configuration.ts";
import { valuesOf } from "../cib/attributes.ts";
import { agentName, parentsOf, resourcesNamedBy } from "../cib/resources.ts";
import { HIDDEN } from "../cib/secrets.ts";
import { parseBoolean } from "../cib/values.ts";
import { printStatements } from "../formats/crm/printer.ts";
import { heldBy, isItem, isOptions, keyOf, type Statement, statementsOf } from "../formats/crm/statement.ts";
import { STATEMENT_KEYWORDS, UNSUPPORTED_STATEMENTS } from "../formats/crm/vocabulary.ts";
import { idsOf, requireAll } from "./objects.ts";

type Test = (statement: Statement) => boolean;

const TYPES = [...STATEMENT_KEYWORDS, ...UNSUPPORTED_STATEMENTS.keys()].map((keyword) => `type:${keyword}`);

/**
 * Without words, everything. A word is an id, a glob, `KIND/KEY` of the inventory, `type:KIND`, `tag:ID`, `related:ID`,
 * `related:AGENT`, or `changed` since `before`. Each adds to what the words before it picked; after `and`, it narrows.
 */
export function selectStatements(
  configuration: Configuration,
  words: readonly string[],
  before = configuration,
): Statement[] {
  const statements = statementsOf(configuration);
  if (words.length === 0) return statements;
  const names = new Set(statements.flatMap(namesOf));
  const isJoint = (word?: string): boolean => (word === "and" || word === "or") && !names.has(word);
  const picked = new Set<Statement>();
  const unknown: string[] = [];
  for (const [index, word] of words.entries()) {
    if (isJoint(word)) continue;
    const test: Test | undefined = names.has(word)
      ? (statement) => namesOf(statement).includes(word)
      : testFor(word, configuration, before);
    if (test === undefined || (isGlob(word) && !statements.some(test))) unknown.push(word);
    else if (words[index - 1] === "and" && isJoint("and")) {
      for (const statement of picked) if (!test(statement)) picked.delete(statement);
    } else for (const statement of statements.filter(test)) picked.add(statement);
  }
  requireAll(unknown, [...names, ...TYPES, ...configuration.tags.map(({ id }) => `tag:${id}`)]);
  return statements.filter((statement) => picked.has(statement));
}

function namesOf(statement: Statement): string[] {
  return isOptions(statement) ? [statement.id, statement.kind] : idsOf(statement);
}

function testFor(word: string, configuration: Configuration, before: Configuration): Test | undefined {
  const [, prefix, rest = ""] = /^(type|tag|related):(.*)/s.exec(word) ?? [];
  if (prefix === "type") return TYPES.includes(word) ? (statement) => typesOf(statement).includes(rest) : undefined;
  if (prefix === "related") return relatedTo(configuration, rest);
  if (prefix === "tag") {
    const tag = configuration.tags.find(({ id }) => id === rest);
    return tag && ((statement) => !isItem(statement) && tag.members.includes(statement.id));
  }
  if (word === "changed") {
    const earlier = new Map(statementsOf(before).map((statement) => [keyOf(statement), printStatements([statement])]));
    return (statement) => earlier.get(keyOf(statement)) !== printStatements([statement]);
  }
  return isGlob(word) ? ({ id }) => matchesGlob(word, id) : undefined;
}

function typesOf(statement: Statement): string[] {
  if (statement.kind === "ticket") return ["rsc_ticket"];
  const isPromotable = statement.kind === "clone" && parseBoolean(valuesOf(statement.meta).get("promotable") ?? "");
  return isPromotable ? ["clone", "ms", "master"] : [statement.kind];
}

/** The object, what holds it and what names it. Or the primitives of an agent, however much of its name is given. */
function relatedTo(configuration: Configuration, word: string): Test {
  const family = [word, ...parentsOf(configuration, word).map(({ id }) => id)];
  return (statement) => {
    if (family.includes(statement.id) || heldBy(statement).includes(word)) return true;
    switch (statement.kind) {
      case "primitive":
        return statement.template === word || `:${agentName(statement.agent)}`.endsWith(`:${word}`);
      case "tag":
        return statement.members.includes(word);
      case "location":
      case "colocation":
      case "order":
      case "ticket":
        return resourcesNamedBy(statement).some((id) => family.includes(id));
      default:
        return false;
    }
  };
}

/** Blanks out the values whose names match one of the globs. */
export function obscured<Whole extends Configuration | Statement[]>(whole: Whole, globs: readonly string[]): Whole {
  if (globs.length === 0) return whole;
  const hide = ([name, value]: [string, unknown]): [string, unknown] => [
    name,
    globs.some((glob) => matchesGlob(glob, name)) ? HIDDEN : value,
  ];
  return JSON.parse(JSON.stringify(whole), (field, value: unknown) =>
    field === "values" && typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(hide))
      : value,
  ) as Whole;
}

function isGlob(word: string): boolean {
  return /[*?[]/.test(word);
}

/** The shell's `*`, `?` and `[…]`. It follows all positions at once, so no glob takes long. */
function matchesGlob(glob: string, text: string): boolean {
  let reached = [0];
  for (const part of glob.match(/\[!?[^\]]+\]|./gs) ?? []) {
    const [first] = reached;
    if (first === undefined) return false;
    reached =
      part === "*"
        ? Array.from({ length: text.length - first + 1 }, (_, offset) => first + offset)
        : reached.filter((index) => index < text.length && fits(part, text.charAt(index))).map((index) => index + 1);
  }
  return reached.includes(text.length);
}

function fits(part: string, character: string): boolean {
  if (part.length === 1) return part === "?" || part === character;
  const isNegated = part.startsWith("[!");
  const ranges = [...part.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gs)];
  return ranges.some(([, low = "", high = low]) => low <= character && character <= high) !== isNegated;
}
