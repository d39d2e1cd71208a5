// Lists of name=value sets: which value is in effect, and how to change it.
import type { AttributeSet } from "./configuration.ts";
import { evaluateRule, type RuleContext } from "./rules.ts";

/** The set that Pacemaker's tools keep cluster properties in. It outranks every other, whatever their scores. */
const MAIN_PROPERTY_SET = "cib-bootstrap-options";

/** Pacemaker's spelling of "as if this were not set". */
export const UNSET = "#default";

function rank(set: AttributeSet): number {
  return set.id === MAIN_PROPERTY_SET ? Number.MAX_SAFE_INTEGER : (set.score ?? 0);
}

/**
 * The values in effect. Where sets disagree the highest score wins, then the first set.
 * Each further list is inherited: it only supplies what the lists before it left out.
 */
export function valuesIn(context: RuleContext, ...lists: (readonly AttributeSet[])[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const sets of lists) {
    for (const set of sets.length > 1 ? sets.toSorted((left, right) => rank(right) - rank(left)) : sets) {
      if (set.rule && !evaluateRule(set.rule, context).holds) continue;
      for (const [name, value] of Object.entries(set.values)) {
        if (!values.has(name) && value !== UNSET) values.set(name, value);
      }
    }
  }
  return values;
}

/** The values in effect where there is no node, resource or operation for a rule to test. */
export function valuesOf(...lists: (readonly AttributeSet[])[]): Map<string, string> {
  return valuesIn({}, ...lists);
}

/** Takes names out of every set. A set that this empties goes. */
export function withoutValues(sets: readonly AttributeSet[], names: ReadonlySet<string>): AttributeSet[] {
  return sets.flatMap((set) => {
    const entries = Object.entries(set.values);
    const kept = entries.filter(([name]) => !names.has(name));
    if (kept.length === entries.length) return [set];
    return kept.length === 0 ? [] : [{ ...set, values: Object.fromEntries(kept) }];
  });
}

/**
 * Puts a value in effect: in every set that has the name, and in the first without a rule if none such has it.
 * Undefined removes it.
 */
export function withValue(sets: readonly AttributeSet[], name: string, value: string | undefined): AttributeSet[] {
  if (value === undefined) return withoutValues(sets, new Set([name]));
  const hasName = (set: AttributeSet): boolean => Object.hasOwn(set.values, name);
  const plain = sets.filter(({ rule }) => rule === undefined);
  const home = plain.find(hasName) ?? plain[0];
  const changed = sets.map((set) =>
    set === home || hasName(set) ? { ...set, values: { ...set.values, [name]: value } } : set,
  );
  return home ? changed : [...changed, { values: { [name]: value } }];
}
