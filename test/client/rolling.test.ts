import { expect } from "chai";
import { chooseTurns, roll } from "../../src/client/rolling.ts";

const node = (name, more = {}) => ({ name, state: "online", condemned: false, timesUp: 1, ...more });
const cluster = (nodes, more = {}) => ({ controller: "a", settled: true, nodes, resources: [], ...more });
const three = () => [node("a"), node("b"), node("c")];

describe("rolling maintenance", () => {
  it("takes the controller last, unless told the order", () => {
    expect(chooseTurns(cluster(three()), [])).to.eql(["b", "c", "a"]);
    expect(chooseTurns(cluster(three()), ["a", "c"])).to.eql(["a", "c"]);
  });

  it("refuses a node that the cluster or the store cannot spare", () => {
    expect(() => chooseTurns(cluster([node("a"), node("b")]), [])).to.throw("That takes three members");
    const short = cluster([node("a"), node("b"), node("c", { state: "offline" })]);
    expect(() => chooseTurns(short, ["a"])).to.throw("Without a the cluster has no quorum. First bring back c.");
    const drained = cluster([node("a"), node("b"), node("c", { cordoned: true })], { drains: [{ node: "c" }] });
    expect(() => chooseTurns(drained, ["a"])).to.throw("uncordon the drained c");
    const five = cluster([...short.nodes.map((one) => ({ ...one, keepsStore: true })), node("d"), node("e")]);
    expect(() => chooseTurns(five, ["a"])).to.throw("the store has no majority");
    expect(chooseTurns(five, ["d"])).to.eql(["d"]);
  });

  /** Plays a round on an overview that only `effects` change. A wait that is not over at once fails. */
  async function play(overview, turns, effects = {}, reboots = false) {
    const story = [];
    const client = {
      request: async () => ({}),
      edit: async () => ({}),
      freshStatus: async () => overview,
      async waitFor(goal) {
        const verdict = goal.judge(overview);
        if (verdict.type === "reached") return structuredClone(overview);
        throw new Error(verdict.why ?? `waits for ${verdict.waitingFor}`);
      },
    };
    const step = (name) => async (on) => {
      story.push(`${name} ${on}`);
      effects[name]?.(on);
    };
    const round = { timeoutMs: 1, reboots, drain: step("drain"), work: step("work"), onStage() {}, signal: {} };
    await roll(client, turns, round).catch((error) => story.push(error.message.split("\n")[0]));
    return story;
  }

  it("does not drain a witness", async () => {
    const overview = cluster([node("a"), node("b"), node("w", { witness: true })]);
    expect(await play(overview, ["w", "b"])).to.eql(["work w", "drain b", "work b"]);
  });

  it("runs no command if another node was lost during the drain", async () => {
    const overview = cluster(three());
    const story = await play(overview, ["b"], { drain: () => (overview.nodes[2].state = "lost") });
    expect(story).to.eql(["drain b", "Without b the cluster has no quorum. First bring back c."]);
  });

  it("waits for a reboot that has not yet begun", async () => {
    expect(await play(cluster(three()), ["b", "c"], {}, true)).to.eql(["drain b", "work b", "waits for b to restart"]);
  });

  it("stops when a resource is worse off than before", async () => {
    const web = { id: "web", instances: [{ node: "a" }, { node: "b" }], failures: [] };
    const story = await play(cluster(three(), { resources: [web] }), ["b", "c"], { work: () => web.instances.pop() });
    expect(story).to.eql(["drain b", "work b", "web has 1 of the 2 healthy instances that it had."]);
  });
});
