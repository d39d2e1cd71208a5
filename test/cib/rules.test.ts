import { expect } from "chai";
import type { AttributeTest, DateTest, Rule } from "../../src/cib/configuration.ts";
import { evaluateRule } from "../../src/cib/rules.ts";

describe("rules", () => {
  const comparisons: [string | undefined, AttributeTest["operation"], string, boolean, AttributeTest["type"]?][] = [
    ["Node1", "eq", "node1", true],
    ["01", "eq", "1", false],
    ["01", "eq", "1", true, "integer"],
    ["9", "lt", "10", true],
    ["9", "lt", "10", false, "string"],
    ["1.5", "gt", "1", true],
    ["1.5", "gt", "1", false, "integer"],
    ["1.10", "gt", "1.9", false],
    ["1.10", "gt", "1.9", true, "version"],
    ["2.0", "gte", "2", true, "version"],
    ["0", "lte", "0", true],
    ["b", "gt", "a", true],
    ["", "defined", "", true],
    [undefined, "not_defined", "", true],
    [undefined, "ne", "1", true],
    [undefined, "eq", "1", false],
    [undefined, "lte", "0", false],
  ];
  for (const [actual, operation, value, holds, type] of comparisons) {
    it(`${JSON.stringify(actual)} ${operation} ${type ? `${type}:` : ""}${value} is ${holds}`, () => {
      const rule: Rule = { join: "and", tests: [{ kind: "attribute", attribute: "x", operation, value, type }] };
      const attributes = new Map(actual === undefined ? [] : [["x", actual]]);
      expect(evaluateRule(rule, { attributes, now: 0 })).to.deep.equal({ holds });
    });
  }

  const [start, end] = ["1970-01-01 00:00:10Z", "1970-01-01 00:00:20Z"];
  const before: DateTest = { kind: "date", operation: "lt", end };
  const after: DateTest = { kind: "date", operation: "gt", start };
  const at = (now: number, tests: DateTest[], join: Rule["join"] = "and") =>
    evaluateRule({ join, tests }, { attributes: new Map(), now });

  it("say when a date will turn them", () => {
    expect(at(19_999, [before])).to.eql({ holds: true, changesAt: 20_000 });
    expect(at(20_000, [before])).to.eql({ holds: false });
    expect(at(10_999, [after])).to.eql({ holds: false, changesAt: 11_000 });
    expect(at(11_000, [after])).to.eql({ holds: true });
  });

  it("count both ends of a range in", () => {
    const range: DateTest[] = [{ kind: "date", operation: "in_range", start, end }];
    expect(at(0, range)).to.eql({ holds: false, changesAt: 10_000 });
    expect(at(10_000, range)).to.eql({ holds: true, changesAt: 21_000 });
    expect(at(21_000, range)).to.eql({ holds: false });
  });

  it("join their tests, and turn with the earliest", () => {
    expect(at(0, [before, after], "and")).to.eql({ holds: false, changesAt: 11_000 });
    expect(at(0, [before, after], "or")).to.include({ holds: true });
  });

  it("never hold on a date that does not read", () => {
    expect(at(0, [{ ...before, end: "soon" }])).to.eql({ holds: false });
  });
});
