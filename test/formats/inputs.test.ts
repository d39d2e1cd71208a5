// What the operators' files in test/inputs must come to. That each matches crmsh is in xml-pacemaker.test.ts.
import { expect } from "chai";
import { operationsOf } from "../../src/cib/operations.ts";
import { agentName, primitivesOf } from "../../src/cib/resources.ts";
import { nodeSettings, parametersOf, resourceSettings } from "../../src/cib/settings.ts";
import { validate } from "../../src/cib/validate.ts";
import { planOf, sceneOf } from "../../src/client/simulation/scene.ts";
import { schedule } from "../../src/scheduler/schedule.ts";
import { configurationOf, input } from "../support/formats.ts";

const NODES = ["node1", "node2", "node3"];

function load(name: string) {
  const configuration = configurationOf(input(name));
  expect(validate(configuration).filter(({ severity }) => severity === "error")).to.eql([]);
  const nested = (id: string) => primitivesOf(configuration).find(({ primitive }) => primitive.id === id);
  return { configuration, nested, operations: (id: string) => operationsOf(configuration, nested(id).primitive) };
}

/** The starts that are planned on empty nodes, with these values of `pingd`. */
function startsOf(name: string, names = NODES, pingd: string[] = []) {
  const nodes = names.map((node, index) => ({
    name: node,
    attributes: pingd[index] === undefined ? {} : { pingd: pingd[index] },
    state: "online" as const,
    leaving: false,
    fenceable: true,
    instances: [],
  }));
  return outcomeOf(schedule(load(name).configuration, { quorum: true, nodes, formerDependencies: [] }, 0));
}

function outcomeOf({ actions }) {
  const starts = actions.filter(({ action }) => action === "start");
  const byId = new Map<number, { after: number[] }>(actions.map((action) => [action.id, action]));
  const startOf = (id: string) => starts.find(({ resource }) => resource === id);
  const precedes = (first, then) => {
    const earlier = new Set<number>(then.after);
    for (const id of earlier) for (const before of byId.get(id).after) earlier.add(before);
    return earlier.has(first.id);
  };
  return {
    actions,
    startOf,
    precedes,
    nodes: Object.fromEntries(starts.map(({ resource, node }) => [resource, node])),
  };
}

describe("operators' files", () => {
  it("nfs-drbd.crm keeps both monitors, and starts no service before a promotion", () => {
    const { configuration, operations } = load("nfs-drbd.crm");
    const { primitive } = primitivesOf(configuration).find((each) => each.primitive.agent.type === "Filesystem");
    expect(agentName(primitive.agent)).to.equal("ocf:heartbeat:Filesystem");
    const monitors = operations(primitive.id).filter(({ action }) => action === "monitor");
    expect(monitors.map(({ parameters }) => parameters.OCF_CHECK_LEVEL)).to.have.members([undefined, "20"]);
    expect(startsOf("nfs-drbd.crm").nodes).to.include.keys("p_drbd_share").and.not.any.keys(primitive.id, "p_ip");
  });

  it("pgsql-replication.crm keeps its values, its optional order, its rule and its nodes' attributes", () => {
    const { configuration } = load("pgsql-replication.crm");
    const { primitive, parents } = primitivesOf(configuration).find((each) => each.primitive.agent.type === "pgsql");
    expect(parametersOf(primitive, parents).primary_conninfo_opt).to.match(/^\S+ \S+ \S+$/);
    const orders = configuration.constraints.filter(({ kind }) => kind === "order");
    expect(orders.map(({ strength }) => strength)).to.eql(["Mandatory", "Optional"]);
    expect(JSON.stringify(configuration.constraints)).to.contain('"attribute":"#uname"');
    expect(nodeSettings(configuration, "node1").attributes).not.to.be.empty;
  });

  it("ping-location.crm follows the best uplink", () => {
    const homes = [[], ["1000", "2000", "0"], ["2000", "2000", "2000"]].map(
      (pingd) => startsOf("ping-location.crm", NODES, pingd).nodes.site,
    );
    expect(homes).to.eql([undefined, "node2", "node1"]);
  });

  it("resource-sets.crm starts the disks with the database and before it, and the caches apart", () => {
    const { nodes, startOf, precedes } = startsOf("resource-sets.crm");
    expect(Object.keys(nodes)).to.have.length(6);
    const disks = Object.keys(nodes).filter((id) => id.includes("disk"));
    expect(disks.map((id) => nodes[id])).to.eql([nodes.database, nodes.database]);
    expect(disks.map((id) => precedes(startOf(id), startOf("database")))).to.eql([true, true]);
    expect(nodes.database).not.to.equal("node3");
    expect(nodes["cache-1"]).not.to.equal(nodes["cache-2"]);
    expect(startsOf("resource-sets.crm", ["node1"]).nodes).to.have.keys(
      Object.keys(nodes).filter((id) => id !== "cache-2"),
    );
  });

  it("fencing-topology.crm keeps each board's device off its own node", () => {
    for (const node of ["node1", "node2"]) {
      const other = node === "node1" ? "node2" : "node1";
      expect(startsOf("fencing-topology.crm", [node]).nodes)
        .to.include.keys(`bmc-${other}`)
        .and.not.any.keys(`bmc-${node}`);
    }
  });

  it("crlf-durations.crm means its durations, and starts the queue first on one node", () => {
    const { configuration, nested, operations } = load("crlf-durations.crm");
    const [queue, consumer] = primitivesOf(configuration).map(({ primitive }) => primitive.id);
    const lengthsMs = [queue, consumer].flatMap((id) => [
      ...operations(id).flatMap(({ intervalMs, timeoutMs }) => [intervalMs, timeoutMs]),
      resourceSettings(configuration, nested(id).primitive, nested(id).parents).failureTimeoutMs,
    ]);
    expect(lengthsMs).to.include.members([60_000, 30_000, 90_000, 600_000]);
    const { nodes, startOf, precedes } = startsOf("crlf-durations.crm");
    expect(nodes[consumer]).to.equal(nodes.queue).and.be.oneOf(NODES);
    expect(precedes(startOf("queue"), startOf(consumer))).to.equal(true);
  });

  it("pcs-leftover-ban.xml fences node2, and starts the website only without the ban", () => {
    const planned = (text: string) => outcomeOf(planOf(sceneOf({ name: "f", text }, 0)));
    const text = input("pcs-leftover-ban.xml");
    const banned = planned(text);
    expect(banned.actions.filter(({ action }) => action === "fence").map(({ node }) => node)).to.eql(["node2"]);
    expect(banned.nodes).to.eql({});
    const { actions, nodes, startOf, precedes } = planned(text.replace(/<rsc_location id="cli-ban[^>]*\/>/, ""));
    expect(nodes).to.eql({ address: "node1", server: "node1" });
    const fence = actions.find(({ action }) => action === "fence");
    expect([precedes(fence, startOf("address")), precedes(startOf("address"), startOf("server"))]).to.eql([true, true]);
  });
});
