import { expect } from "chai";
import fc from "fast-check";
import { SaxesParser } from "saxes";
import { formatProblem } from "../../src/cib/problem.ts";
import { planOf, sceneOf } from "../../src/client/simulation/scene.ts";
import { printStatus } from "../../src/formats/xml/status-print.ts";
import { MalformedXml, scan } from "../../src/formats/xml/status-scanner.ts";
import { simulate } from "../conformance/pacemaker.mjs";
import { isDecision, label } from "../conformance/plan.mjs";
import { cibOf, history, NOW, nodeState, op, sceneWith } from "../support/cib.ts";
import { needs } from "../support/needs.ts";

const DB = "primitive db ocf:heartbeat:Dummy op monitor interval=10s";
const FENCE = "primitive fence stonith:fence_local";

describe("the scanner of a status", () => {
  const WANTED = ["a", "b.c"];
  const byScanner = (text: string) => {
    const events = [];
    scan(text, {
      wanted: new Set(WANTED),
      open: (tag) => events.push([tag.name, ...WANTED.map((name) => tag.get(name))]),
      close: (name) => events.push(name),
    });
    return events;
  };
  const bySaxes = (text: string) => {
    const events = [];
    const parser = new SaxesParser();
    parser.on("opentag", ({ name, attributes }) => events.push([name, ...WANTED.map((key) => attributes[key])]));
    parser.on("closetag", ({ name }) => events.push(name));
    parser.write(text).close();
    return events;
  };
  const SAMPLE = `<s a="1">\n <x a="1" b.c="2"/><x a="3" b.c="4" /><x a='&lt;&#65;&#x1F600;"' b.c = "a\tb\r\n>"/><!-- <y> -->
    <x a="5" bxc="6"></x ><x z=' a="7"'/><x a="8" b.c="9"><xx/></x></s>`;

  it("reads what a full parser reads", () => expect(byScanner(SAMPLE)).to.eql(bySaxes(SAMPLE)));

  it("accepts no damaged text that a full parser refuses or reads otherwise", () => {
    const insert = fc.constantFrom("", ...`<>/"'=&;#!- \n\0ax`, ' a="0"', "&amp;", "&e;", "&#0;", "--", "</x>", "<x>");
    const edit = fc.tuple(fc.nat(SAMPLE.length), fc.nat(2), insert);
    let accepted = 0;
    const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => {
      const text = edits.reduce(
        (draft, [at, cut, added]) => draft.slice(0, at) + added + draft.slice(at + cut),
        SAMPLE,
      );
      let events;
      try {
        events = byScanner(text);
      } catch (error) {
        return void expect(error).to.be.instanceOf(MalformedXml);
      }
      accepted++;
      expect(events).to.eql(bySaxes(text));
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
    expect(accepted).to.be.above(200);
  });

  it("refuses deep nesting", () => expect(() => byScanner("<a>".repeat(1e5))).to.throw("nested more than 32"));

  it("has a mistake reported with its line in the file", () => {
    const text = cibOf(DB, ['<node_state id="n1"\n id="n2"/>']);
    const line = text.slice(0, text.indexOf("<node_state")).split("\n").length;
    expect(() => sceneOf({ name: "f", text }, NOW))
      .to.throw("Cannot read f")
      .that.satisfies(({ problems }) => formatProblem(problems[0]).startsWith(`f:${line}:`));
  });
});

describe("a node's state in a CIB", () => {
  const GONE = { in_ccm: "false", crmd: "offline", join: "down" };
  const JOINING = { in_ccm: NOW / 1000 - 100, crmd: 0, join: "down", expected: "down" };
  const CASES = {
    "a member": ["online", "", nodeState("n1")],
    "a member since a time": ["online", "", nodeState("n1", { in_ccm: 1700000000, crmd: 1700000000 })],
    "one that is gone unexpectedly": ["lost", "", nodeState("n1", GONE)],
    "the same without fencing": ["offline", "stonith-enabled=false", nodeState("n1", GONE)],
    "one that has left": ["offline", "", nodeState("n1", { ...GONE, expected: "down" })],
    "one that has left something running": [
      "lost",
      "",
      nodeState("n1", { ...GONE, expected: "down" }, [history("db", op("start", 1))]),
    ],
    "one that was never seen": ["lost", "", ""],
    "the same without startup-fencing": ["offline", "startup-fencing=false", ""],
    "one that is joining": ["pending", "node-pending-timeout=200s", nodeState("n1", JOINING)],
    "one that has been joining for too long": ["lost", "node-pending-timeout=50s", nodeState("n1", JOINING)],
    "one that is to be terminated": ["lost", "", nodeState("n1", {}, [], { terminate: "true" })],
  };
  for (const [what, [state, property, xml]] of Object.entries(CASES)) {
    it(`is ${state} for ${what}`, () => {
      expect(sceneWith(`${DB}; property cluster-name=c ${property}`, [xml]).status.nodes[0].state).to.equal(state);
    });
  }
});

describe("a resource's history in a CIB", () => {
  const recordsAfter = (text: string, histories: string[], attributes = {}) =>
    sceneWith(text, [nodeState("n1", {}, histories, attributes)]).status.nodes[0].instances;
  const monitor = (call: number, more = {}) => op("monitor", call, { interval: 10_000, ...more });
  const CASES = {
    "is replayed by call id": [[op("stop", 10), op("start", 9)], "Stopped"],
    "takes a probe's finding for no failure": [[op("monitor", 1, { expected: 7, rc: 8 })], "Promoted"],
    "counts a failed probe as running": [[op("monitor", 1, { expected: 7, rc: 1 })], "Started", "monitor"],
    "counts a missing agent as stopped": [[op("monitor", 1, { expected: 7, rc: 5 })], "Stopped"],
    "keeps a failed monitor that shares its call with a success": [
      [monitor(2, { rc: 7 }), monitor(2)],
      "Started",
      "monitor",
    ],
    "lets a restart overtake a failure": [[monitor(2, { rc: 7 }), op("start", 4)], "Started"],
    "counts degraded as working": [[op("start", 1), monitor(2, { rc: 190 })], "Started"],
    "passes over notifications and cancellations": [
      [op("stop", 1), op("notify", 2, { rc: 1 }), monitor(3, { status: 1 })],
      "Stopped",
    ],
  };
  for (const [what, [entries, role, failed]] of Object.entries(CASES)) {
    it(what, () => {
      const [record] = recordsAfter(DB, [history("db", ...entries)]);
      expect([record.role, record.failed?.action]).to.eql([role, failed]);
    });
  }

  it("shows what is pending", () => {
    const [record] = recordsAfter(DB, [history("db", op("stop", 1), op("start", -1, { status: -1 }))]);
    expect(record).to.deep.include({ role: "Stopped", pending: ["start"] });
  });

  it("has counts from attributes, even of operations that it no longer shows", () => {
    const counts = { "fail-count-db#monitor_10000": 2, "fail-count-db#start_0": "INFINITY" };
    const [{ failures }] = recordsAfter(DB, [history("db", monitor(2, { rc: 7 }))], counts);
    expect(failures.map(({ action, count }) => `${action} ${count}`)).to.have.members(["monitor 2", "start 1000000"]);
  });

  it("forgets a failure once it has expired", () => {
    const histories = [history("db", op("start", 1), monitor(2, { rc: 1, at: NOW / 1000 - 60 }))];
    const failedUnder = (timeout) => recordsAfter(`${DB} meta failure-timeout=${timeout}`, histories)[0].failed?.rc;
    expect([failedUnder("59s"), failedUnder("61s")]).to.eql([undefined, 1]);
  });

  it("has instance numbers only in a unique clone", () => {
    const histories = [history("db:0", op("stop", 1)), history("db:1", op("start", 2))];
    const under = (meta) =>
      recordsAfter(`${DB}; clone c db meta ${meta}`, histories).map((r) => `${r.resource} ${r.role}`);
    expect(under("globally-unique=false")).to.eql(["db Started"]);
    expect(under("globally-unique=true")).to.eql(["db:0 Stopped", "db:1 Started"]);
  });
});

describe("a printed status", () => {
  const scene = () =>
    sceneWith(`${FENCE}; ${DB} meta migration-threshold=2; primitive web ocf:heartbeat:Dummy; location l web 9: n2`, [
      nodeState(
        "n1",
        {},
        [history("db", op("start", 1), op("monitor", 2, { interval: 10_000, rc: 7 })), history("web", op("stop", 3))],
        { "fail-count-db#monitor_10000": 2, note: "&lt;a&gt; &amp; &quot;b&quot;" },
      ),
      nodeState("n2", {}, [history("db", op("monitor", 1, { expected: 7, rc: 7 }))]),
      nodeState("n3", { in_ccm: "false" }, [history("web", op("start", 1))]),
      '<tickets><ticket_state id="t" granted="false" last-granted="5"/></tickets>',
    ]);

  it("reads back the same", () => {
    const { configuration, status } = scene();
    expect(sceneOf({ name: "printed", text: printStatus(configuration, status) }, NOW).status).to.eql(status);
  });

  it("leads crm_simulate to the same decisions", function () {
    needs(this, "crm_simulate");
    const { configuration, status } = scene();
    const [theirs, ours] = [simulate(printStatus(configuration, status)), planOf(scene())].map(({ actions }) =>
      actions.filter(isDecision).map(label),
    );
    expect(theirs).to.include.members(["fence on n3", "stop db on n1", "start db on n2"]).and.to.have.members(ours);
  });
});
