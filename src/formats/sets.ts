// What crm text and XML both make of the sets that they read, so that the two give the same configuration.
import { valuesOf } from "../cib/attributes.ts";
import type { AttributeSet, NestedRule, Operation, Rule } from "../cib/configuration.ts";
import { INFINITY } from "../cib/values.ts";
import { given } from "./given.ts";

/** A rule as a test within another. */
export function nested({ id, score, join, tests }: Omit<NestedRule, "kind">): NestedRule {
  return given({ kind: "rule", id, score, join, tests });
}

/** The one rule of a set that counts while any of these holds. Its score means nothing, so the usual one is left out. */
export function conditionOf(rules: readonly Rule[]): Rule | undefined {
  const [only, another] = rules;
  if (another) return { join: "or", tests: rules.map((rule) => nested({ score: INFINITY, ...rule })) };
  return only?.score === INFINITY ? given({ ...only, score: undefined }) : only;
}

/** An operation's options may also stand in sets, which yield to its own. Sets are kept only for the sake of a rule. */
export function optionsOf(own: Operation["options"], sets: AttributeSet[]): Pick<Operation, "options" | "meta"> {
  if (sets.some(({ rule }) => rule)) return { options: own, meta: sets };
  return { options: sets.length === 0 ? own : { ...Object.fromEntries(valuesOf(sets)), ...own } };
}
