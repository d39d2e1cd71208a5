// Looks for the history that shows a rule to be missing.
import { playHistory, type History } from "./history.ts";
import { Disappointment, playScenario, type Scenario } from "./scenario.ts";
import { SCENARIOS } from "./scenarios/index.ts";
import { Violation } from "./violation.ts";

export interface Catch {
  /** A crash proves nothing about the rule: the code without it is broken in some other way. */
  readonly by: "the checker" | "a scenario" | "a crash";
  readonly how: string;
}

/** The checker's first violation. Failing that, the first scenario that does not go as it is written. */
export function hunt(seeds: number, withScenarios = true): Catch | undefined {
  let lesser: Catch | undefined;
  for (const [where, { failure }] of histories(seeds, withScenarios ? Object.values(SCENARIOS).flat() : [])) {
    if (!failure) continue;
    const found = catchOf(where, failure);
    if (found.by !== "a scenario") return found;
    lesser ??= found;
  }
  return lesser;
}

/** The first failure of any kind. The scenarios whose words are most like the rule's go first. */
export function huntQuickly(seeds: number, rule: string): Catch | undefined {
  const stems = (text: string) => new Set(text.match(/[a-z]{4,}/g)?.map((word) => word.slice(0, 5)));
  const likeness = (subject: string, scenario: Scenario) => {
    const own = stems(`${subject} ${scenario.name}`);
    return [...stems(rule)].filter((stem) => own.has(stem)).length;
  };
  const ranked = Object.entries(SCENARIOS)
    .flatMap(([subject, scenarios]) => scenarios.map((scenario) => ({ scenario, rank: likeness(subject, scenario) })))
    .sort((a, b) => b.rank - a.rank);
  for (const [where, { failure }] of histories(
    seeds,
    ranked.map(({ scenario }) => scenario),
  )) {
    if (failure) return catchOf(where, failure);
  }
  return undefined;
}

function catchOf(where: string, failure: Error): Catch {
  const by =
    failure instanceof Violation ? "the checker" : failure instanceof Disappointment ? "a scenario" : "a crash";
  return { by, how: `${where}: ${failure.message}` };
}

function* histories(seeds: number, scenarios: readonly Scenario[]): Generator<[string, History]> {
  for (const scenario of scenarios) {
    yield [`"${scenario.name}"`, playScenario(scenario)];
  }
  for (let seed = 1; seed <= seeds; seed++) yield [`seed ${seed}`, playHistory(seed)];
}
