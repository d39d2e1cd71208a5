import { expect } from "chai";
import { primitive } from "./placed.ts";
import { World } from "./world.ts";

const vm = (id: string, rest = "") => primitive(id, `meta allow-migrate=true ${rest}`);
const AWAY = `${vm("a")}; location away a -inf: n1`;
const BEGUN = { migration: { source: "n1", target: "n2" } };

describe("live migration", () => {
  it("comes out the same when it is planned again after each step", () => {
    const world = new World(AWAY).run("a", "n1");
    const steps = ["migrate_to a n1", "migrate_from a n2", "stop a n1"];
    expect(world.actions()).to.eql(steps);
    expect(world.settle()).to.eql(steps);
  });

  it("waits for a half that is in flight", () => {
    const world = new World(AWAY).run("a", "n1").set("a", "n1", { ...BEGUN, pending: ["migrate_to"] });
    expect(world.actions()).to.eql(["migrate_from a n2", "stop a n1"]);
    expect(world.runnable()).to.eql([]);
  });

  it("lets a replica of a cloned group move, whichever members may migrate", () => {
    for (const migratable of ["", "a", "b", "c", "ab", "ac", "bc", "abc"]) {
      for (const ordered of [true, false]) {
        const members = [..."abc"].map((id) => (migratable.includes(id) ? vm(id) : `primitives ${id}`)).join("; ");
        const clone = `group g a b c meta ordered=${ordered}; clone k g meta clone-max=2; location away k -inf: n2`;
        const world = new World(`${members}; ${clone}`, 3).run("a b c", "n1").run("a b c", "n2");
        const steps = world.settle();
        const setting = `${migratable}, ordered=${ordered}: ${steps.join(", ")}`;
        expect(
          steps.filter((step) => /^stop . n[13]/.test(step)),
          setting,
        ).to.eql([]);
        for (const id of "abc") expect(world.where(id), setting).to.eql(["n1", "n3"]);
      }
    }
  });

  it("is not for what has failed", () => {
    expect(new World(AWAY).fail("a", "n1", "monitor").actions()).to.eql(["stop a n1", "start a n2"]);
  });

  it("stops both ends once the second half has failed", () => {
    const world = new World(AWAY).run("a", "n1").set("a", "n1", BEGUN);
    world.fail("a", "n2", "migrate_from").set("a", "n2", BEGUN);
    expect(world.before("start a n2")).to.have.members(["stop a n1", "stop a n2"]);
  });

  it("is abandoned if its target may no longer be used", () => {
    const world = new World(`${AWAY}; location too a -inf: n2`, 3).run("a", "n1").set("a", "n1", BEGUN);
    expect(world.actions()).to.eql(["stop a n1", "start a n3"]);
  });

  it("leaves a dependent that stays alone", () => {
    const world = new World(`${AWAY}; primitives b; order o a b; location l b 5: n1`).run("a b", "n1");
    expect(world.settle()).to.eql(["migrate_to a n1", "migrate_from a n2", "stop a n1"]);
  });

  it("lies between the stop and the start of a dependent that moves along", () => {
    const world = new World(`${AWAY}; primitives b; group g a b`).run("a b", "n1");
    expect(world.settle()).to.eql(["stop b n1", "migrate_to a n1", "migrate_from a n2", "stop a n1", "start b n2"]);
  });

  it("takes a migrating dependent along, and clears the source in reverse", () => {
    const world = new World(`${AWAY}; ${vm("b")}; group g a b`).run("a b", "n1");
    const moves = ["a", "b"].flatMap((id) => [`migrate_to ${id} n1`, `migrate_from ${id} n2`]);
    expect(world.settle()).to.eql([...moves, "stop b n1", "stop a n1"]);
  });

  it("becomes a stop and a start if what it needs has to stop and start", () => {
    const world = new World(`${AWAY}; primitives fs; group g fs a`).run("fs a", "n1");
    expect(world.settle()).to.eql(["stop a n1", "stop fs n1", "start fs n2", "start a n2"]);
  });

  it("becomes a stop and a start if two rivals swap nodes", () => {
    const world = new World(`${AWAY}; ${vm("b")}; colocation c -inf: b a`).run("a", "n1").run("b", "n2");
    expect(world.actions()).to.have.members(["stop a n1", "stop b n2", "start a n2", "start b n1"]);
  });

  it("waits for room on its target, except to close a ring", () => {
    const world = new World(
      `property placement-strategy=utilization; node n1 utilization cpu=1; node n2 utilization cpu=1;
       ${vm("a", "utilization cpu=1")}; ${vm("b", "utilization cpu=1")}; location l a -inf: n1; location m b -inf: n2`,
    );
    expect(world.run("a", "n1").run("b", "n2").runnable()).to.eql(["migrate_to b n2"]);
    expect(world.before("migrate_to a n1")).to.include("stop b n2");
  });
});
