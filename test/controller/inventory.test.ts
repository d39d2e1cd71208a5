import { expect } from "chai";
import type { Configuration } from "../../src/cib/configuration.ts";
import { mergeUpdate } from "../../src/cib/edits.ts";
import { abandonVolume, markDeleted, reuseVolume, scaleSet } from "../../src/cib/inventory/edits.ts";
import { inventoryOf, phaseOf } from "../../src/cib/inventory/lookup.ts";
import { volumePartId } from "../../src/cib/inventory/names.ts";
import type { Section } from "../../src/cib/inventory/schema.ts";
import { preferNode } from "../../src/cib/moves.ts";
import { started, stopped } from "../../src/client/goals.ts";
import { aClaim, aPod, aSet, aVolume, holding, MADE } from "../support/inventories.ts";
import { simulated } from "../support/simulated.ts";

const LOCK = volumePartId("disk", "lock");
const PAIR = { volumes: [aVolume("disk")], claims: [aClaim("data")] };
const DB = "primitive db ocf:model:service meta claims=data";

function clusterWith(objects: object, text = "") {
  const cluster = simulated(`primitive power stonith:fence_model\n${text}`);
  const { world, complete, when, overview } = cluster;
  const edit = (change: (old: Configuration) => Configuration) =>
    complete(world.operator.edit("change the inventory", change, world.clock.now + 60_000));
  const apply = (more: object) => edit((old) => mergeUpdate(old, holding(more)));
  apply(objects);
  when("settle");
  const configuration = () => world.checker.committed.edition.configuration;
  const inventory = () => inventoryOf(configuration());
  return {
    ...cluster,
    edit,
    apply,
    configuration,
    inventory,
    names: (section: Section) => inventory()[section].map(({ name }) => name),
    remove: (section: Section, key: string) => edit((old) => markDeleted(old, section, key)),
    noteOn: (key: string) => overview().notes?.find((note) => note.key === key),
    /** The starts and stops of a set's pods from now on. */
    follow() {
      const from = world.timeline.length;
      return () => world.timeline.slice(from).flatMap(({ what }) => /^(start|stop) set-\d/.exec(what)?.[0] ?? []);
    },
  };
}

describe("the controller, with claims,", () => {
  it("keeps a claim while it is in use, says so, and then releases its volume for good", () => {
    const { remove, when, noteOn, names, apply, inventory, hosts, edit, world, overview } = clusterWith(PAIR, DB);
    expect(overview().resources.find(({ id }) => id === "db").volumes).to.eql(["disk"]);
    remove("claims", "data");
    when("settle");
    expect(noteOn("data")).to.include({ outlook: "blocked" });
    expect(noteOn("data").reason).to.match(/in use by db on node\d/);
    when("resource stop db; wait 1s; settle");
    expect(names("claims")).to.eql([]);

    apply(PAIR);
    when("resource start db; wait 1s; settle");
    expect([phaseOf(inventory(), inventory().volumes[0]), hosts("db")]).to.eql(["Released", []]);
    world.storage.reused.add("disk");
    edit((old) => reuseVolume(old, "disk"));
    when("settle");
    expect(hosts("db")).to.have.length(1);
  });

  it("shows a failed release on the consumer", () => {
    const { when, overview, hosts } = clusterWith(PAIR, `${DB}\nproperty stonith-enabled=false`);
    when(`stop of ${LOCK} fails; resource stop db; wait 2s`);
    expect(hosts(LOCK)).to.have.length(1);
    const verdict = stopped(["db"]).judge(overview());
    expect(verdict.type === "unreachable" && verdict.why).to.match(/its volume disk is still held on node\d/);
  });

  it("removes neither a pod nor its claim while their node is lost and not fenced", () => {
    const { when, hosts, remove, names, noteOn } = clusterWith({ ...PAIR, pods: [aPod("web", ["data"])] });
    when(`fences fail; pause ${hosts("web")[0]}; wait 10s`);
    remove("pods", "web");
    remove("claims", "data");
    when("wait 3s");
    expect([...names("pods"), ...names("claims")]).to.eql(["web", "data"]);
    expect(noteOn("web").reason).to.match(/fence/);
    when("fences work; wait 30s; settle");
    expect([...names("pods"), ...names("claims")]).to.eql([]);
  });

  it("deletes what it provisioned, shows a failure, and tries again", () => {
    const objects = { classes: [MADE], claims: [aClaim("data", { storageClass: "made" })] };
    const { world, when, names, remove, noteOn } = clusterWith(objects);
    const [volume] = names("volumes");
    expect([...world.storage.made]).to.eql([volume]);
    when(`start of ${volumePartId(volume, "delete")} fails`);
    remove("claims", "data");
    when("settle");
    expect(noteOn(volume)).to.include({ outlook: "failed" });
    when("agents work; wait 12s; settle");
    expect([names("volumes"), world.storage.made.size]).to.eql([[], 0]);
  });

  it("leaves the storage of a volume that it was given, whatever the policy", () => {
    const { when, remove, noteOn } = clusterWith({ ...PAIR, volumes: [aVolume("disk", { reclaimPolicy: "Delete" })] });
    remove("claims", "data");
    when("settle");
    expect(noteOn("disk").reason).to.match(/deletes only what it provisioned/);
  });

  it("gives a claim another volume once that of a dead node is abandoned", () => {
    const local = { name: "made", provisioner: "systole/directory", bindingMode: "WaitForFirstConsumer" };
    const { when, hosts, names, edit, world } = clusterWith({ classes: [local], sets: [aSet("set")] });
    const [[home], [volume]] = [hosts("set-0"), names("volumes")];
    when(`kill ${home}; wait 10s; settle`);
    expect(hosts("set-0")).to.eql([]);
    edit((old) => abandonVolume(old, volume));
    when("settle");
    expect(hosts("set-0")).to.have.length(1);
    expect(names("volumes")).to.have.length(1).and.not.to.include(volume);
    expect([...world.storage.made]).to.include(volume);
  });
});

describe("the controller, with a StatefulSet,", () => {
  const withSet = (more: object) => clusterWith({ classes: [MADE], sets: [aSet("set", more)] });

  it("starts its pods in order, stops them in reverse, and keeps their claims", () => {
    const { edit, when, follow, names, world, complete, until } = withSet({ replicas: 0 });
    const seen = follow();
    edit((old) => scaleSet(old, "set", 3));
    until("its pods", () => names("pods").length);
    expect(complete(world.operator.afterSync(started(["set-2"]), world.clock.now + 9000)).type).to.equal("reached");
    edit((old) => scaleSet(old, "set", 1));
    when("settle");
    expect(seen()).to.eql(["start set-0", "start set-1", "start set-2", "stop set-2", "stop set-1"]);
    expect(names("claims")).to.eql(["data-set-0", "data-set-1", "data-set-2"]);
  });

  it("brings a deleted pod back with its claim and its constraints, which go with the set", () => {
    const { edit, when, remove, inventory, hosts, configuration, names } = withSet({});
    edit((old) => preferNode(old, "set-0", "node3").configuration);
    const before = inventory();
    remove("pods", "set-0");
    when("settle");
    expect(inventory().pods[0].uid).not.to.equal(before.pods[0].uid);
    expect([inventory().claims, hosts("set-0")]).to.eql([before.claims, ["node3"]]);
    remove("sets", "set");
    when("settle");
    expect([configuration().constraints, names("sets"), names("claims")]).to.eql([[], [], ["data-set-0"]]);
  });

  it("deletes claims as its policies say", () => {
    const policies = { claimsWhenScaled: "Delete", claimsWhenDeleted: "Delete" };
    const { edit, when, remove, names, world } = withSet({ replicas: 2, ...policies });
    edit((old) => scaleSet(old, "set", 1));
    when("settle");
    expect([names("claims"), world.storage.made.size]).to.eql([["data-set-0"], 1]);
    remove("sets", "set");
    when("settle");
    expect([names("claims"), names("volumes"), world.storage.made.size]).to.eql([[], [], 0]);
  });

  it("updates one pod at a time down to the partition, and goes no further than one that fails", () => {
    const { apply, when, follow, inventory } = withSet({ replicas: 3 });
    const update = (image: string) => apply({ sets: [aSet("set", { replicas: 3, partition: 1 }, image)] });
    const images = () =>
      inventory()
        .pods.toSorted((a, b) => a.name.localeCompare(b.name))
        .map(({ spec }) => spec.container.image);
    const seen = follow();
    update("second");
    when("settle");
    expect(seen()).to.eql(["stop set-2", "start set-2", "stop set-1", "start set-1"]);
    when("start of set-2 fails");
    update("broken");
    when("settle; agents work");
    expect(images()).to.eql(["first", "second", "broken"]);
    update("mended");
    when("wait 31s; settle");
    expect(images()).to.eql(["first", "mended", "mended"]);
  });
});
