// A caller's function on the configuration, as a proposal that is checked like any file.
import type { Configuration } from "../cib/configuration.ts";
import { emptyConfiguration } from "../cib/resources.ts";
import { SystoleError } from "../client/errors.ts";
import type { Proposal } from "../client/proposals.ts";
import type { Resolved } from "../formats/draft.ts";
import { printJson, readJson } from "../formats/json.ts";
import type { Change } from "./api.d.ts";

export function proposeChange(change: Change): Proposal {
  return { drafts: [], apply: (current) => reread(requireWhole(change(structuredClone(current)))) };
}

/** The schema takes a missing list for an empty one, so a promise or a fragment would delete all that it lacks. */
function requireWhole(returned: unknown): Configuration {
  const missing = Object.keys(emptyConfiguration()).filter(
    (field) => (returned as Record<string, unknown> | null | undefined)?.[field] === undefined,
  );
  if (missing.length === 0) return returned as Configuration;
  const fault = returned instanceof Promise ? "is a promise" : `lacks ${missing.join(", ")}`;
  const rule = "The function must return the whole configuration at once";
  throw new SystoleError("usage", `${rule}, and its result ${fault}. Nothing was changed.`);
}

function reread(wanted: Configuration): Resolved {
  const resolved = readJson({ name: "the result", text: printJson(wanted) }).resolve(emptyConfiguration());
  if (resolved.problems.length === 0) return resolved;
  // The caller has never seen this text, so a place in it would tell nothing.
  const problems = resolved.problems.map(({ at, ...problem }) => problem);
  throw new SystoleError("invalid", "The function's result is not a configuration. Nothing was changed.", problems);
}
