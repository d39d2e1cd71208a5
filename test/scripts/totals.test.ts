import { expect } from "chai";
import { miniature } from "./miniature.ts";

const SUITE = `
  import { needs } from "./support/needs.ts";
  it("passes", () => {});
  it("one test", function () { needs(this, "resource-agents"); });
  describe("a suite", () => {
    before(function () { needs(this, "resource-agents"); });
    it("of tests", () => {});
  });`;

describe("a test run", () => {
  function run(env: object, ...flags: string[]) {
    const project = miniature();
    project.write("test/sample.test.ts", SUITE);
    project.write("test/support/cluster.ts", "export const mochaHooks = {};");
    const { status, stdout } = project.node(["node_modules/mocha/bin/mocha.js", ...flags], {
      OCF_ROOT: project.path("nowhere"),
      ...env,
    });
    return { status, lines: stdout.trimEnd().split("\n") };
  }

  it("names what it skipped and why, and ends with the totals", () => {
    const { status, lines } = run({ CI: "" }, "--parallel", "--jobs", "2");
    expect(status).to.equal(0);
    expect(lines).to.include.members([
      "  - one test (needs resource-agents)",
      "  - a suite (needs resource-agents) of tests",
    ]);
    expect(lines.at(-1)).to.equal("1 passed, 0 failed, 2 skipped");
  });

  it("fails in CI rather than skip", () => {
    const { status, lines } = run({ CI: "true" });
    expect(status).not.to.equal(0);
    expect(lines.at(-1)).to.equal("1 passed, 2 failed");
  });
});
