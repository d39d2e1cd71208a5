import type { Configuration } from "../cib/configuration.ts";
import { describeChanges } from "../cib/diff.ts";
import { formatProblem, type Problem } from "../cib/problem.ts";
import { validate } from "../cib/validate.ts";
import { SystoleError } from "./errors.ts";

/** What an edit would change, and the warnings that it would bring in. Throws if the result is invalid. */
export function review(before: Configuration, after: Configuration): { changes: string[]; warnings: Problem[] } {
  const problems = validate(after);
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) {
    throw new SystoleError("invalid", "The configuration would be invalid. Nothing was changed.", errors);
  }
  const known = new Set(problems.length > 0 ? validate(before).map(formatProblem) : []);
  return {
    changes: describeChanges(before, after),
    warnings: problems.filter((problem) => !known.has(formatProblem(problem))),
  };
}
