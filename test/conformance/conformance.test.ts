import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { CASES, describeCases } from "./cases.ts";
import { judgeAll, type Verdict } from "./judge.ts";

const CORE_SCORE = 0.9;
const GENERATED = 20;

const ending = (verdicts: Verdict[], ...outcomes: Verdict["outcome"][]) =>
  verdicts
    .filter(({ outcome }) => outcomes.includes(outcome))
    .map(({ name, outcome, detail }) => `${name}: ${detail ?? outcome}`);

function expectScore(verdicts: Verdict[], share: number) {
  const others = ending(verdicts, "other decisions", "refused", "crash", "cycle");
  expect(verdicts).not.to.be.empty;
  expect(1 - others.length / verdicts.length, others.join("\n")).to.be.at.least(share);
}

describeCases("Pacemaker's regression cases", () => {
  let verdicts: Verdict[];
  const core = () => verdicts.filter(({ tier }) => tier === "core");
  before(() => {
    verdicts = judgeAll(CASES);
  });

  it(`get the same decisions in ${CORE_SCORE * 100}% of the core tier`, () => expectScore(core(), CORE_SCORE));
  it("lack no order where the decisions are the same", () => expect(ending(core(), "missing order")).to.eql([]));
  it("cause no crash and no cycle in any tier", () => expect(ending(verdicts, "crash", "cycle")).to.eql([]));
});

describe("generated everyday clusters", () => {
  it("get the decisions and the order of crm_simulate", function () {
    needs(this, "crm_simulate");
    const dir = tempDir();
    const generator = join(import.meta.dirname, "generate.mjs");
    execFileSync(process.execPath, [generator, "--seed", "5", "--count", String(GENERATED), dir]);
    const verdicts = judgeAll(dir);
    expectScore(verdicts, 0.95);
    expect(ending(verdicts, "missing order", "crash", "cycle")).to.eql([]);
  });
});
