import { expect } from "chai";
import { entriesOfChange } from "../../src/cluster/changes.ts";
import { Causes } from "../../src/controller/causes.ts";

/** Steps are such as "start db". Gives what each change has added to the plan. */
function follower({ isNew = false } = {}) {
  const causes = new Causes(4);
  const follow = (version: number, steps: string[], b = {}) => {
    const online = { timesUp: 1, standing: { state: "up" }, state: "online", reported: true, unconfirmed: [] };
    const member = (name) => ({ name, ...online });
    const actions = steps.map((step) => step.split(" ")).map(([action, resource]) => ({ action, resource }));
    const members = [member("a"), { ...member("b"), ...b }];
    const planned = causes.follow({
      members,
      plan: { actions },
      ledger: { edition: { version }, receipts: [] },
    } as never);
    return planned.map(
      ({ change, steps }) => `${change}: ${steps.map((it) => `${it.action} ${it.resource}`).join(", ")}`,
    );
  };
  if (!isNew) follow(1, []);
  return { causes, follow };
}

describe("the change behind an order", () => {
  it("stays with its resource while a later change overtakes it", () => {
    const { causes, follow } = follower();
    expect(follow(2, ["start db", "start web"])).to.eql(["v2: start db, start web"]);
    expect(follow(3, ["start web", "stop mail"])).to.eql(["v3: stop mail"]);
    expect(follow(3, ["promote web"])).to.eql(["v2: promote web"]);
    expect(causes.changeOf("web")).to.equal("v2");
  });

  it("is the loss of a node, from its silence to the end of the recovery", () => {
    const { follow } = follower();
    expect(follow(1, ["start db"], { lost: "silent" })).to.eql(["b-down-1: start db"]);
    expect(follow(1, ["start db", "start web"], { standing: { state: "down" } })).to.eql(["b-down-1: start web"]);
  });

  it("is a resource's own failure, though another came with it", () => {
    const instances = [
      { resource: "db", failures: [{ at: 10 }] },
      { resource: "web", failures: [{ at: 11 }] },
    ];
    const planned = follower().follow(1, ["stop db", "stop web"], { report: { instances } });
    expect(planned).to.eql(["db-failed-a: stop db", "web-failed-b: stop web"]);
  });

  it("is no failure that was recovered from before this controller's time", () => {
    const report = { instances: [{ resource: "db", failures: [{ at: 10 }] }] };
    expect(follower({ isNew: true }).follow(7, ["start db"], { report })).to.eql(["plan-4.1: start db"]);
  });

  it("is a failure or a loss that the last controller left unfinished", () => {
    const report = { instances: [{ resource: "db", failed: true, failures: [{ at: 10 }] }] };
    expect(follower({ isNew: true }).follow(7, ["stop db"], { report })).to.eql(["db-failed-a: stop db"]);
    const condemned = { standing: { state: "condemned" }, state: "lost" };
    expect(follower({ isNew: true }).follow(7, ["start db"], condemned)).to.eql(["b-down-1: start db"]);
  });

  it("is the loss of the last controller, even for what was planned while that was awaited", () => {
    const { causes, follow } = follower({ isNew: true });
    const awaited = { state: "pending", reported: false };
    follow(7, ["promote db"], awaited);
    follow(8, ["promote db", "start mail"], awaited);
    const planned = follow(8, ["promote db", "start mail", "start web"], { ...awaited, lost: "silent" });
    expect(planned).to.eql(["b-down-1: promote db, start web"]);
    expect(["db", "mail"].map((id) => causes.changeOf(id))).to.eql(["b-down-1", "v8"]);
  });

  it("is not one that the cluster has come to rest from", () => {
    const { follow } = follower();
    follow(2, ["start db"]);
    follow(2, []);
    expect(follow(2, ["stop db"])).to.eql(["plan-4.1: stop db"]);
  });

  it("is followed through the failures that it runs into, in whatever order they are dated", () => {
    const history = [["f2"], ["f1", "f2"], ["v2", "f1"], ["v3"], []].map(([change, failure]) => ({
      type: "operation",
      change,
      failure,
    }));
    expect(entriesOfChange(history as never, "v2")).to.eql(history.slice(0, 3));
    expect(entriesOfChange(history as never, "f2")).to.eql(history.slice(0, 2));
  });
});
