// Problems as the operator reads them: placed in their source, in order, and not too many.
import { formatProblem, type Problem } from "../cib/problem.ts";
import type { Draft } from "../formats/draft.ts";

const MAX_PROBLEMS_SHOWN = 120;

/** Errors come before warnings, so that none of the latter can crowd out the last of the former. */
export function abridged(problems: readonly Problem[]): readonly Problem[] {
  const omitted = problems.length - MAX_PROBLEMS_SHOWN;
  if (omitted <= 0) return problems;
  const shown = problems.toSorted((left, right) => Number(isError(right)) - Number(isError(left)));
  return [...shown.slice(0, MAX_PROBLEMS_SHOWN), { severity: "warning", cause: `${omitted} more are not shown.` }];
}

/** Where several sources define an object, the last one counts. */
export function located(problem: Problem, drafts: readonly Draft[]): Problem {
  const { subject } = problem;
  const at = problem.at ?? (subject && drafts.map((draft) => draft.locate(subject)).findLast(Boolean));
  return at ? { ...problem, at } : problem;
}

export function inReadingOrder(problems: readonly Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
  return [...distinct.values()].sort(({ at: left }, { at: right }) => {
    if (!left || !right) return Number(!left) - Number(!right);
    return left.file.localeCompare(right.file) || left.line - right.line || left.column - right.column;
  });
}

export function isError({ severity }: Problem): boolean {
  return severity === "error";
}
