import type { Configuration } from "../cib/configuration.ts";
import { describeChanges } from "../cib/diff.ts";
import { checkLiveProperties } from "../cib/live-checks.ts";
import type { Problem } from "../cib/problem.ts";
import { validateChange } from "../cib/validate.ts";
import { SystoleError } from "./errors.ts";

/** What an edit would change, and the warnings that it would bring in. Throws if the result is invalid. */
export function review(
  before: Configuration,
  after: Configuration,
  lenient: boolean,
): { changes: string[]; warnings: Problem[] } {
  const problems = validateChange(before, after, { lenient });
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) {
    throw new SystoleError("invalid", "The configuration would be invalid. Nothing was changed.", errors);
  }
  return { changes: describeChanges(before, after), warnings: [...problems, ...checkLiveProperties(before, after)] };
}
