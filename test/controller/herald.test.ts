import { expect } from "chai";
import { withNotifications } from "../../src/scheduler/notifications.ts";
import { Rehearsal, rehearse, SCORES } from "../support/rehearsal.ts";

const DB = "primitive db ocf:test:any\n";
const CLONE = `${DB}clone dbs db meta notify=true\n`;
const PROMOTABLE = `${DB}clone dbs db meta notify=true promotable=true\n`;
const APP = "primitive app ocf:test:any\norder db-first Mandatory: dbs app\n";

/** Each step once, with the nodes of its runs: "pre-stop db on a b". */
function steps(names: string[]): string[] {
  const merged: [string, string[]][] = [];
  for (const [what, node] of names.map((name) => name.split(" on "))) {
    if (merged.at(-1)?.[0] === what) merged.at(-1)[1].push(node);
    else merged.push([what, [node]]);
  }
  return merged.map(([what, nodes]) => `${what} on ${nodes.sort().join(" ")}`);
}

describe("the herald", () => {
  it("tells the instances that run before and after each phase", () => {
    expect(steps(new Rehearsal(PROMOTABLE, SCORES).settle())).to.eql([
      "start db on a b c",
      "post-start db on a b c",
      "pre-promote db on a b c",
      "promote db on a",
      "post-promote db on a b c",
    ]);
  });

  it("counts all lists from the outset, and gives them to the actions too", () => {
    const cluster = rehearse(PROMOTABLE, SCORES).load(`${PROMOTABLE}node a attributes standby=on`);
    expect(steps(cluster.settle())).to.eql([
      "pre-demote db on a b c",
      "demote db on a",
      "post-demote db on a b c",
      "pre-stop db on a b c",
      "stop db on a",
      "post-stop db on b c",
      "pre-promote db on b c",
      "promote db on b",
      "post-promote db on b c",
    ]);
    for (const name of ["pre-demote db on c", "stop db on a", "promote db on b", "post-promote db on b"]) {
      const { meta } = cluster.call(name);
      const unames = (list: string) => meta[`notify_${list}_uname`].split(" ").sort().join(" ");
      expect(["demote", "stop", "start", "promote"].map(unames), name).to.eql(["a", "a", " ", "b"]);
      expect(["master", "promoted", "slave", "unpromoted"].map(unames), name).to.eql(["a", "a", "b c", "b c"]);
      expect(meta, name).to.include({ notify_active_resource: "db:0 db:1 db:2", notify_inactive_resource: " " });
    }
    const { meta } = cluster.call("promote db on b");
    expect(meta.notify_promote_resource).to.equal(`db:${meta.clone}`);
  });

  it("holds a phase back until every pre notification has ended", () => {
    const cluster = rehearse(CLONE).load(`${CLONE}node a attributes standby=on`);
    cluster.held.add("pre-stop db on c");
    expect(steps(cluster.settle())).to.eql(["pre-stop db on a b c"]);
    cluster.held.clear();
    expect(steps(cluster.settle())).to.eql(["stop db on a", "post-stop db on b c"]);
  });

  it("holds back what depends on a phase until every post notification has ended", () => {
    const text = `${CLONE}primitive base ocf:test:any\nlocation home base inf: a\norder o Mandatory: base dbs\n`;
    const later = "primitive late ocf:test:any meta target-role=Stopped\norder p Optional: dbs:stop late:start\n";
    const cluster = rehearse(text + later).load(`${text}${later.replace("Stopped", "Started")}location no dbs -inf: c`);
    cluster.held.add("post-stop db on b");
    expect(steps(cluster.settle()).at(-1)).to.equal("post-stop db on a b");
    cluster.held.clear();
    expect(cluster.settle().join()).to.match(/^start late on .$/);
  });

  it("goes on after a notification that fails, and counts no failure", () => {
    const cluster = new Rehearsal(CLONE + APP);
    cluster.faults.set("post-start db on b", 1);
    expect(cluster.settle().at(-1)).to.match(/^start app/);
    expect(cluster.record("db", "b")).to.deep.include({ role: "Started", failures: [] });
  });

  for (const isController of [false, true]) {
    it(`tells of a fenced ${isController ? "controller" : "node"} as a demote and a stop`, () => {
      const cluster = rehearse(PROMOTABLE, SCORES).lose("a");
      if (isController) cluster.changeController();
      expect(cluster.settle()).to.eql([]);
      expect(steps(cluster.fence("a").settle())).to.eql([
        ...["pre-demote", "post-demote", "pre-stop", "post-stop", "pre-promote"].map((step) => `${step} db on b c`),
        "promote db on b",
        "post-promote db on b c",
      ]);
      const lists = { notify_stop_uname: "a", notify_master_uname: "a", notify_promote_uname: "b" };
      expect(cluster.call("post-stop db on c").meta).to.include({ ...lists, notify_available_uname: "b c" });
    });
  }

  it("does not wait for a notification on a node that is lost", () => {
    const cluster = rehearse(CLONE).load(`${CLONE}node a attributes standby=on`);
    cluster.held.add("pre-stop db on c");
    cluster.settle();
    cluster.lose("c").settle();
    cluster.fence("c").settle();
    expect(cluster.where("db")).to.equal("b");
  });

  it("tells of the end of what an earlier controller began", () => {
    const cluster = rehearse(CLONE).load(`${CLONE}node a attributes standby=on`);
    cluster.held.add("stop db on a");
    cluster.settle();
    cluster.changeController().held.clear();
    expect(steps(cluster.settle())).to.eql(["post-stop db on b c"]);
  });

  it("announces a start again after it has failed", () => {
    const text = `${CLONE}property start-failure-is-fatal=false\n`;
    const cluster = rehearse(`${text}node a attributes standby=on`).load(text);
    cluster.faults.set("start db on a", 1);
    const toB = cluster.settle().filter((name) => name.endsWith("on b"));
    expect(toB.map((name) => name.split(" ")[0]).join(" ")).to.equal(
      "pre-start post-start pre-stop post-stop pre-start post-start",
    );
    expect(cluster.where("db")).to.equal("a b c");
  });

  it("brings interleaved, ordered clones of groups up and down", () => {
    const text = (role: string) => `${DB}primitive x ocf:test:any\nprimitive y ocf:test:any\ngroup g x y
      clone dbs db meta notify=true interleave=true ordered=true target-role=${role}
      clone gs g meta notify=true interleave=true
      order o Mandatory: dbs gs`;
    const cluster = new Rehearsal(text("Started"));
    const up = cluster.settle();
    expect(up.lastIndexOf("post-start db on c")).to.be.within(0, up.indexOf("start x on a"));
    expect(["db", "x", "y"].map((lane) => cluster.where(lane))).to.eql(["a b c", "a b c", "a b c"]);
    cluster.load(text("Stopped")).settle();
    expect(["db", "x", "y"].map((lane) => cluster.where(lane))).to.eql(["", "", ""]);
  });
});

describe("the notifications of a simulated plan", () => {
  it("are those of a live cluster, in the same order", () => {
    const cluster = rehearse(PROMOTABLE, SCORES).load(`${PROMOTABLE}node a attributes standby=on`);
    const names = withNotifications(cluster.look().plan)
      .filter(({ resource }) => resource === "db")
      .map(({ action, notification: n, node }) => `${n ? `${n.type}-${n.operation}` : action} db on ${node}`);
    expect(steps(names)).to.eql(steps(cluster.settle()));
  });
});
