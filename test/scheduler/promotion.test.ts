import { expect } from "chai";
import { bars, placed, primitive, promoted, scored } from "./placed.ts";
import { World } from "./world.ts";

function database(rest: string, ...scores: (number | undefined)[]): World {
  return scored(new World(`primitives db ip; clone c db meta promotable=true ${rest}`, 3), "db", ...scores);
}

describe("promotion", () => {
  it("goes to the highest promotion score, and says why not to the others", () => {
    const world = database("", 5, 10);
    expect(promoted(world, "c")).to.eql(["n2"]);
    expect(bars(world, "c")).to.eql({ n1: "promoted-max", n3: "no-promotion-score" });
  });

  it("takes a score of 0, but none below", () => {
    expect(bars(database("promoted-max=3", 0, -1, 1), "c")).to.eql({ n2: "promotion-banned" });
  });

  it("leaves a tie to the replica that is promoted, or is being promoted", () => {
    const world = database("", 5, 5, 5).run("db", "n1").run("db", "n2").run("db", "n3");
    expect(promoted(world.set("db", "n3", { pending: ["promote"] }), "c")).to.eql(["n3"]);
    expect(promoted(world.set("db", "n3", { pending: [], role: "Promoted" }), "c")).to.eql(["n3"]);
  });

  it("places a replica where it can be promoted", () => {
    expect(placed(database("clone-max=1", undefined, undefined, 5), "c")).to.eql(["n3"]);
  });

  it("sums the scores of a group's members", () => {
    const world = new World("primitives a b; group g a b; clone c g meta promotable=true");
    expect(promoted(scored(scored(world, "a", 5, 4), "b", 1, 3), "c")).to.eql(["n2", "n2"]);
  });

  it("counts a location for the promoted role, which does not move a replica", () => {
    const world = database("; location l c rule $role=Promoted -inf: #uname eq n2", 5, 10);
    expect(promoted(world, "c")).to.eql(["n1"]);
    expect(placed(world, "c")).to.eql(["n1", "n2", "n3"]);
    expect(promoted(database("; location l c rule $role=Promoted 1: #uname eq n3"), "c")).to.eql(["n3"]);
  });

  it("counts a plain location only among those that have a score", () => {
    expect(promoted(database("; location l c 6: n1", 5, 10), "c")).to.eql(["n1"]);
    expect(promoted(database("; location l c 600: n3", 5, 10), "c")).to.eql(["n2"]);
  });

  it("promotes none under target-role=Unpromoted", () => {
    expect(bars(database("target-role=Unpromoted", 5), "c").n1).to.equal("target-role-unpromoted");
  });

  it("hears what runs with the promoted replica, which then follows it", () => {
    const world = database("; colocation x inf: ip c:Promoted; location l ip -inf: n2", 5, 10);
    expect([promoted(world, "c"), placed(world, "ip")]).to.eql([["n1"], ["n1"]]);
    expect(placed(database("; colocation x inf: ip c:Promoted"), "ip")).to.eql([]);
  });

  it("keeps a resource with an unpromoted replica", () => {
    expect(placed(database("clone-max=2; colocation x inf: ip c:Unpromoted", 10, 5), "ip")).to.eql(["n2"]);
  });

  it("promotes beside a primary, or away from it", () => {
    const text = "; location l ip inf: n1; colocation x";
    expect(promoted(database(`${text} inf: c:Promoted ip`, 5, 10), "c")).to.eql(["n1"]);
    expect(promoted(database(`${text} -inf: c:Promoted ip`, 10, 5), "c")).to.eql(["n2"]);
    expect(placed(database(`${text} inf: c:Promoted ip`, 5, 10), "c")).to.have.length(3);
  });

  it("leaves the roles of an unmanaged clone as they are", () => {
    const world = database("is-managed=false", 1, 10)
      .run("db", "n1")
      .run("db", "n2")
      .set("db", "n1", { role: "Promoted" });
    expect(promoted(world, "c")).to.eql(["n1"]);
    expect(bars(world, "c")).to.eql({ n2: "role-held" });
  });

  it("keeps promotable replicas running unpromoted, and nothing else, under no-quorum-policy=demote", () => {
    const world = database("; property no-quorum-policy=demote", 5)
      .run("db ip", "n1")
      .set("db", "n1", { role: "Promoted" });
    world.quorum = false;
    expect(world.actions()).to.have.members(["demote db n1", "stop ip n1"]);
  });

  it("lets a rule on the fail count move the promoted role after on-fail=demote", () => {
    const text = `${primitive("db", "op promote interval=0 on-fail=demote")}; clone c db meta promotable=true
      location l c rule $role=Promoted -inf: fail-count-db#promote_0 gt 0`;
    const world = scored(new World(text), "db", 10, 5).run("db", "n2").fail("db", "n1", "promote");
    expect(world.set("db", "n1", { role: "Promoted" }).actions()).to.have.members(["demote db n1", "promote db n2"]);
  });
});
