import { expect } from "chai";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { MONITORED, service } from "../support/stage.ts";
import { until } from "../support/until.ts";
import { Witness } from "../support/witness.ts";

describe("two nodes and a witness", () => {
  let cluster: Cluster;
  let agents: Witness;

  before(async () => {
    cluster = await startCluster({ nodes: 2, witness: true });
    agents = new Witness(cluster);
    await cluster.load(`${service("db", undefined, MONITORED)}
      primitive power stonith:fence_witness
      location db-home db 100: node1
      rsc_defaults resource-stickiness=1000`);
    await cluster.ok("configure", "delete", "local-power");
  });
  beforeEach(() => agents.turnPage());
  afterEach(() => expect(agents.breaches()).to.eql([]));
  after(() => cluster?.stop());

  const states = async () => (await cluster.status()).nodes.map(({ name, state }) => `${name} ${state}`);

  it("fail over from each node in turn, and the witness runs no agent", async () => {
    for (const [victim, heir] of [
      ["node1", "node2"],
      ["node2", "node1"],
    ]) {
      await cluster.store.movePrimary(victim);
      await cluster.ok("local", "kill", victim);
      await agents.sees({ edge: "end", action: "start", node: heir });
      await cluster.ok("local", "boot", victim);
    }
    expect(agents.story()).to.eql(["fence node1", "start db on node2", "fence node2", "start db on node1"]);
    expect(agents.entries({ node: "witness" })).to.eql([]);
  });

  it("go on without the witness, which is not fenced", async () => {
    await cluster.store.movePrimary("witness");
    await cluster.ok("local", "kill", "witness");
    await until("the witness to be missed", async () => (await states()).includes("witness offline"));
    await cluster.load(service("web", "node2"));

    expect(await cluster.ok("local", "boot", "witness")).to.include("It is online");
    expect(await states()).to.eql(["node1 online", "node2 online", "witness online"]);
    expect(agents.story()).to.eql(["start web on node2"]);
  });
});
