// Regular expressions that operators write. The controller runs them, so none may take long on any name.
import { readPattern } from "./fencing-topology.ts";
import { LIMITS } from "./limits.ts";
import { error, type Problem, quote, type Subject } from "./problem.ts";

/** In how many ways a repetition is reckoned to match, and how many a whole pattern may have to try. */
const WAYS_TO_REPEAT = 32;
const MOST_WAYS = WAYS_TO_REPEAT ** LIMITS.repetitionsPerPattern;

const TOKEN = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*?\]|\{\d+(?:,\d*)?\}|\(\??|./gsy;

export function* checkPattern(subject: Subject, pattern: string, example: string): Iterable<Problem> {
  const { id } = subject;
  if (pattern.length > LIMITS.patternLength) {
    yield error(subject, `${id}: a pattern is longer than the limit of ${LIMITS.patternLength} characters.`);
  } else if (pattern === "" || !readPattern(pattern)) {
    yield error(subject, `${id}: ${quote(pattern)} is not a regular expression.`, `Write one such as ${example}.`);
  } else if (waysToMatch(pattern) > MOST_WAYS) {
    const limit = LIMITS.repetitionsPerPattern;
    const remedy = `Use up to ${limit} repetitions, none around another or around a "|", and no "(?" or back-reference.`;
    yield error(subject, `${id}: the pattern ${quote(pattern)} could take too long to match.`, remedy);
  }
}

/** A group that is being read: the ways of its finished alternatives, and of the current one. */
interface Choices {
  earlier: number;
  current: number;
}

/** A bound on backtracking: ways multiply along a sequence, and add up among alternatives. */
function waysToMatch(pattern: string): number {
  const enclosing: Choices[] = [];
  let group: Choices = { earlier: 0, current: 1 };
  let waysOfLast = 1;
  for (const [token] of pattern.matchAll(TOKEN)) {
    const repeats = /^(?:[*+]|\{.+)$/.test(token);
    if (token === "(?" || /^\\[1-9k]/.test(token) || (repeats && waysOfLast > 1)) return Infinity;
    waysOfLast = 1;
    if (token === "(") {
      enclosing.push(group);
      group = { earlier: 0, current: 1 };
    } else if (token === ")") {
      waysOfLast = group.earlier + group.current;
      group = enclosing.pop() ?? group;
      group.current *= waysOfLast;
    } else if (token === "|") {
      group = { earlier: group.earlier + group.current, current: 1 };
    } else if (token === "?") {
      group.current *= 2;
    } else if (repeats && !/^\{\d+\}$/.test(token)) {
      group.current *= WAYS_TO_REPEAT;
    }
  }
  return group.earlier + group.current;
}
