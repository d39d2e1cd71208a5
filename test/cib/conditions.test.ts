import { expect } from "chai";
import type { DateTest, Rule, Test } from "../../src/cib/configuration.ts";
import { mergeUpdate } from "../../src/cib/edits.ts";
import { defaultOperation, operationsOf } from "../../src/cib/operations.ts";
import { configurationAt } from "../../src/cib/moment.ts";
import { evaluateRule } from "../../src/cib/rules.ts";
import { parametersOf, resourceSettings } from "../../src/cib/settings.ts";
import { parseDate } from "../../src/cib/values.ts";
import { configuration, op, primitive, sets } from "./build.ts";

const all = (...tests: Test[]): Rule => ({ join: "and", tests });
const spec = (fields: Record<string, string>): DateTest => ({ kind: "date", operation: "date_spec", spec: fields });
const on = (node: string): Test => ({ kind: "attribute", attribute: "#uname", operation: "eq", value: node });

describe("dates, in Berlin", () => {
  const zone = process.env.TZ;
  before(() => void (process.env.TZ = "Europe/Berlin"));
  after(() => void (zone === undefined ? delete process.env.TZ : (process.env.TZ = zone)));

  function verdict(test: DateTest, now: string) {
    const { holds, changesAt } = evaluateRule(all(test), { now: Date.parse(now) });
    return [holds, changesAt && new Date(changesAt).toISOString().replace(":00.000Z", "Z")];
  }

  it("are local unless they name a zone, in each form of ISO 8601", () => {
    for (const text of ["2026-07-01 02:00", "2026-182T02:00:00", "2026-W27-3 02:00", "20260701T000000Z"]) {
      expect(parseDate(text), text).to.equal(Date.parse("2026-07-01T00:00Z"));
    }
    expect(parseDate("2026-01-01")).to.equal(Date.parse("2025-12-31T23:00Z"));
    expect(["2026-366", "2025-W53-1", "2026-13-01"].map(parseDate)).to.eql([undefined, undefined, undefined]);
  });

  it("recur by the clock on the wall, and say when to look again", () => {
    const office = spec({ weekdays: "1-5", hours: "9-16" });
    expect(verdict(office, "2026-07-03T14:59:59Z")).to.eql([true, "2026-07-03T15:00Z"]);
    expect(verdict(office, "2026-07-03T15:00Z")[0]).to.equal(false);
    expect(verdict(office, "2026-07-04T10:00Z")[0]).to.equal(false);
    expect(verdict(spec({ weekyears: "2026", weeks: "53", yeardays: "-1" }), "2027-01-01T10:00Z")[0]).to.equal(true);
  });

  it("find midnight on the day that the clocks change", () => {
    expect(verdict(spec({ weekdays: "7" }), "2026-03-28T23:30Z")).to.eql([true, "2026-03-29T22:00Z"]);
  });

  it("add a duration by the calendar", () => {
    const month: DateTest = {
      kind: "date",
      operation: "in_range",
      start: "2026-01-31 12:00Z",
      duration: { months: "1" },
    };
    expect(verdict(month, "2026-02-28T12:00Z")[0]).to.equal(true);
    expect(verdict(month, "2026-02-28T12:00:01Z")[0]).to.equal(false);
  });
});

describe("rules", () => {
  it("nest", () => {
    const rule = all(
      { kind: "rule", join: "or", tests: [on("n1"), on("n2")] },
      { kind: "attribute", attribute: "a", operation: "not_defined" },
    );
    const holds = (node: string) => evaluateRule(rule, { attributes: new Map([["#uname", node]]) }).holds;
    expect(["n1", "n2", "n3"].map(holds)).to.eql([true, true, false]);
  });

  it("take names from a pattern's match, and values from the resource", () => {
    const rule = all({ kind: "attribute", attribute: "rack-%1", operation: "eq", value: "rack", valueSource: "param" });
    const context = { attributes: new Map([["rack-db", "4"]]), submatches: ["ip-db", "db"] };
    expect(["4", "5"].map((rack) => evaluateRule(rule, { ...context, parameters: { rack } }).holds)).to.eql([
      true,
      false,
    ]);
  });

  it("choose parameters by node", () => {
    const db = {
      ...primitive("db"),
      parameters: [{ rule: all(on("n1")), values: { nic: "eth1" } }, ...sets({ nic: "eth0" })],
    };
    expect(["n1", "n2"].map((node) => parametersOf(db, [], new Map([["#uname", node]])).nic)).to.eql(["eth1", "eth0"]);
  });

  it("choose defaults by agent and by operation", () => {
    const db = primitive("db", {
      agent: "ocf:x:db",
      ops: [op("monitor", { interval: "10" }), op("monitor", { interval: "20" })],
    });
    const whole = configuration({
      operationDefaults: [
        { rule: all({ kind: "operation", name: "monitor", interval: "10s" }), values: { timeout: "1" } },
        { rule: all({ kind: "resource", type: "db" }), values: { timeout: "2" } },
      ],
    });
    expect(operationsOf(whole, db).map(({ timeoutMs }) => timeoutMs)).to.eql([1000, 2000]);
    expect([db, primitive("web")].map((each) => defaultOperation(whole, "stop", each).timeoutMs)).to.eql([
      2000, 20_000,
    ]);
  });

  describe("on dates, in a set", () => {
    const db = primitive("db");
    const end = Date.parse("2030-01-01T00:00Z");
    const early = {
      id: "early",
      rule: all({ kind: "date", operation: "lt", end: "2030-01-01 00:00Z" }),
      values: { priority: "2" },
    };
    const whole = configuration({
      resources: [db],
      resourceDefaults: [early, { id: "usual", values: { priority: "1" } }],
    });

    it("are settled for a moment, in one object until they turn", () => {
      const [first, second, last] = [0, end - 1, end].map((now) => configurationAt(whole, now));
      expect([first.changesAt, last.changesAt]).to.eql([end, undefined]);
      expect(second.configuration).to.equal(first.configuration);
      expect([first, last].map((moment) => resourceSettings(moment.configuration, db, []).priority)).to.eql([2, 1]);
    });

    it("neither displace the usual value in an update, nor are displaced by it", () => {
      const priorities = (set: (typeof whole.resourceDefaults)[0]) =>
        mergeUpdate(whole, configuration({ resourceDefaults: [set] })).resourceDefaults.map(
          ({ values }) => values.priority,
        );
      expect(priorities({ values: { priority: "3" } })).to.eql(["2", "3"]);
      expect(priorities({ ...early, values: { priority: "3" } })).to.eql(["3", "1"]);
    });
  });
});
