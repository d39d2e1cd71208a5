// Looks for the history that shows a rule to be missing.
import { playHistory, type History } from "./history.ts";
import { Disappointment, playScenario } from "./scenario.ts";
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
  for (const [where, { failure }] of histories(seeds, withScenarios)) {
    if (!failure) continue;
    const how = `${where}: ${failure.message}`;
    if (failure instanceof Violation) return { by: "the checker", how };
    if (!(failure instanceof Disappointment)) return { by: "a crash", how };
    lesser ??= { by: "a scenario", how };
  }
  return lesser;
}

function* histories(seeds: number, withScenarios: boolean): Generator<[string, History]> {
  for (const scenario of withScenarios ? Object.values(SCENARIOS).flat() : []) {
    yield [`"${scenario.name}"`, playScenario(scenario)];
  }
  for (let seed = 1; seed <= seeds; seed++) yield [`seed ${seed}`, playHistory(seed)];
}
