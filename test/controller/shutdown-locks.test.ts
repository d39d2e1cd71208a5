import { expect } from "chai";
import { simulated } from "../support/simulated.ts";

function cluster(properties = "", seed = 1) {
  const it = simulated(
    `primitive power stonith:fence_model
     primitive db ocf:test:service
     primitive web ocf:test:service
     location db-home db 10: node2
     location web-home web 10: node2
     property shutdown-lock=true ${properties}`,
    { seed },
  );
  expect([it.hosts("db"), it.hosts("web")]).to.eql([["node2"], ["node2"]]);
  return { ...it, locks: () => it.overview().nodes.flatMap(({ locks }) => locks ?? []) };
}

describe("shutdown-lock", () => {
  it("keeps what a node ran for it, under any controller, until it has started there again", () => {
    const { when, hosts, locks } = cluster();
    when("shut down node2; wait 5s; crash node1; boot node1; wait 1m; settle");
    expect([hosts("db"), locks()]).to.eql([[], ["db", "web"]]);
    when("boot node2; wait 5s; settle");
    expect([hosts("db"), locks()]).to.eql([["node2"], []]);
  });

  it("notes the locks before the stops, even while a slow write is under way", () => {
    for (const seed of [1, 2, 3]) {
      const { when, locks } = cluster("", seed);
      when(
        "slow the disk of node1 node2 node3; property batch-limit=50; wait 150ms; shut down node2; wait 10s; settle",
      );
      expect(locks()).to.eql(["db", "web"]);
    }
  });

  it("ends at its limit", () => {
    const { when, hosts, locks } = cluster("shutdown-lock-limit=2min");
    when("shut down node2; wait 110s");
    expect(hosts("db")).to.eql([]);
    when("wait 15s; settle");
    expect([hosts("db").length, locks()]).to.eql([1, []]);
  });

  it("ends for one resource at a refresh on that node", () => {
    const { when, ask, hosts, locks } = cluster();
    when("shut down node2; wait 5s");
    expect(ask({ type: "cleanup", resources: ["db"], node: "node2" })).to.include({ type: "refused" });
    expect(ask({ type: "refresh", resources: ["db"], node: "node2" })).to.include({ type: "done" });
    when("settle");
    expect([hosts("db").length, hosts("web"), locks()]).to.eql([1, [], ["web"]]);
  });

  it("holds nothing for a node that dies while it shuts down, or that cannot start it again", () => {
    const { when, hosts, locks } = cluster();
    when("stop of db takes 5s on node2; shut down node2; wait 1s; kill node2; wait 20s; settle");
    expect([hosts("db").length, locks()]).to.eql([1, []]);

    when("agents work; boot node2; wait 5s; settle; shut down node2; wait 5s; start of db fails on node2");
    expect(locks()).to.include("db");
    when("boot node2; wait 10s; settle");
    expect([hosts("db").length, locks()]).to.eql([1, []]);
  });
});
