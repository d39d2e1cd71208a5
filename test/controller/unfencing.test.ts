import { expect } from "chai";
import { setParameter } from "../../src/cib/edits.ts";
import { simulated } from "../support/simulated.ts";

const CONFIGURATION = `primitive disk stonith:fence_model params devices=sda meta provides=unfencing
  primitive db ocf:test:service
  location home db 10: node2`;

function cluster({ takesMs = 50, failsOn = "" } = {}) {
  const device = { takesMs, failsOn };
  const runs: { from: string; target: string; ok: boolean; began: number; ended?: number }[] = [];
  const it = simulated(CONFIGURATION, {
    settles: failsOn === "",
    before({ fences, clock }) {
      const cut = fences.run.bind(fences);
      fences.run = (from, call, onExit) => {
        if (call.action !== "on") return cut(from, call, onExit);
        const run: (typeof runs)[number] = {
          from: from.name,
          target: call.target,
          ok: call.target !== device.failsOn,
          began: clock.now,
        };
        runs.push(run);
        from.after(device.takesMs, () => {
          run.ended = clock.now;
          onExit(run.ok ? { ending: "exited", rc: 0 } : { ending: "exited", rc: 1, exitReason: "no such disk" });
        });
      };
    },
  });
  const setOnDevice = (name: string, value: string) =>
    it.complete(
      it.world.operator.edit(name, (old) => setParameter(old, "disk", name, value), it.world.clock.now + 10_000),
    );
  return { ...it, device, setOnDevice, runsFor: (node: string) => runs.filter(({ target }) => target === node) };
}

describe("unfencing", () => {
  it("runs on the node itself before anything starts there, and again only once it has been down", () => {
    const { when, runsFor, timesOf, hosts } = cluster();
    expect(runsFor("node2").map(({ from }) => from)).to.eql(["node2"]);
    expect(timesOf("start db on node2")[0]).to.be.above(runsFor("node2")[0].ended);
    when("crash node2; boot node2; settle; crash node1; boot node1; wait 3s; the store is wiped; wait 3s; settle");
    expect(runsFor("node2")).to.have.length(1);
    when("kill node2; wait 20s; settle; boot node2; wait 5s; settle");
    expect([runsFor("node2").length, hosts("db")]).to.eql([2, ["node2"]]);
    expect(timesOf("start db on node2").at(-1)).to.be.above(runsFor("node2")[1].ended);
  });

  it("is done again when the device changes, but not for a longer list of nodes", () => {
    const { when, runsFor, setOnDevice } = cluster();
    setOnDevice("pcmk_host_list", "node1 node2 node3 node4");
    when("settle");
    expect(runsFor("node2")).to.have.length(1);
    setOnDevice("devices", "sda,sdb");
    when("settle");
    expect(runsFor("node2")).to.have.length(2);
  });

  it("says why it fails, starts nothing there, and is tried again with growing pauses", () => {
    const { when, device, runsFor, overview, hosts } = cluster({ failsOn: "node2" });
    when("wait 25s");
    const { nodes, blocked } = overview();
    expect(nodes[1].unfenceError).to.equal("disk: no such disk");
    expect(blocked).to.include("node2 must be unfenced");
    expect(hosts("db")).not.to.include("node2");
    expect(runsFor("node2").length).to.be.within(3, 6);
    device.failsOn = "";
    when("wait 35s; settle");
    expect([hosts("db"), overview().nodes[1].unfenceError]).to.eql([["node2"], undefined]);
  });

  for (const [trouble, words] of [
    ["is to be fenced", "node fence node2"],
    ["is to be fenced, and has a new daemon", "crash node2; boot node2; wait 3s; node fence node2"],
    ["is cut off", "cut off node2"],
    ["is cut off, and the controller is replaced", "cut off node2; crash node1; boot node1"],
  ]) {
    it(`ends before a fence begins, when its node ${trouble}`, () => {
      const { when, until, device, runsFor, timesOf, setOnDevice } = cluster();
      device.takesMs = 40_000;
      setOnDevice("devices", "sdb");
      until("the second unfencing", () => runsFor("node2").length === 2);
      device.takesMs = 50;
      when(words);
      until("the fence", () => timesOf("fence node2 by").length);
      expect(timesOf("fence node2 by")[0]).to.be.above(runsFor("node2")[1].ended ?? Infinity);
    });
  }

  it("is done again once an agent that a dead daemon left must be over", () => {
    const { when, until, device, runsFor, setOnDevice, hosts } = cluster();
    device.takesMs = 40_000;
    setOnDevice("devices", "sdb");
    until("the second unfencing", () => runsFor("node2").length === 2);
    device.takesMs = 50;
    when("crash node2; boot node2");
    until("the third unfencing", () => runsFor("node2")[2]?.ended);
    expect(runsFor("node2")[2].began).to.be.above(runsFor("node2")[1].ended ?? Infinity);
    when("settle");
    expect(hosts("db")).to.eql(["node2"]);
  });

  it("delays no fence once it is over", () => {
    const { world, when, until, timesOf } = cluster();
    const killedAt = world.clock.now;
    when("kill node2");
    until("the fence", () => timesOf("fence node2 by").length);
    expect(timesOf("fence node2 by")[0] - killedAt).to.be.below(15_000);
  });
});
