import { expect } from "chai";
import { render } from "../../src/cli/output.ts";
import { graphOf } from "../../src/cli/simulate-graph.ts";
import { forecastLines, lossLines } from "../../src/cli/simulate-view.ts";
import { Withheld } from "../../src/client/dry-run.ts";
import { failNode, failOperation, reconfigure, setTicket } from "../../src/client/simulation/events.ts";
import { forecast, lossesOf, settle } from "../../src/client/simulation/forecast.ts";
import { forecastWish } from "../../src/client/simulation/wishes.ts";
import { sceneOf } from "../../src/client/simulation/scene.ts";
import { isDecision, label } from "../conformance/plan.mjs";
import { configurationOf } from "../scheduler/world.ts";
import { nodeState, sceneWith } from "../support/cib.ts";

const STACK = `primitive fence stonith:fence_local; location fence-home fence 9: n3
  primitive db ocf:heartbeat:Dummy params size=1 op monitor interval=10s; primitive web ocf:heartbeat:Dummy
  group app db web; location home app 50: n1; location spare app 10: n2`;

const rested = (text = STACK, states?) => settle(sceneWith(text, states)).scene;
const decisions = (scene) => forecast(scene).actions.filter(isDecision).map(label);

describe("a simulation", () => {
  it("has nothing to do once its plans are carried out", () => {
    expect(forecast(rested())).to.deep.include({ actions: [], later: [], settles: true });
  });

  it("says what a file is that is no CIB, and how to try it", () => {
    const reading = (text) => () => sceneOf({ name: "f", text }, 0);
    expect(reading("# ours\r\nprimitive db Dummy")).to.throw(/it is crm text.*simulate --load/);
    expect(reading('{"resources": []}')).to.throw("it is JSON");
    expect(reading("hello")).to.throw("it is not XML");
  });

  it("fences a lost node, starts elsewhere, and then monitors", () => {
    const { actions, resources } = forecast(failNode(rested(), "n1"));
    expect(actions.filter(({ action }) => action !== "point").map(label)).to.eql([
      "fence on n1",
      "start db on n2",
      "start web on n2",
      "monitor db on n2",
    ]);
    expect(actions.filter(isDecision).every(({ reason }) => reason)).to.equal(true);
    expect(resources.find(({ id }) => id === "web").instances).to.eql([{ node: "n2", role: "Started" }]);
  });

  it("restarts after a failed monitor, moves after a failed start, and fences after a failed stop", () => {
    const after = (failure) => decisions(failOperation(rested(), failure));
    expect(after("db:monitor=7")).to.eql(["stop web on n1", "stop db on n1", "start db on n1", "start web on n1"]);
    expect(after("db:start@n1")).to.include("start db on n2");
    expect(after("web:stop")).to.include("fence on n1");
  });

  for (const [failure, words] of Object.entries({
    db: "RESOURCE:OPERATION",
    "db:monitor=0": "RC is 1 to 255",
    "bd:monitor": 'no primitive "bd"',
    "db:monitor@n4": 'no node "n4"',
    "web:monitor": "no recurring monitor",
  })) {
    it(`refuses the failure ${failure}`, () => expect(() => failOperation(rested(), failure)).to.throw(words));
  }

  it("restarts what a new configuration changes, though a file records no parameters", () => {
    const changed = configurationOf(STACK.replace("size=1", "size=2"));
    expect(decisions(reconfigure(rested(), changed))).to.include.members(["stop db on n1", "start db on n1"]);
  });

  it("moves what a node runs when it shuts down, unless it is locked there", () => {
    const shutdown = new Withheld({ type: "shutdown", node: "n1" });
    const endOf = (text) => forecastWish(rested(text), shutdown).resources.find(({ id }) => id === "db").instances;
    expect(endOf(STACK)).to.eql([{ node: "n2", role: "Started" }]);
    expect(endOf(`${STACK}; property shutdown-lock=true`)).to.eql([]);
  });

  it("follows a ticket", () => {
    const granted = setTicket(rested(`${STACK}; rsc_ticket needs-t t: app`), "t", { granted: true });
    expect(decisions(granted)).to.eql(["start db on n1", "start web on n1"]);
    expect(decisions(setTicket(settle(granted).scene, "t", { granted: false }))).to.eql([
      "stop web on n1",
      "stop db on n1",
    ]);
  });

  it("says what the loss of each node would keep down, and why", () => {
    const text = `${STACK}; primitives tape pg; location only tape rule -inf: #uname ne n2; clone pgs pg meta promotable=true`;
    const states = [nodeState("n1", {}, [], { "master-pg": 5 }), nodeState("n2"), nodeState("n3")];
    const losses = lossesOf(sceneWith(text, states));
    expect(losses.map(({ down }) => down.map(({ id, role }) => `${id} ${role}`))).to.eql([
      ["pg Promoted"],
      ["tape Started"],
      [],
    ]);
    expect(losses[0].moved).to.eql(["db", "web"]);
    expect(losses[1].down[0].reason).to.include("only");
  });

  describe("of a node that nothing can fence", () => {
    const fencedBy = (device) => STACK.replace("stonith:fence_local", `stonith:fence_local ${device}`);
    const STOPPED = fencedBy("meta target-role=Stopped");
    const WATCHED = `${STOPPED}; property watchdog-device=/nowhere`;
    const downIn = (scene) => lossesOf(scene)[0].down.map(({ id }) => id);
    const textOf = (lines) => lines.map((line) => render(line, false)).join("\n");

    for (const [lack, text] of Object.entries({
      "a stopped device": STOPPED,
      "a host list without it": fencedBy('params pcmk_host_list="n2 n3"'),
    })) {
      it(`leaves its resources down with ${lack}`, () => {
        const [loss] = lossesOf(sceneWith(text));
        expect(loss).to.deep.include({ node: "n1", unfenceable: true, moved: [] });
        expect(textOf(lossLines([loss]))).to.match(/2 resources stay down; nothing can fence it\n +db +waits for the/);
      });
    }

    it("shows the plan once, and that it does not happen", () => {
      const outlook = forecast(failNode(rested(STOPPED), "n1"));
      expect(outlook.actions.map(label)).to.include("start db on n2");
      expect(outlook).to.deep.include({ unfenceable: ["n1"], later: [], settles: true });
      expect(textOf(forecastLines(outlook))).to.match(/Nothing can fence n1[^]*db .*waits for the fence of n1/);
    });

    it("counts a watchdog, unless a live cluster says that it is not armed", () => {
      const scene = rested(WATCHED);
      const voters = new Map(Object.entries({ n1: true, n2: true, n3: true }));
      const nodes = scene.status.nodes.map((node) => ({ ...node, fenceable: false }));
      expect([downIn(scene), downIn({ ...scene, voters })]).to.eql([[], []]);
      expect(downIn({ ...scene, voters, status: { ...scene.status, nodes } })).to.eql(["db", "web"]);
    });
  });

  it("counts the votes that are left, where it knows them", () => {
    const voters = new Map(Object.entries({ n1: true, n2: true, n3: true }));
    const one = failNode({ ...rested(), voters }, "n1");
    expect([one.status.quorum, failNode(one, "n2").status.quorum]).to.eql([true, false]);
  });

  it("is told in words", () => {
    const text = forecastLines(forecast(failNode(rested(), "n1")))
      .map((line) => render(line, false))
      .join("\n");
    expect(text)
      .to.match(/1\. +fence +n1 +it is lost\n +2\. +start +db on n2 +\S/)
      .and.to.match(/web +on n2 +was on n1/);
  });

  it("is drawn with users' text kept within its quotes", () => {
    const actions = [
      { id: 1, action: "fence", node: 'a"]; b [\\', reason: "x\n&lt;", after: [] },
      { id: 2, action: "point", after: [1] },
    ];
    const graph = graphOf({ actions, later: [] });
    expect(graph)
      .to.include(String.raw`[label="fence a\"]; b [\\", tooltip="x &amp;lt;"`)
      .and.to.include("s0_1 -> s0_2;");
  });
});
