// Holds the plans of `simulate` against expected ones. A case is NAME.xml, a CIB, and NAME.json.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SystoleError } from "../../src/client/errors.ts";
import { forecast } from "../../src/client/simulation/forecast.ts";
import { sceneOf } from "../../src/client/simulation/scene.ts";
import { baseName, earlierDecisions, isDecision, label } from "./plan.mjs";

export interface Verdict {
  name: string;
  tier: string;
  outcome: "same" | "other decisions" | "missing order" | "cycle" | "refused" | "crash";
  detail?: string;
}

export function judgeAll(dir: string): Verdict[] {
  const names = readdirSync(dir).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
  return names.map((name) => {
    const { tier, now, actions } = JSON.parse(readFileSync(join(dir, `${name}.json`), "utf8"));
    const source = { name, text: readFileSync(join(dir, `${name}.xml`), "utf8") };
    try {
      return { name, tier, ...compare(actions, forecast(sceneOf(source, now ? Date.parse(now) : Date.now())).actions) };
    } catch (error) {
      return { name, tier, outcome: error instanceof SystoleError ? "refused" : "crash", detail: error.stack };
    }
  });
}

/** Instance numbers count only where the expectation has them, which is in unique clones. */
function compare(expected, planned): Pick<Verdict, "outcome" | "detail"> {
  const unique = new Set(
    expected.filter(({ resource }) => resource !== baseName(resource)).map(({ resource }) => baseName(resource)),
  );
  const actual = planned.map((step) =>
    unique.has(baseName(step.resource)) ? step : { ...step, resource: baseName(step.resource) },
  );
  if (!earlierDecisions(actual)) return { outcome: "cycle" };
  const [wanted, got] = [expected, actual].map((steps) => steps.filter(isDecision).map(label));
  if (wanted.length !== got.length || lacking(wanted, got).length > 0) return { outcome: "other decisions" };
  const missing = lacking(orderedPairs(expected), orderedPairs(actual));
  return missing.length > 0 ? { outcome: "missing order", detail: missing[0] } : { outcome: "same" };
}

function orderedPairs(steps): string[] {
  const earlier = earlierDecisions(steps);
  return steps
    .filter(isDecision)
    .flatMap((then) => [...earlier.get(then.id)].map((first) => `${label(first)} -> ${label(then)}`));
}

function lacking(wanted: string[], got: string[]): string[] {
  const spare = new Map<string, number>();
  for (const item of got) spare.set(item, (spare.get(item) ?? 0) + 1);
  return wanted.filter((item) => spare.set(item, (spare.get(item) ?? 0) - 1).get(item) < 0);
}
