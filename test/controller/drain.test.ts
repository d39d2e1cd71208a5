import { expect } from "chai";
import { mergeUpdate, setNodeAttribute } from "../../src/cib/edits.ts";
import { DEFAULT_DRAIN_OPTIONS, type DrainOptions, type DrainPlan } from "../../src/cluster/drains.ts";
import { aClaim, aSet, aVolume, holding, MADE } from "../support/inventories.ts";
import { simulated } from "../support/simulated.ts";

const service = (id: string, rest = "", node = "node2") =>
  `primitive ${id} ocf:model:service ${rest}\nlocation ${id}-home ${id} 100: ${node}\n`;

const GROUP = `primitive disk ocf:systole:rbd params name=image\n${service("a")}${service("ip")}group g disk a ip\n`;

const disks = (...ids: string[]) => ({
  volumes: ids.map((id) => aVolume(`${id}-disk`)),
  claims: ids.map((id) => aClaim(id, { volumeName: `${id}-disk` })),
});

const budget = (ids: string[], limit: object, key = "systole/resource") => ({
  budgets: [{ namespace: "default", name: "few", selector: [{ key, operator: "In", values: ids }], ...limit }],
});

function clusterWith(text: string, objects?: object) {
  const cluster = simulated(`primitive power stonith:fence_model\nrsc_defaults resource-stickiness=1\n${text}`);
  const { world, complete, when, ask, until } = cluster;
  const edit = (change) => complete(world.operator.edit("edit", change, world.clock.now + 60_000));
  if (objects) edit((old) => mergeUpdate(old, holding(objects)));
  when("settle");
  const from = world.timeline.length;
  const stored = (node = "node2") => world.checker.committed.drains?.find((each) => each.node === node);
  const wish = (type: "drain" | "plan-drain", options: Partial<DrainOptions>, node: string) =>
    ask({ type, node, options: { ...DEFAULT_DRAIN_OPTIONS, ...options } }) as Partial<DrainPlan> & { reason?: string };
  return {
    ...cluster,
    edit,
    stored,
    drain: (options: Partial<DrainOptions> = {}, node = "node2") => wish("drain", options, node),
    plan: (options: Partial<DrainOptions> = {}) => wish("plan-drain", options, "node2"),
    outcome(node = "node2") {
      until("the end of the drain", () => stored(node)?.outcome);
      return stored(node).outcome;
    },
    /** Such as "stop a", as each ends. */
    deeds: (ids: string) =>
      world.timeline.slice(from).flatMap(({ what }) => {
        const match = new RegExp(`^(start|stop|promote|demote) of (${ids}) is done`).exec(what);
        return match ? `${match[1]} ${match[2]}` : [];
      }),
  };
}

describe("a drain", () => {
  it("moves what has no volumes in one write, a group as one, and stops a clone's instance last", () => {
    const { drain, outcome, stored, deeds, hosts, overview } = clusterWith(
      `${service("a")}${service("b")}${service("c")}group g b c
       primitive net ocf:model:service\nclone nets net meta interleave=true\ncolocation on-net inf: a nets`,
    );
    drain();
    expect(outcome()).to.eql({ type: "done", reasons: [] });
    const evictions = stored().evictions.filter(({ resources }) => resources[0] !== "power");
    expect(evictions.map(({ resources }) => resources)).to.eql([["a"], ["b", "c"], ["net"]]);
    expect(evictions[0].at).to.equal(evictions[1].at);
    expect([deeds("a|b|c|net").at(-1), hosts("net")]).to.eql(["stop net", ["node1", "node3"]]);
    const { departures } = overview().drains[0];
    expect(departures.find(({ resource }) => resource === "a")).to.include({ step: "moved", to: hosts("a")[0] });
    expect(departures.at(-1)).to.include({ resource: "net", step: "stopped" });
  });

  it("moves what has volumes one at a time, and sharers together", () => {
    const text = ["a", "b"].map((id) => service(id, `meta claims=${id}`)).join("");
    const sharers = service("x", "meta claims=both") + service("y", "meta claims=both");
    const { drain, outcome, deeds, stored, overview } = clusterWith(text + sharers, disks("a", "b", "both"));
    drain();
    expect(outcome().type).to.equal("done");
    expect(deeds("a|b")).to.eql(["stop a", "start a", "stop b", "start b"]);
    const atOnce = stored().evictions.filter(({ at }) => at === stored().evictions[0].at);
    expect(atOnce.map(({ resources }) => resources.join())).to.include.members(["x,y", "a"]);
    expect(overview().nodes[1]).to.deep.include({ holds: [], cordoned: true });
  });

  it("moves as many with volumes at once as it may, and no more", () => {
    const ids = ["a", "b", "c"];
    const { drain, outcome, deeds } = clusterWith(
      ids.map((id) => service(id, `meta claims=${id}`)).join(""),
      disks(...ids),
    );
    drain({ volumesAtOnce: 2 });
    expect(outcome().type).to.equal("done");
    expect(deeds("a|b|c").slice(0, 2)).to.have.members(["stop a", "stop b"]);
    expect(deeds("a|b|c")[2]).to.match(/^start/);
  });

  it("queues groups and colocated sets that have storage resources, and shows their volumes", () => {
    const { drain, outcome, deeds, stored } = clusterWith(
      `${GROUP}${service("b")}primitive fs Filesystem params device=/dev/b directory=/b fstype=xfs
       colocation b-on-fs inf: b fs\norder fs-b Mandatory: fs b
       primitive all Filesystem params device=nas:/all directory=/all fstype=nfs\nclone alls all
       ${service("c")}colocation c-on-all inf: c alls`,
    );
    drain();
    expect(outcome().type).to.equal("done");
    expect(deeds("a|b|disk|fs").join()).to.equal("stop a,stop disk,start disk,start a,stop b,stop fs,start fs,start b");
    const volumes = Object.fromEntries(stored().departures.map((each) => [each.resource, each.volumes.join()]));
    expect(volumes).to.include({ a: "rbd/image", disk: "rbd/image", b: "/b", fs: "/b", c: "", all: "" });
  });

  it("times a group's release from the stop of the volume's last user, and names the volume and its holder", () => {
    const { drain, outcome, world, deeds } = clusterWith(GROUP);
    const takes = { a: 5000, disk: Infinity };
    world.conductOf = ({ resource, operation: { action } }) =>
      action === "stop" ? { takesMs: takes[resource.id] } : undefined;
    drain({ detachTimeoutMs: 2000 });
    expect([outcome().type, deeds("a|ip|disk")]).to.eql(["timed-out", ["stop ip", "stop a"]]);
    expect(outcome().reasons[0]).to.match(/detach timeout of 2s.*volume rbd\/image, which node2 still holds/);
  });

  it("times out on a consumer that is slow to start, whether it claims its volume or is grouped with it", () => {
    for (const { drain, outcome, world } of [
      clusterWith(service("a", "meta claims=a"), disks("a")),
      clusterWith(GROUP),
    ]) {
      world.conductOf = ({ resource, operation: { action } }) =>
        action === "start" && resource.id === "a" ? { takesMs: 10_000 } : undefined;
      drain({ reattachTimeoutMs: 2000 });
      expect(outcome().type).to.equal("timed-out");
      expect(outcome().reasons[0]).to.match(/reattach timeout of 2s.*a has left node2, but is not healthy on node[13]/);
    }
  });

  it("migrates live what allows it, and is done only when that has arrived", () => {
    const { plan, drain, outcome, until, world, deeds, hosts, overview, timesOf } = clusterWith(
      service("vm", "meta allow-migrate=true"),
    );
    world.conductOf = ({ operation: { action } }) => (/^(migrate|stop)/.test(action) ? { takesMs: 3000 } : undefined);
    expect(plan().departures.at(-1)).to.include({ resource: "vm", by: "migrating" });
    const step = () => overview().drains[0].departures.find(({ resource }) => resource === "vm").step;
    drain();
    expect(step()).to.equal("migrating");
    until("the stop at its source", () => world.machine("node2").agents.inFlight("vm")?.operation.action === "stop");
    expect(step()).to.equal("migrating");
    expect(outcome().type).to.equal("done");
    expect(world.clock.now - timesOf("vm migrates from node2")[0]).to.be.at.least(3000);
    expect(deeds("vm")).not.to.include("start vm");
    expect(hosts("vm")).to.have.length(1).and.not.include("node2");
  });

  it("shares a budget with another drain", () => {
    const { drain, outcome, deeds, when } = clusterWith(
      service("a") + service("b", "", "node3") + service("c", "", "node1"),
      budget(["a", "b", "c"], { maxUnavailable: 1 }),
    );
    when("resource stop c; wait 1s; settle");
    drain();
    drain({}, "node3");
    when("wait 5s");
    expect(deeds("a|b")).to.eql([]);
    when("resource start c");
    expect([outcome().type, outcome("node3").type]).to.eql(["done", "done"]);
    expect(deeds("a|b")).to.eql(["stop a", "start a", "stop b", "start b"]);
  });

  it("is refused by a budget that can never allow it, and changes nothing", () => {
    const { drain, stored, overview } = clusterWith(service("a"), budget(["a"], { minAvailable: 1 }));
    expect(drain().reason).to.match(/budget few can never let a go: 1 of 1 must stay/);
    expect([stored(), overview().nodes[1].cordoned]).to.eql([undefined, undefined]);
  });

  it("moves a set's only pod with its volume if one may be unavailable, and not if one must be available", () => {
    const few = (limit: object) => budget(["set"], limit, "app");
    const objects = { classes: [MADE], sets: [aSet("set")], ...few({ minAvailable: 1 }) };
    const { drain, outcome, hosts, edit } = clusterWith("", objects);
    const [home] = hosts("set-0");
    expect(drain({}, home).reason).to.match(/never let set-0 go: 1 of 1 must stay/);
    edit((old) => mergeUpdate(old, holding(few({ maxUnavailable: 1 }))));
    drain({}, home);
    expect(outcome(home).type).to.equal("done");
    expect(hosts("set-0")).to.have.length(1).and.not.include(home);
  });

  it("hands a promotion over, though clones are ignored, and is refused while no replica can take it", () => {
    const { plan, drain, outcome, hosts, when, deeds } = clusterWith(
      `primitive db ocf:model:service op monitor interval=3s op monitor interval=2s role=Promoted
       clone dbs db meta promotable=true\nprimitive net ocf:model:service\nclone nets net
       ${service("ip")}colocation ip-with inf: ip dbs:Promoted`,
    );
    when("db scores 10 on node2; db scores nothing on node1; db scores nothing on node3; wait 8s; settle");
    expect(drain().reason).to.match(/db cannot leave node2: no replica can take over/);
    when("db scores 5 on node3; wait 8s; settle");
    expect(plan().departures.find(({ resource }) => resource === "db")).to.include({ by: "handing-over", to: "node3" });
    drain({ ignoreEverywhere: true });
    expect(outcome().type).to.equal("done");
    expect([deeds("db").findLast((deed) => deed !== "stop db"), hosts("ip")]).to.eql(["promote db", ["node3"]]);
    expect([hosts("db").length, hosts("net").length]).to.eql([2, 3]);
  });

  it("keeps its time through a change of controller", () => {
    const { drain, outcome, when, world } = clusterWith(
      service("a") + service("b", "meta target-role=Stopped"),
      budget(["a", "b"], { minAvailable: 1 }),
    );
    const began = world.clock.now;
    drain({ timeoutMs: 40_000 });
    when("wait 22s; kill node1");
    expect(outcome().type).to.equal("timed-out");
    expect(world.clock.now - began).to.be.within(40_000, 52_000);
  });

  it("counts what a move would restart on another node", () => {
    const text = `${service("a")}${service("b", "", "node3")}order a-b Mandatory: a b`;
    expect(clusterWith(text, budget(["b"], { minAvailable: 1 })).drain().reason).to.match(/never let a go/);
  });

  it("times out on a budget and says so, or else forces its way, though not before the timeout", () => {
    const { drain, outcome, when, hosts, stored } = clusterWith(
      service("a") + service("b", "meta target-role=Stopped"),
      budget(["a", "b"], { minAvailable: "50%" }),
    );
    drain({ timeoutMs: 3000 });
    expect(outcome().type).to.equal("timed-out");
    expect(outcome().reasons.join()).to.include("a is still on node2, and waits for the budget few, by which 1 of 2");
    drain({ timeoutMs: 3000, force: true });
    when("wait 2s");
    expect(hosts("a")).to.eql(["node2"]);
    expect(outcome().type).to.equal("done");
    expect(stored().evictions.at(-1)).to.deep.include({ resources: ["a"], forced: true });
  });

  it("names what cannot leave, and leaves it behind if it may, with what it needs", () => {
    const { plan, drain, outcome, hosts, when } = clusterWith(
      `${service("a")}${service("b")}${service("c")}location only a rule -inf: #uname ne node2
       primitive net ocf:model:service\nclone nets net\ncolocation on-net inf: a nets`,
    );
    when("resource unmanage b; wait 1s; settle");
    const [pinned, unmanaged] = plan().obstacles;
    expect(pinned).to.match(/^a cannot leave node2: it has nowhere to go.*only.*--leave-pinned/);
    expect(unmanaged).to.match(/^b cannot leave node2: .*--leave-unmanaged/);
    drain({ leavePinned: true, leaveUnmanaged: true });
    expect(outcome().type).to.equal("done");
    expect(["a", "b", "c", "net"].map((id) => hosts(id).includes("node2"))).to.eql([true, true, false, true]);
  });

  it("times out on a release that is stuck, and names the volume and its holder", () => {
    const { drain, outcome, world } = clusterWith(service("a", "meta claims=a"), disks("a"));
    world.conductOf = ({ resource, operation: { action } }) =>
      action === "stop" && resource.id.endsWith(".lock") ? { takesMs: Infinity } : undefined;
    drain({ detachTimeoutMs: 2000 });
    expect(outcome().type).to.equal("timed-out");
    expect(outcome().reasons[0]).to.match(/detach timeout of 2s.*volume a-disk, which node2 still holds/);
  });

  for (const [failures, type, title] of [
    [2, "done", "tries again what has failed to start on every other node"],
    [Infinity, "failed", "fails when its retries are used up"],
  ] as const) {
    it(title, () => {
      const { drain, outcome, world, stored } = clusterWith(service("a"));
      let left = failures;
      world.conductOf = ({ resource, operation: { action } }) =>
        action === "start" && resource.id === "a" && left-- > 0 ? { fails: true } : undefined;
      drain({ retries: 1 });
      expect([outcome().type, stored().retried]).to.eql([type, ["a"]]);
    });
  }

  for (const victim of ["node1", "node2"]) {
    it(`is done although ${victim === "node1" ? "the controller" : "its node"} is lost half-way`, () => {
      const text = ["a", "b"].map((id) => service(id, `meta claims=${id}`)).join("");
      const { drain, outcome, when, until, deeds, hosts } = clusterWith(text, disks("a", "b"));
      drain();
      until("the first stop", () => deeds("a").length);
      when(`crash ${victim}`);
      expect(outcome().type).to.equal("done");
      expect([...hosts("a"), ...hosts("b")])
        .to.have.length(2)
        .and.not.include("node2");
    });
  }

  it("keeps what waits for its turn queued while a new controller has yet to hear from the nodes", () => {
    const text = ["a", "b"].map((id) => service(id, `meta claims=${id}`)).join("");
    const { drain, stored, when, until, deeds, world, overview } = clusterWith(text, disks("a", "b"));
    world.conductOf = ({ operation: { action } }) => (action === "start" ? { takesMs: 8000 } : undefined);
    drain();
    until("the first stop", () => deeds("a").length);
    when("crash node1; crash node3; boot node1");
    const steps = new Set<string>();
    for (let looks = 0; looks < 100 && !stored().outcome; looks++) {
      steps.add(overview().drains[0].departures.find(({ resource }) => resource === "b").step);
      when("wait 1000ms");
    }
    expect([...steps])
      .to.include("queued")
      .and.not.include("staying");
  });

  it("is joined by a second wish, and ends when it is cancelled or the node is uncordoned", () => {
    const { drain, outcome, ask, stored, edit, overview } = clusterWith(
      service("a") + service("b", "meta target-role=Stopped"),
      budget(["a", "b"], { minAvailable: 1 }),
    );
    drain();
    const { id } = stored();
    drain({ force: true });
    expect([stored().id, stored().options.force, overview().settled]).to.eql([id, false, false]);
    ask({ type: "cancel-drain", node: "node2" });
    expect([outcome().type, overview().nodes[1].cordoned]).to.eql(["cancelled", true]);
    drain();
    edit((old) => setNodeAttribute(old, "node2", "cordoned", undefined));
    expect(outcome().reasons).to.eql(["An edit has uncordoned node2. Drain it again."]);
  });
});
