import { expect } from "chai";
import { primitive, scored } from "./placed.ts";
import { World } from "./world.ts";

const CLONE = "clone c db meta promotable=true";

describe("a promotion", () => {
  it("waits until every replica is known", () => {
    const world = scored(new World(`primitives db; ${CLONE} clone-max=1`), "db", 5)
      .run("db", "n1")
      .forget("db", "n2");
    expect(world.before("promote db n1")).to.include("probe db n2");
  });

  it("waits until what it must run with is known", () => {
    const world = new World(`primitives db ip; ${CLONE}; colocation x inf: c ip`);
    scored(world, "db", 5).run("db ip", "n1").forget("ip", "n2");
    expect(world.before("promote db n1")).to.include("probe ip n2");
  });

  it("does not happen while a replica has failed to demote, and cannot stop", () => {
    const world = new World(`primitives db; ${CLONE}; ${primitive("ip", "op stop on-fail=block")}; order o c ip`);
    scored(world, "db", 1, 5).promote("db", "n1").fail("db", "n1", "demote").run("db", "n2").fail("ip", "n1", "stop");
    expect(world.actions()).to.eql([]);
  });

  it("waits for the fence of a lost node that had no replica", () => {
    const world = scored(new World(`primitives db; ${CLONE} clone-max=1`), "db", 5).run("db", "n1");
    expect(world.mark("n2", { state: "lost" }).before("promote db n1")).to.include("fence n2");
  });
});

describe("the start of a replica", () => {
  const GROUP = "primitives vol db; group g vol db meta ordered=false";
  /** Its group has begun on n1, and n2 still has a copy of `db`. */
  const halfMoved = (more = "") => new World(`${GROUP}; clone c g meta clone-max=1; ${more}`).run("vol", "n1");

  it("does not happen while a surplus copy cannot be stopped", () => {
    const world = halfMoved().mark("n2", { fenceable: false }).fail("db", "n2", "stop");
    expect(world.actions()).to.eql([]);
  });

  it("does not happen while an order keeps a surplus copy from stopping", () => {
    const stuck = `${primitive("ip", "op stop on-fail=block")}; order o ip:stop c:stop symmetrical=false`;
    expect(halfMoved(stuck).run("db", "n2").fail("ip", "n1", "stop").actions()).to.eql([]);
  });

  it("otherwise follows the stop of that copy", () => {
    expect(halfMoved().run("db", "n2").before("start db n1")).to.include("stop db n2");
  });
});

describe("a live migration", () => {
  const AWAY = `${primitive("db", "meta allow-migrate=true")}; location away db -inf: n1`;

  it("waits for the fence of a lost node", () => {
    const world = new World(AWAY, 3).run("db", "n1").mark("n3", { state: "lost" });
    expect(world.before("migrate_to db n1")).to.include("fence n3");
  });

  it("is not for what may also run elsewhere", () => {
    const world = new World(AWAY, 3).run("db", "n1").fail("db", "n3", "probe");
    expect(world.actions()).to.have.members(["stop db n1", "stop db n3", "start db n2"]);
  });

  it("is not for a promoted replica", () => {
    const world = new World(`${AWAY}; ${CLONE} clone-max=1`).promote("db", "n1");
    expect(world.actions()).to.eql(["demote db n1", "stop db n1", "start db n2"]);
  });
});
