// From JSON to the model. Only the shape is checked here; `validate` checks the sense.
import type * as z from "zod";
import * as model from "./configuration.ts";
import { SECTIONS, subjectOf } from "./inventory/names.ts";
import * as storage from "./inventory/storage-schema.ts";
import * as workloads from "./inventory/workload-schema.ts";
import { isDeeperThan, LIMITS } from "./limits.ts";
import { didYouMean, type Problem, quote, type Subject } from "./problem.ts";
import { closest } from "./suggest.ts";

type Path = readonly PropertyKey[];

const FIELD_NAMES = [model, storage, workloads]
  .flatMap((schemas) => Object.values<object>(schemas))
  .flatMap((schema) => ("shape" in schema ? Object.keys(schema.shape as object) : []));

export function readConfiguration(data: unknown): { configuration: model.Configuration } | { problems: Problem[] } {
  if (isDeeperThan(data, LIMITS.structureDepth)) {
    const cause = `The JSON is nested too deeply. The limit for rules within rules is ${LIMITS.ruleDepth}.`;
    return { problems: [{ severity: "error", cause }] };
  }
  const result = model.Configuration.safeParse(data);
  if (!result.success) {
    const issues = result.error.issues.slice(0, LIMITS.errorsReported);
    return { problems: issues.flatMap((issue) => describeIssue(data, issue)) };
  }
  if (hasProtoKey(data)) return { problems: [{ severity: "error", cause: '"__proto__" cannot be used as a name.' }] };
  return { configuration: result.data };
}

/** zod drops this key without a word. */
function hasProtoKey(data: unknown): boolean {
  const pending = [data];
  while (pending.length > 0) {
    const value = pending.pop();
    if (!isObject(value)) continue;
    if (Object.hasOwn(value, "__proto__")) return true;
    for (const child of Object.values(value)) pending.push(child);
  }
  return false;
}

function describeIssue(data: unknown, issue: z.core.$ZodIssue): Problem[] {
  const place = formatPath(issue.path);
  const id = enclosingId(data, issue.path);
  const problem = (cause: string, word?: string, remedy?: string): Problem => {
    const subject: Subject | undefined = id === undefined ? undefined : { id, word };
    return { severity: "error", cause, remedy, subject };
  };
  if (issue.code === "unrecognized_keys") {
    const keys = issue.keys.slice(0, LIMITS.errorsReported);
    return keys.map((key) => problem(`${place} has no field ${quote(key)}.`, key, guessField(key)));
  }
  if (issue.code === "invalid_format") {
    return [problem(`${place} is not a valid name.`, undefined, 'Use letters, digits, "_", "-" and ".".')];
  }
  return [problem(`${place}: ${issue.message.replace(/^Invalid input: /, "")}.`)];
}

function guessField(key: string): string | undefined {
  return FIELD_NAMES.includes(key) ? "It belongs to another kind of object." : didYouMean(closest(key, FIELD_NAMES));
}

/** Such as `resources[2].agent.type`. */
function formatPath(path: Path): string {
  const steps = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  return steps.length === 0 ? "The configuration" : steps.join("").slice(1);
}

/** The id of the innermost resource, constraint or object of the inventory on the path. */
function enclosingId(data: unknown, path: Path): string | undefined {
  let id: string | undefined;
  let value = data;
  const section = SECTIONS.find((each) => path[0] === "inventory" && path[1] === each);
  for (const key of path) {
    value = isObject(value) ? value[key] : undefined;
    if (section && isObject(value) && typeof value.name === "string") {
      return subjectOf(section, {
        name: value.name,
        namespace: typeof value.namespace === "string" ? value.namespace : undefined,
      });
    }
    if (isObject(value) && "kind" in value && typeof value.id === "string") id = value.id;
  }
  return id;
}

function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === "object" && value !== null;
}
