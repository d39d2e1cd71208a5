import { expect } from "chai";
import { isAlive } from "../support/agent-rig.ts";
import { MONITORED, service, useStage } from "../support/stage.ts";

describe("an unruly agent harms only its own resource", () => {
  const stage = useStage();

  /** Puts the culprit beside a bystander, on the controller, where it could do the most harm. */
  async function runBesideBystander(culprit: string) {
    const [node] = await stage.roles();
    await stage.given(service("bystander", node, MONITORED));
    await stage.submit(`${culprit}
      location culprit-only-here culprit rule -inf: #uname ne ${node}`);
    return node;
  }

  /** The bystander was left alone, and the node is still quick enough to notice and mend its failure. */
  async function expectBystanderServed(node: string) {
    expect(stage.witness.story("bystander")).to.eql([]);
    stage.witness.setRunning("bystander", false, node);
    await stage.witness.sees({ edge: "end", action: "start", resource: "bystander" });
    expect(stage.witness.story("bystander")).to.eql([`stop bystander on ${node}`, `start bystander on ${node}`]);
    expect((await stage.roles())[0]).to.equal(node);
  }

  it("when its start is slow, an unrelated failure is mended meanwhile", async () => {
    const release = stage.witness.hold("culprit.start");
    const node = await runBesideBystander(service("culprit", undefined, "op start timeout=60s"));
    await stage.witness.sees({ action: "start", resource: "culprit" });
    await expectBystanderServed(node);
    expect(stage.witness.story("culprit")).to.eql([]);
    release();
    await stage.client.settle();
    expect(stage.witness.story("culprit")).to.eql([`start culprit on ${node}`]);
  });

  it("when it hangs, it is ended at its timeout", async () => {
    stage.witness.cue("culprit.start", "trap 'exit 1' TERM; sleep 600");
    const node = await runBesideBystander(service("culprit", undefined, "op start timeout=1s"));
    await stage.client.settle();
    expect(stage.witness.story("culprit")).to.eql([`start culprit on ${node} failed`, `stop culprit on ${node}`]);
    expect((await stage.resource("culprit")).failures.map(({ ending }) => ending)).to.eql(["timeout"]);
    await expectBystanderServed(node);
  });

  it("when it floods its output, its exit reason is still found", async () => {
    const release = stage.witness.hold("flood");
    stage.witness.cue(
      "culprit.start",
      `yes & out=$!; yes >&2 & err=$!
       while [ -f "$home/cues/flood.held" ]; do sleep 0.05; done
       kill $out $err; wait; printf '\\nocf-exit-reason:drowned\\n' >&2; exit 1`,
    );
    const node = await runBesideBystander(service("culprit", undefined, "op start timeout=60s"));
    await stage.witness.sees({ action: "start", resource: "culprit" });
    await expectBystanderServed(node);
    release();
    await stage.client.settle();
    expect((await stage.resource("culprit")).failures[0]).to.include({ exitReason: "drowned" });
  });

  it("when its child keeps the pipes, the start ends all the same, and the child lives", async () => {
    stage.witness.cue("culprit.start", 'sleep 600 & echo $! >"$state.pid"; OCF_RESKEY_flavour=$!');
    stage.witness.cue("culprit.stop", 'kill "$(cat "$state.pid")"');
    const node = await runBesideBystander(service("culprit"));
    await stage.client.settle();
    const child = Number(stage.witness.entries({ edge: "end", action: "start", resource: "culprit" })[0].flavour);
    expect(await stage.resource("culprit")).to.deep.include({ instances: [{ node, role: "Started" }], failures: [] });
    await expectBystanderServed(node);
    expect(isAlive(child)).to.equal(true);
    await stage.cluster.ok("resource", "stop", "culprit");
  });

  it("when it is missing, status says so and nobody is fenced", async () => {
    const node = await runBesideBystander("primitive culprit ocf:test:absent");
    await stage.client.settle();
    expect((await stage.resource("culprit")).instances).to.eql([]);
    expect((await stage.cluster.run("status")).stdout).to.match(/ocf:test:absent.* not installed/);
    expect(stage.witness.story()).to.eql([]);
    await expectBystanderServed(node);
  });
});
