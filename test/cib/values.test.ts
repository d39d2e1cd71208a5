import { expect } from "chai";
import fc from "fast-check";
import { formatProblem, quote } from "../../src/cib/problem.ts";
import { agentName, parseAgentName } from "../../src/cib/resources.ts";
import { closest } from "../../src/cib/suggest.ts";
import * as values from "../../src/cib/values.ts";

const { INFINITY } = values;
const seeded = { seed: 1, numRuns: 300 };

function reads(parse: (text: string) => unknown, good: Record<string, unknown>, bad: string[]) {
  for (const [text, meaning] of Object.entries(good)) expect(parse(text), text).to.equal(meaning);
  for (const text of [...bad, "", "constructor"]) expect(parse(text), text).to.equal(undefined);
}

describe("values", () => {
  it("reads scores, and caps them at INFINITY", () => {
    const good = { "+5": 5, "-5": -5, inf: INFINITY, "-INFINITY": -INFINITY, "99999999999999999999": INFINITY };
    reads(values.parseScore, good, ["1.5", "1e3", "--1", "infinit"]);
    expect(Object.is(values.parseScore("-0"), 0)).to.equal(true);
  });

  it("lets -INFINITY beat INFINITY, and either beat a number", () => {
    expect(values.addScores(INFINITY, -INFINITY)).to.equal(-INFINITY);
    expect(values.addScores(INFINITY, -999_999)).to.equal(INFINITY);
    expect(values.addScores(600_000, 600_000)).to.equal(INFINITY);
    expect(values.addScores(3, -5)).to.equal(-2);
  });

  it("reads booleans and roles in any case, under their old names too", () => {
    reads(values.parseBoolean, { TRUE: true, on: true, y: true, 1: true, No: false, off: false }, ["2", "flase"]);
    reads(values.parseRole, { stopped: "Stopped", Master: "Promoted", Slave: "Unpromoted" }, ["stop"]);
  });

  it("reads durations", () => {
    const good = {
      ...{ 90: 90_000, 0: 0, "500ms": 500, "5msec": 5, "10 sec": 10_000, "2m": 120_000, "2MIN": 120_000 },
      ...{ "1.5h": 5_400_000, "1hr": 3_600_000, "1d": 86_400_000, PT30S: 30_000, P1DT1M: 86_460_000 },
      P1M: 30 * 86_400_000,
    };
    reads(values.parseDurationMs, good, ["10sek", "-5s", "s", "P", "PT", "P1S", "1m30s", "9".repeat(30)]);
  });

  it("reads dates, and takes one without a zone as UTC", () => {
    const eleven = Date.UTC(2026, 11, 25, 11);
    const spellings = ["11:00:00Z", "11:00:00", "11:00", "12:00:00 +01:00", "05:30:00-0530", "13:00:00+02"];
    const good = Object.fromEntries(spellings.map((time) => [`2026-12-25 ${time}`, eleven]));
    reads(
      values.parseDate,
      { ...good, "2026-12-25T11:00:00.250Z": eleven + 250, "2026-12-25": Date.UTC(2026, 11, 25) },
      ["2026-02-30", "2026-13-01", "2026-12-25 25:00:00", "2026-12-25 11:00:00+24:00", "tomorrow"],
    );
  });

  it("reads back what it writes", () => {
    const roundTrips = (numbers: fc.Arbitrary<number>, write: (n: number) => string, read: (s: string) => unknown) =>
      fc.assert(
        fc.property(numbers, (number) => read(write(number)) === number),
        seeded,
      );
    const seconds = fc.nat().map((count) => count * 1000);
    roundTrips(fc.integer({ min: -INFINITY, max: INFINITY }), values.formatScore, values.parseScore);
    roundTrips(fc.oneof(fc.nat(), seconds), values.formatDuration, values.parseDurationMs);
    roundTrips(seconds, values.formatDate, values.parseDate);
  });

  it("completes the names of agents as crmsh does", () => {
    const complete = (text: string) => {
      const agent = parseAgentName(text);
      return agent && agentName(agent);
    };
    const good = { Dummy: "ocf:heartbeat:Dummy", "ocf:Dummy": "ocf:heartbeat:Dummy", "stonith:x": "stonith:x" };
    for (const [text, name] of Object.entries(good)) expect(complete(text)).to.equal(name);
    for (const text of ["", "ocf::x", "a:b:c:d"]) expect(complete(text), text).to.equal(undefined);
  });
});

describe("suggestions", () => {
  it("finds the word behind a dropped, doubled, changed or swapped letter", () => {
    for (const slip of ["pol", "poool", "pook", "opol", "POOL"]) {
      expect(closest(slip, ["user", "pool", "name"]), slip).to.equal("pool");
    }
  });

  it("prefers the nearest word, then the first", () => {
    expect(closest("monitr", ["monster", "monitor"])).to.equal("monitor");
    expect(closest("db3", ["db1", "db2"])).to.equal("db1");
  });

  it("offers nothing far-fetched", () => {
    expect(closest("owner", ["user", "pool"])).to.equal(undefined);
  });
});

describe("problems", () => {
  it("print as where, what, and what to do", () => {
    const at = { file: "web.crm", line: 4, column: 10 };
    expect(formatProblem({ severity: "error", cause: "A.", remedy: "B.", at })).to.equal("web.crm:4:10: A. B.");
    expect(formatProblem({ severity: "warning", cause: "A." })).to.equal("warning: A.");
  });

  it("keep users' text to one short line", () => {
    expect(quote("a\nb\u001b")).to.equal('"a\\nb\\u001b"');
    expect(quote("x".repeat(5000)).length).to.be.below(100);
  });
});
