import type { Configuration } from "../cib/configuration.ts";
import { describeChanges } from "../cib/diff.ts";
import { type Admission, admit } from "../cib/inventory/admission.ts";
import { checkLiveProperties } from "../cib/live-checks.ts";
import type { Problem } from "../cib/problem.ts";
import { validateChange } from "../cib/validate.ts";
import { uniqueId } from "../system/unique-id.ts";
import { SystoleError } from "./errors.ts";

/** Doing it again to the result changes nothing. */
export function admitNow(before: Configuration, wanted: Configuration): Admission {
  return admit(before, wanted, { seed: uniqueId(), now: Date.now() });
}

/** crm text cannot say them, so they outlast an edit that does not speak of them. */
function withXmlIdsOf({ xmlIds }: Configuration, wanted: Configuration): Configuration {
  return xmlIds === undefined || "xmlIds" in wanted ? wanted : { ...wanted, xmlIds };
}

/** What an edit would store and change, and the warnings that it would bring in. Throws if the result is invalid. */
export function review(
  before: Configuration,
  wanted: Configuration,
  lenient: boolean,
): { configuration: Configuration; changes: string[]; warnings: Problem[] } {
  const { configuration: after, problems: objections } = admitNow(before, withXmlIdsOf(before, wanted));
  const problems = [...objections, ...validateChange(before, after, { lenient })];
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) {
    throw new SystoleError("invalid", "The configuration would be invalid. Nothing was changed.", errors);
  }
  return {
    configuration: after,
    changes: describeChanges(before, after),
    warnings: [...problems, ...checkLiveProperties(before, after)],
  };
}
