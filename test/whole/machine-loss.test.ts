import { expect } from "chai";
import { MONITORED, NODES, service, useStage } from "../support/stage.ts";

describe("the machine that holds the store's primary", () => {
  const stage = useStage();

  /** Runs db on `home`, with the first of the others as its second choice, and a bystander on each of those. */
  async function runDbOn(home: string) {
    const others = NODES.filter((node) => node !== home);
    await stage.given(`${others.map((node) => service(`on-${node}`, node, MONITORED)).join("")}
      ${service("db", home, "meta resource-stickiness=1000")}
      location db-heir db 50: ${others[0]}
      property node-timeout=3s`);
    return others[0];
  }

  it("and the controller freezes: its resource moves, no other restarts, and no edit is lost", async () => {
    const [victim] = await stage.roles();
    await stage.cluster.store.movePrimary(victim);
    const heir = await runDbOn(victim);
    const mark = (name: string) => stage.cluster.ok("node", "attribute", heir, "set", name, "acknowledged");

    await mark("before");
    await stage.cluster.ok("local", "freeze", victim);
    await mark("during");
    await stage.witness.sees({ edge: "end", action: "start" });
    expect(await stage.cluster.processes(victim)).to.eql([]);
    expect(await stage.cluster.store.primary()).not.to.equal(victim);

    expect(await stage.cluster.ok("local", "boot", victim)).to.include("It is online");
    await stage.client.settle();
    expect(stage.witness.story()).to.eql([`fence ${victim}`, `start db on ${heir}`]);
    expect((await stage.cluster.ok("configure", "show")).match(/\w+(?==acknowledged)/g)).to.eql(["before", "during"]);
  });

  it("shuts down without a fence, and takes its copy and its Sentinel along", async () => {
    const leaver = await stage.cluster.store.primary();
    const heir = await runDbOn(leaver);
    await stage.killDaemon(leaver, "SIGTERM");
    await stage.client.settle();
    expect(await stage.stateOf(leaver)).to.equal("offline");
    expect(await stage.cluster.processes(leaver)).to.eql([]);
    expect(await stage.cluster.store.primary()).not.to.equal(leaver);
    expect(stage.witness.story()).to.eql([`stop db on ${leaver}`, `start db on ${heir}`]);
  });

  it("loses its power with all the others: the configuration comes back whole, with or without that machine", async () => {
    const absent = await stage.cluster.store.primary();
    const heir = await runDbOn(absent);
    await stage.submit("property cluster-name=stored-last");
    const edition = await stage.client.configuration();
    await stage.cluster.ok("local", "down");
    for (const node of NODES) stage.witness.notePowerCut(node);
    stage.witness.turnPage();

    await Promise.all(NODES.filter((node) => node !== absent).map((node) => stage.cluster.ok("local", "boot", node)));
    await stage.witness.sees({ edge: "end", action: "start", resource: "db" });
    expect(await stage.client.configuration()).to.eql(edition);
    expect(stage.witness.story(absent, "db")).to.eql([`fence ${absent}`, `start db on ${heir}`]);

    await stage.cluster.ok("local", "up");
    expect(await stage.client.configuration()).to.eql(edition);
  });
});
