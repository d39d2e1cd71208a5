// systole's own JSON: the model as it is stored.
import type { AttributeSet, Configuration } from "../cib/configuration.ts";
import { KINDS, readKey, SECTIONS } from "../cib/inventory/names.ts";
import type { Problem, Subject } from "../cib/problem.ts";
import { emptyConfiguration } from "../cib/resources.ts";
import { readConfiguration } from "../cib/shape.ts";
import { OPTION_SECTIONS } from "./crm/statement.ts";
import { type Draft, type Resolved, unreadable } from "./draft.ts";
import { badEncoding, type Position, positionAt, type Source } from "./source.ts";
import { flawOf } from "./xml/writer.ts";

export function printJson(configuration: Configuration): string {
  return `${JSON.stringify(configuration, undefined, 2).replaceAll("\ufffd", "\\ufffd")}\n`;
}

export function readJson(source: Source): Draft {
  const undecoded = source.text.indexOf("\ufffd");
  if (undecoded !== -1) return unreadable(badEncoding(positionAt(source, undecoded)));
  let data: unknown;
  try {
    data = JSON.parse(source.text);
  } catch {
    return unreadable(syntaxProblem(source));
  }
  if ((data as { kind?: unknown } | null)?.kind === "systole-backup") {
    const remedy = 'Use "systole configure restore".';
    return unreadable({ severity: "error", at: positionAt(source, 0), cause: "This is a backup.", remedy });
  }
  const resolved = toConfiguration(data, source);
  return { problems: [], mayDefine: () => false, resolve: () => resolved, locate: (subject) => find(source, subject) };
}

function toConfiguration(data: unknown, source: Source): Resolved {
  const result = readConfiguration(data);
  if ("problems" in result) {
    const problems = result.problems.map((problem) => ({
      ...problem,
      at: (problem.subject && find(source, problem.subject)) ?? positionAt(source, 0),
    }));
    return { configuration: emptyConfiguration(), problems };
  }
  const configuration = { ...result.configuration };
  for (const part of configuration.foreign) {
    const cause = flawOf(part);
    if (cause === undefined) continue;
    const at = find(source, { id: part.name }) ?? positionAt(source, 0);
    const remedy = "Correct it, or take it out.";
    return { configuration: emptyConfiguration(), problems: [{ severity: "error", at, cause, remedy }] };
  }
  for (const { field, defaultId } of Object.values(OPTION_SECTIONS)) {
    configuration[field] = withIds(configuration[field], defaultId);
  }
  return { configuration, problems: [] };
}

/** Updates are merged into the set of the same id, so a set without one gets the id that crm text would give it. */
function withIds(sets: readonly AttributeSet[], defaultId: string): AttributeSet[] {
  const taken = new Set(sets.map((set) => set.id));
  let serial = 1;
  return sets.map((set) => {
    if (set.id !== undefined) return set;
    let id = defaultId;
    while (taken.has(id)) id = `${defaultId}-${++serial}`;
    taken.add(id);
    return { id, ...set };
  });
}

/** `JSON.parse` keeps no positions, so this looks for the object's id, and for the word after it. */
function find(source: Source, { id, word }: Subject): Position | undefined {
  const section = Object.entries(OPTION_SECTIONS).find(([keyword]) => keyword === id)?.[1];
  const literal = patternOf(section?.field ?? id);
  const start = findItem(source.text, id) ?? source.text.search(section ? literal : `"(id|name)"\\s*:\\s*${literal}`);
  if (start === -1) return undefined;
  const offset = word === undefined ? -1 : source.text.indexOf(JSON.stringify(word), start);
  return positionAt(source, Math.max(start, offset));
}

/** For a subject such as `Pod web`: its name, within the list of its kind. */
function findItem(text: string, id: string): number | undefined {
  const [kind, key] = id.split(" ");
  const section = SECTIONS.find((each) => KINDS[each] === kind);
  if (section === undefined || key === undefined) return undefined;
  const steps = ['"inventory"', `"${section}"\\s*:\\s*\\[`, `"name"\\s*:\\s*${patternOf(readKey(key).name)}`];
  return steps.reduce((offset, step) => offset + Math.max(0, text.slice(offset).search(step)), 0);
}

function patternOf(text: string): string {
  return JSON.stringify(text).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The engine's own message is no use: it may lack a position, and it quotes the text, which may hold a secret. */
function syntaxProblem(source: Source): Problem {
  const { text } = source;
  const severity = "error";
  if (couldBeginJson(text)) {
    const at = positionAt(source, text.trimEnd().length);
    return { severity, at, cause: "The JSON ends too early.", remedy: "Check that the file is complete." };
  }
  let good = 0;
  let bad = text.length;
  while (bad - good > 1) {
    const middle = (good + bad) >>> 1;
    if (couldBeginJson(text.slice(0, middle))) good = middle;
    else bad = middle;
  }
  return {
    severity,
    at: positionAt(source, good),
    cause: "This is not valid JSON.",
    remedy: "Look for a missing or extra comma, a comment, or quotes other than straight double ones.",
  };
}

function couldBeginJson(prefix: string): boolean {
  try {
    JSON.parse(prefix);
    return true;
  } catch (error) {
    const message = error instanceof Error ? error.message : "";
    const position = /at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(message)?.[1];
    return position === undefined ? message.startsWith("Unexpected end") : Number(position) >= prefix.length;
  }
}
