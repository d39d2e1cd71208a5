import { expect } from "chai";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { planOf, readTime, sceneOf } from "../../src/client/simulation/scene.ts";
import { explain, explainAll, motive, shortReason } from "../../src/scheduler/explain.ts";
import { CASES, describeCases } from "./cases.ts";
import { applyRemedy } from "./remedies.ts";

/** What is said when the pass has left no reason. */
const EMPTY = /undefined|NaN|\[object|anywhere$|is ruled out|under way$|left there|not the one|: $|^$/;

function coreCases() {
  return readdirSync(CASES)
    .filter((file) => file.endsWith(".json"))
    .flatMap((file) => {
      const name = file.replace(/\.json$/, "");
      const { tier, now = "2030-01-01" } = JSON.parse(readFileSync(join(CASES, file), "utf8"));
      if (tier !== "core") return [];
      const scene = sceneOf({ name, text: readFileSync(join(CASES, `${name}.xml`), "utf8") }, readTime(now));
      return [{ name, scene, plan: planOf(scene) }];
    });
}

const isEmpty = (reason) => EMPTY.test(reason.replace(/, which cannot run anywhere$|^a \w+ is under way$/, "."));

describeCases("explain, of Pacemaker's regression cases", () => {
  let cases: ReturnType<typeof coreCases>;
  before(() => {
    cases = coreCases();
    expect(cases).not.to.be.empty;
  });

  it("has a reason for each instance that stays stopped, and for each action", () => {
    const lacking = cases.flatMap(({ name, plan }) => {
      const down = [...plan.instances.values()].filter(({ resource, role }) => resource && role === "Stopped");
      const reasons = [
        ...down.map(({ id }) => [id, shortReason(plan, id) ?? ""]),
        ...[...plan.members.keys()].map((id) => [id, explain(plan, id)!.summary]),
        ...plan.actions.filter(({ inFlight }) => !inFlight).map((step) => [step.action, motive(plan, step)]),
      ];
      return reasons.filter(([, reason]) => isEmpty(reason)).map((pair) => `${name}: ${pair.join(": ")}`);
    });
    expect(lacking).to.eql([]);
  });

  it("offers only commands that lift the cause", async () => {
    const idle = [];
    let tried = 0;
    for (const { name, scene, plan } of cases) {
      const troubled = explainAll(plan).filter(({ resource }) => shortReason(plan, resource) !== undefined);
      const offers = new Map(troubled.flatMap((told) => told.remedies.map((line) => [line, told] as const)));
      // The large cases repeat themselves.
      for (const [line, told] of [...offers].slice(0, 4)) {
        const after = planOf(await applyRemedy(scene, line));
        // Where a second cause was hidden behind the first, only the reason changes.
        const again = explain(after, told.resource);
        tried++;
        if (again?.summary === told.summary && outcomeOf(after) === outcomeOf(plan)) idle.push(`${name}: ${line}`);
      }
    }
    expect(tried).to.be.above(300);
    expect(idle).to.eql([]);
  });
});

function outcomeOf({ instances }) {
  return [...instances.values()].map(({ id, node, role, hold }) => `${id} ${node?.name} ${role} ${hold?.kind}`).join();
}
