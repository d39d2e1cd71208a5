import { expect } from "chai";
import { apart, claim, Depot, pod, volume } from "./depot.ts";

const LOCK = "volume_v.lock";
const user = (id: string, meta = "") => `primitive ${id} ocf:systole:dummy meta claims=c ${meta};`;

function depotOf(text: string, more = {}, accessModes = ["ReadWriteOnce"]) {
  const [volumes, claims] = [[volume("v", 1, "", { accessModes })], [claim("c", 1, { accessModes })]];
  return new Depot({ volumes, claims, ...more }, text);
}

function running(...parameters: Parameters<typeof depotOf>) {
  const depot = depotOf(...parameters);
  depot.rest();
  return depot;
}

describe("a consumer", () => {
  it("does not start before its binding is committed, or without its claim", () => {
    const depot = depotOf(user("a"));
    expect(depot.actions()).to.eql([]);
    expect(depot.commit().settle()).to.eql([`start ${LOCK} n1`, "start a n1"]);
    depot.configure(user("b"));
    expect(depot.reason("b")).to.include("its claim c does not exist");
  });

  it("takes its lock along, and releases it when it stops", () => {
    const depot = running(user("a"));
    const moved = depot.reconfigure(`${user("a")} location l a inf: n2`).rest();
    expect(moved).to.eql(["stop a n1", `stop ${LOCK} n1`, `start ${LOCK} n2`, "start a n2"]);
    expect(depot.reconfigure(user("a", "target-role=Stopped")).rest()).to.eql(["stop a n2", `stop ${LOCK} n2`]);
  });

  it("releases its lock when something else keeps it down", () => {
    const text = (meta: string) => `${user("a")} primitive x ocf:systole:dummy meta ${meta}; order o Mandatory: x a`;
    const depot = running(text("target-role=Started"));
    depot.reconfigure(text("target-role=Stopped")).rest();
    expect(depot.where(LOCK)).to.eql([]);
  });

  it("avoids a node on which its lock has failed", () => {
    const depot = depotOf(user("a")).commit().failed(LOCK, "n1", "start");
    expect(depot.rest()).to.eql([`start ${LOCK} n2`, "start a n2"]);
    expect(depot.explain("a")).to.include(`${LOCK}: start failed on n1`);
  });

  it("goes on with a claim that is being deleted, but does not start again", () => {
    const depot = running(user("a")).change("claims", "c", { deleting: true });
    expect(depot.reconfigure(`${user("a")} location l a 100: n2`).rest()).to.eql([]);
    expect(depot.fail("a", "n1", "monitor").rest()).to.eql(["stop a n1", `stop ${LOCK} n1`]);
    expect(depot.reason("a")).to.equal("its claim c is being deleted");
  });

  it("stops before a lock that only its record still names", () => {
    const depot = running(user("a")).reconfigure(`primitives a; ${user("b", "target-role=Stopped")}`);
    expect(depot.before(`stop ${LOCK} n1`)).to.include("stop a n1");
  });

  it("keeps its lock while it is unmanaged", () => {
    const depot = running(user("a"));
    expect(depot.reconfigure("primitive a ocf:systole:dummy meta is-managed=false").actions()).not.to.include(
      `stop ${LOCK} n1`,
    );
    expect(depot.reconfigure(`${user("a", "is-managed=false")} node n1 attributes standby=on`).actions()).to.eql([]);
  });

  it("shares a node with the others of a ReadWriteOnce claim, and moves with them", () => {
    const depot = running(user("a") + user("b"));
    expect([depot.where("a"), depot.where("b")]).to.eql([["n1"], ["n1"]]);
    expect(depot.reconfigure(`${user("a") + user("b")} location l b inf: n3`).rest()).to.have.length(6);
    expect([depot.where("a"), depot.where("b"), depot.where(LOCK)]).to.eql([["n3"], ["n3"], ["n3"]]);
  });

  it("has a ReadWriteOncePod claim to itself until it has stopped", () => {
    const depot = running(user("b"), {}, ["ReadWriteOncePod"]).reconfigure(user("a") + user("b"));
    expect(depot.actions()).to.eql([]);
    expect(depot.reason("a")).to.include("b uses the claim c");
    expect(depot.reconfigure(user("a") + user("b", "target-role=Stopped")).before("start a n1")).to.eql(["stop b n1"]);
  });

  it("gets its parts in an opt-in cluster", () => {
    const depot = running(`${user("a")} location l a 0: n2; property symmetric-cluster=false`);
    expect(depot.where("a")).to.eql(["n2"]);
  });
});

describe("a pod", () => {
  it("is bound and seated, but not started, if it lacks something", () => {
    const depot = depotOf("", { pods: [pod("p", "c", { lacks: ["the Secret db"] })] });
    expect(depot.rest()).to.eql([]);
    expect([depot.inventory.pods[0].node, depot.inventory.claims[0].volumeName]).to.eql(["n1", "v"]);
    expect(depot.reason("p")).to.include("the Secret db");
  });

  it("waits its turn in a set, but only for its first start", () => {
    const sets = [{ name: "s", replicas: 2, selector: [], template: { spec: pod("s").spec } }];
    const pods = [0, 1].map((ordinal) => pod(`s-${ordinal}`, "", {}, { owner: { set: "s", ordinal } }));
    const depot = new Depot({ sets, pods });
    expect([depot.actions(), depot.seats()]).to.eql([["start s-0 n1"], { "s-0": "n1", "s-1": "n2" }]);
    expect(depot.change("pods", "s-1", { hasStarted: true }).actions()).to.have.length(2);
  });

  it("stops when it is deleted, and keeps its seat when it fails everywhere", () => {
    const depot = running("", { pods: [pod("p", "c")] });
    expect(depot.change("pods", "p", { deleting: true }).rest()).to.eql(["stop p n1", `stop ${LOCK} n1`]);
    depot.change("pods", "p", { deleting: undefined });
    for (const node of ["n1", "n2", "n3"]) depot.failed("p", node, "start");
    expect([depot.rest(), depot.inventory.pods[0].node]).to.eql([[], "n1"]);
  });

  it("gives up the seat where it failed only once it has started elsewhere", () => {
    const depot = new Depot({ pods: [pod("p", "")] }).commit();
    const fail = (node) => depot.failed("p", node, "start", { exitReason: `the image is not on ${node}` });
    expect(fail("n1").seats()).to.eql({});
    expect([fail("n2").rest(), depot.inventory.pods[0].node]).to.eql([["start p n3"], "n3"]);
    expect(fail("n3").reason("p")).to.include("start failed on n1, n2 and n3 (the image is not there)");
  });

  it("arrives only after a rival has left", () => {
    const depot = new Depot({ pods: ["a", "b"].map((name) => pod(name, "", apart("db"), { labels: { app: "db" } })) });
    depot.rest();
    depot.reconfigure("location la a inf: n3; location lb b inf: n1");
    expect(depot.before("start b n1")).to.include("stop a n1");
  });
});
