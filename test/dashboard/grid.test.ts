import { expect } from "chai";
import { cellAfter } from "../../src/dashboard/model/grid-keys.ts";
import { pageOf, search, withoutRoutineParts } from "../../src/dashboard/model/rows.ts";
import { stateOfResource, stateOnNode } from "../../src/dashboard/model/state.ts";
import { failure, resource } from "./samples.ts";

const ids = (list) => list.map(({ id }) => id);
const on = (more) => [{ node: "node1", role: "Started", ...more }];

describe("the dashboard's grid", () => {
  for (const [expected, facts] of [
    ["Running good", {}],
    ["Stopped idle", { instances: [], disabled: true }],
    ["Down warn", { instances: [], reason: "cannot run anywhere" }],
    ["Down bad", { instances: [], reason: "cannot run anywhere", failures: [failure("node1")] }],
    ["Failed bad", { instances: on({ failed: true }), waitingFor: ["stop db"] }],
    ["Unknown unknown", { instances: on({ lost: true }) }],
    ["Blocked bad", { blocked: "its stop failed" }],
    ["Changing busy", { waitingFor: ["stop db"] }],
    ["Unmanaged held", { managed: false }],
    ["Partial warn", { promotable: true, instances: on({ role: "Unpromoted" }), reason: "none may be promoted" }],
  ] as const) {
    it(`calls a resource ${expected}`, () => {
      const { label, tone } = stateOfResource(resource("db", facts));
      expect(`${label} ${tone}`).to.equal(expected);
    });
  }

  it("shows the worst of several instances on a node, and a failure where none is left", () => {
    const db = resource("db", { instances: [...on({}), ...on({ failed: true })], failures: [failure("node2")] });
    const labels = ["node1", "node2", "node3"].map((name) => stateOnNode(db, name)?.label);
    expect(labels).to.deep.equal(["Failed ×2", "Failed earlier", undefined]);
  });

  it("has each of 1,000 resources on exactly one page, under the headings of its clone and group", () => {
    const all = Array.from({ length: 1000 }, (_, n) =>
      resource(`r${n}`, { clone: "c", group: `g${Math.floor(n / 7)}` }),
    );
    const pages = Array.from({ length: 20 }, (_, index) => pageOf(all, index).rows);
    expect(ids(pages.flat().filter(({ type }) => type === "resource"))).to.deep.equal(ids(all));
    expect(pages[1].slice(0, 3).map(({ id, depth }) => `${depth} ${id}`)).to.deep.equal(["0 c", "1 g7", "2 r50"]);
    expect(pageOf(all, 99)).to.include({ index: 19, count: 20 });
    expect(pageOf([], 3)).to.deep.equal({ index: 0, count: 1, rows: [] });
  });

  it("finds what has every word, in any case and with no pattern", () => {
    const all = [resource("db", { group: "Shop" }), resource("web", { instances: [], reason: "bans node2 (rule)" })];
    expect(ids(search(all, " shop  NODE1 "))).to.deep.equal(["db"]);
    expect(ids(search(all, "(rule"))).to.deep.equal(["web"]);
    expect(search(all, "db web")).to.be.empty;
  });

  it("hides a volume's lock until it fails or outlasts its consumer", () => {
    const shown = (consumer, lock) =>
      ids(withoutRoutineParts([resource("db", { volumes: ["v"], ...consumer }), resource("volume_v.lock", lock)]));
    expect(shown({}, {})).to.deep.equal(["db"]);
    expect(shown({}, { failures: [failure("node1")] })).to.include("volume_v.lock");
    expect(shown({ instances: [] }, {})).to.include("volume_v.lock");
  });

  it("keeps the focus within its edges", () => {
    const after = (key, ctrl = false) => cellAfter(key, ctrl, { row: 0, column: 4 }, { row: 9, column: 4 });
    expect([after("ArrowUp"), after("ArrowRight")]).to.deep.equal(Array(2).fill({ row: 0, column: 4 }));
    expect(after("Home")).to.deep.equal({ row: 0, column: 0 });
    expect(after("End", true)).to.deep.equal({ row: 9, column: 4 });
    expect(after("Tab")).to.be.undefined;
  });
});
