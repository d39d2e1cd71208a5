// A configuration as it stands at one moment, so that nothing that reads its values needs to know the time.
import type { AttributeSet, Configuration, DateTest, Operation, Rule, Test } from "./configuration.ts";
import { evaluateDate } from "./dates.ts";
import { lower } from "./inventory/lower.ts";
import { memoise } from "./memoise.ts";
import { foldRule, testsWithin } from "./nesting.ts";
import { changeTree } from "./tree.ts";

export interface Moment {
  readonly configuration: Configuration;
  /** When to ask again. */
  readonly changesAt?: number;
}

/**
 * Lowers the inventory, and settles the date tests in the rules of attribute sets. Those of locations are the scheduler's.
 * While no test turns, the result is the same object, and so all that is memoised for it still serves.
 */
export function configurationAt(stored: Configuration, now: number): Moment {
  const configuration = lower(stored);
  const dated = datedOf(configuration);
  if (dated.tests.length === 0) return { configuration };
  const verdicts = dated.tests.map((test) => evaluateDate(test, now));
  const key = verdicts.map(({ holds }) => Number(holds)).join("");
  if (dated.latest?.key !== key) {
    const settled = changeSets(configuration, (set) => (set.rule ? { ...set, rule: settle(set.rule, now) } : set));
    dated.latest = { key, settled };
  }
  const changesAt = verdicts.reduce((soonest, verdict) => Math.min(soonest, verdict.changesAt ?? Infinity), Infinity);
  return { configuration: dated.latest.settled, ...(changesAt < Infinity && { changesAt }) };
}

interface Dated {
  readonly tests: readonly DateTest[];
  latest?: { readonly key: string; readonly settled: Configuration };
}

const datedOf = memoise((configuration: Configuration): Dated => {
  const tests: DateTest[] = [];
  changeSets(configuration, (set) => {
    if (set.rule) for (const test of testsWithin(set.rule)) if (test.kind === "date") tests.push(test);
    return set;
  });
  return { tests };
});

/** A rule without tests is a constant: all of none hold, and any of none does not. */
function settle(rule: Rule, now: number): Rule {
  const settled = foldRule<Test>(
    rule,
    (test) =>
      test.kind === "date" ? { kind: "rule", join: evaluateDate(test, now).holds ? "and" : "or", tests: [] } : test,
    ({ join }, tests) => ({ kind: "rule", join, tests }),
  );
  return { ...rule, tests: [settled] };
}

const SET_LISTS = ["attributes", "parameters", "meta", "utilization"] as const;
type Holder = Partial<Record<(typeof SET_LISTS)[number], AttributeSet[]>> & { operations?: Operation[] };

/** Applies a change to every attribute set. An object whose sets have no rules stays the same object. */
function changeSets(configuration: Configuration, change: (set: AttributeSet) => AttributeSet): Configuration {
  const hasRules = (holder: Holder): boolean => SET_LISTS.some((list) => holder[list]?.some(({ rule }) => rule));
  const changeOwn = <Kind extends Holder>(holder: Kind): Kind =>
    SET_LISTS.reduce(
      (changed, list) => (holder[list] ? { ...changed, [list]: holder[list].map(change) } : changed),
      holder,
    );
  const changeHolder = <Kind extends Holder>(holder: Kind): Kind => {
    const changed = hasRules(holder) ? changeOwn(holder) : holder;
    return holder.operations?.some(hasRules) ? { ...changed, operations: holder.operations.map(changeOwn) } : changed;
  };
  return {
    ...configuration,
    properties: configuration.properties.map(change),
    resourceDefaults: configuration.resourceDefaults.map(change),
    operationDefaults: configuration.operationDefaults.map(change),
    nodes: configuration.nodes.map(changeHolder),
    templates: configuration.templates.map(changeHolder),
    resources: configuration.resources.map((top) => changeTree(top, changeHolder)),
  };
}
