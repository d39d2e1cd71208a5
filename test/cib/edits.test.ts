import { expect } from "chai";
import fc from "fast-check";
import type { Configuration, Resource } from "../../src/cib/configuration.ts";
import { describeChanges } from "../../src/cib/diff.ts";
import * as edits from "../../src/cib/edits.ts";
import { banNode, clearMoves, preferNode, removeExpiredMoves } from "../../src/cib/moves.ts";
import { findResource, objectIds, primitivesOf } from "../../src/cib/resources.ts";
import { evaluateRule } from "../../src/cib/rules.ts";
import { clusterSettings, nodeSettings, resourceSettings } from "../../src/cib/settings.ts";
import { validate } from "../../src/cib/validate.ts";
import { configuration, group, location, op, order, outline, primitive, sets } from "./build.ts";

const base = configuration({
  resources: [primitive("x"), group("g", ["a", "b"]), primitive("y")],
  constraints: [order("x-g", "x", "g"), location("a-home", "a")],
});
const constraintIds = ({ constraints }: Configuration) => constraints.map(({ id }) => id);

describe("merging an update", () => {
  const merge = (...resources: Resource[]) => edits.mergeUpdate(base, configuration({ resources }));

  it("replaces a primitive where it is, in a group too", () => {
    const changed = primitive("a", { params: { delay: "1" } });
    const merged = merge(primitive("new"), changed, primitive("x"));
    expect(outline(merged)).to.equal("x g(a b) y new");
    expect(findResource(merged, "a")).to.equal(changed);
  });

  it("lets a group absorb primitives, and sets free those that it drops", () => {
    expect(outline(merge(group("g", ["b", "y"])))).to.equal("x g(b y) a");
    expect(outline(merge(group("g", ["b"]), group("h", ["a", "x"])))).to.equal("g(b) y h(a x)");
  });

  it("carries clashes over, so that they are refused and nothing is lost", () => {
    const twice = configuration({ constraints: [location("a-home", "a"), location("a-home", "b")] });
    const clashes = [
      merge(primitive("x"), primitive("x")),
      merge(group("h", ["a"])),
      merge(primitive("g")),
      edits.mergeUpdate(base, twice),
    ];
    for (const merged of clashes) expect(validate(merged)[0]?.cause).to.contain("more than once");
  });

  it("puts a new property in effect, over other sets and other spellings", () => {
    const old = configuration({
      properties: [
        { id: "site", values: { "node-timeout": "9" } },
        { id: "cib-bootstrap-options", values: { "fencing-enabled": "true", "stop-all-resources": "true" } },
      ],
    });
    const properties = [{ id: "mine", values: { "stonith-enabled": "false", "node-timeout": "5" } }];
    const settings = clusterSettings(edits.mergeUpdate(old, configuration({ properties })));
    expect(settings).to.include({ fencingEnabled: false, nodeTimeoutMs: 5000, stopAll: true });
  });

  it("adds defaults without an id to the set that exists", () => {
    const old = configuration({ resourceDefaults: [{ id: "rsc-options", values: { a: "1", b: "1" } }] });
    const merged = edits.mergeUpdate(old, configuration({ resourceDefaults: sets({ b: "2" }) }));
    expect(merged.resourceDefaults).to.eql([{ id: "rsc-options", values: { a: "1", b: "2" } }]);
  });

  it("never loses a primitive, and changes nothing the second time", () => {
    const layouts = fc.shuffledSubarray([..."abcdef"]).chain((ids) =>
      fc.array(fc.constantFrom("g", "h", ""), { minLength: 6, maxLength: 6 }).map((homes) => {
        const inside = (home: string) => ids.filter((_, index) => homes[index] === home);
        const groups = ["g", "h"].filter((id) => inside(id).length > 0).map((id) => group(id, inside(id)));
        return configuration({ resources: [...groups, ...inside("").map((id) => primitive(id))] });
      }),
    );
    const primitives = (whole: Configuration) => primitivesOf(whole).map((nested) => nested.primitive.id);
    const property = fc.property(layouts, layouts, (old, update) => {
      const merged = edits.mergeUpdate(old, update);
      expect(primitives(merged)).to.include.members([...primitives(old), ...primitives(update)]);
      expect(describeChanges(merged, edits.mergeUpdate(merged, update))).to.eql([]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("removing objects", () => {
  const remove = (...ids: string[]) => {
    const { configuration: left, alsoRemoved } = edits.removeObjects(base, ids);
    expect(validate(left)).to.eql([]);
    return [outline(left), constraintIds(left), alsoRemoved];
  };

  it("takes a resource's constraints with it", () => {
    expect(remove("a")).to.eql(["x g(b) y", ["x-g"], ["a-home"]]);
  });

  it("keeps the members of a group as stopped and unmanaged as they were", () => {
    const switches = { "target-role": "Stopped", "is-managed": "false", maintenance: "true" };
    const members = ["a", primitive("b", { meta: { "target-role": "Started" } })];
    const whole = configuration({ resources: [group("g", members, { meta: { ...switches, priority: "5" } })] });
    expect(edits.removeObjects(whole, ["g"]).configuration.resources).to.eql([
      primitive("a", { meta: switches }),
      primitive("b", { meta: { ...switches, "target-role": "Started" } }),
    ]);
  });

  it("leaves the members of a group", () => {
    expect(remove("g")).to.eql(["x a b y", ["a-home"], ["x-g"]]);
  });

  it("removes a group with its last member", () => {
    expect(remove("a", "b", "a-home")).to.eql(["x y", [], ["g", "x-g"]]);
  });

  it("removes a node's entry only if no object has its name", () => {
    const nodes = ["x", "n1"].map((name) => ({ name, attributes: [], utilization: [] }));
    const left = edits.removeObjects(configuration({ ...base, nodes }), ["x", "n1"]).configuration;
    expect(left.nodes.map(({ name }) => name)).to.eql(["x"]);
    expect(objectIds(left)).not.to.include("x");
  });
});

describe("setting values", () => {
  const roles = (whole: Configuration) =>
    primitivesOf(whole).map((nested) => resourceSettings(whole, nested.primitive, nested.parents).targetRole);

  it("stops and starts a whole group, whatever its members said", () => {
    const stopped = edits.setTargetRole(edits.setTargetRole(base, "b", "Started"), "g", "Stopped");
    expect(roles(stopped)).to.eql(["Started", "Stopped", "Stopped", "Started"]);
    const started = edits.setTargetRole(edits.setTargetRole(stopped, "b", "Stopped"), "g", "Started");
    expect(roles(started)).not.to.include("Stopped");
  });

  it("starts one member of a stopped group", () => {
    const edited = edits.setTargetRole(edits.setTargetRole(base, "g", "Stopped"), "a", "Started");
    expect(roles(edited)).to.eql(["Started", "Started", "Stopped", "Started"]);
  });

  it("overrides a value in any set, and leaves no trace once it is unset", () => {
    const meta = [{ values: { priority: "1" } }, { score: 5, values: { priority: "2" } }];
    const edited = edits.setMeta(configuration({ resources: [{ ...primitive("x"), meta }] }), "x", "priority", "3");
    expect(resourceSettings(edited, edited.resources[0], []).priority).to.equal(3);
    const withParameter = edits.setParameter(base, "a", "constructor", "1");
    expect(edits.setParameter(withParameter, "a", "constructor", undefined)).to.deep.equal(base);
  });

  it("refuses a resource that is not there", () => {
    expect(() => edits.setMeta(base, "nope", "priority", "1")).to.throw("nope");
  });

  it("gives a node an entry when it first needs one", () => {
    const standby = edits.setNodeAttribute(base, "n1", "standby", "on");
    expect(nodeSettings(standby, "n1").standby).to.equal(true);
    expect(nodeSettings(edits.setNodeAttribute(standby, "n1", "standby", undefined), "n1").standby).to.equal(false);
    expect(edits.setNodeAttribute(base, "n1", "standby", undefined)).to.equal(base);
  });
});

describe("moves", () => {
  const moves = (whole: Configuration) => constraintIds(whole).slice(base.constraints.length);
  const banned = banNode(banNode(base, "x", "n1").configuration, "x", "n2", 5000).configuration;

  it("never prefer and ban the same node", () => {
    const preferred = preferNode(banned, "x", "n2").configuration;
    expect(moves(preferred)).to.eql(["cli-ban-x-on-n1", "cli-prefer-x"]);
    expect(moves(banNode(preferred, "x", "n2").configuration)).to.eql(["cli-ban-x-on-n1", "cli-ban-x-on-n2"]);
    expect(moves(preferNode(preferred, "x", "n3").configuration)).to.eql(["cli-ban-x-on-n1", "cli-prefer-x"]);
  });

  it("clear by resource and node, and spare the operator's own constraints", () => {
    expect(moves(clearMoves(banned, "x", "n2"))).to.eql(["cli-ban-x-on-n1"]);
    expect(clearMoves(banned, "x")).to.deep.equal(base);
    expect(clearMoves(banned, "a")).to.equal(banned);
  });

  it("last their whole lifetime, and are removed only once they no longer hold", () => {
    const { configuration: moved, constraint } = preferNode(base, "x", "n1", 1200);
    const holds = (node: string, now: number) =>
      evaluateRule(constraint.rules[0], { attributes: new Map([["#uname", node]]), now }).holds;
    expect(validate(moved)).to.eql([]);
    expect([holds("n1", 1999), holds("n2", 1999), holds("n1", 2000)]).to.eql([true, false, false]);
    expect(removeExpiredMoves(moved, 1999)).to.equal(moved);
    expect(removeExpiredMoves(moved, 2000)).to.deep.equal(base);
    expect(moves(removeExpiredMoves(banned, Infinity))).to.eql(["cli-ban-x-on-n1"]);
  });
});

describe("describing changes", () => {
  it("names each change", () => {
    const update = configuration({
      properties: sets({ "stonith-enabled": "false" }),
      nodes: [{ name: "n1", attributes: sets({ standby: "on" }), utilization: [] }],
      resources: [primitive("db"), primitive("a", { meta: { "target-role": "Stopped" }, ops: [op("start")] })],
      constraints: [location("a-home", "a", { node: "n2", score: 1 })],
    });
    const after = edits.removeObjects(edits.mergeUpdate(base, update), ["b"]).configuration;
    expect(describeChanges(base, after)).to.eql([
      "property stonith-enabled=false",
      "node n1: standby=on",
      "removed primitive b",
      "g: members are now a",
      "a: target-role=Stopped",
      "a: changed operations",
      "added primitive db",
      "changed location a-home",
    ]);
  });

  it("shows no parameter's value, no secret and no raw line break", () => {
    const resources = [primitive("x", { params: { url: "hunter2" }, meta: { token: "hunter2", note: "a\nb" } })];
    const changes = describeChanges(base, edits.mergeUpdate(base, configuration({ resources })));
    expect(changes).to.eql(["x: set parameter url", "x: token=******", 'x: note="a\\nb"']);
  });

  it("is empty exactly when nothing changed", () => {
    const withValues = (values: Record<string, string>) => configuration({ properties: sets(values) });
    expect(describeChanges(withValues({ a: "1", b: "2" }), withValues({ b: "2", a: "1" }))).to.eql([]);
    const reordered = { ...base, resources: base.resources.toReversed() };
    expect(describeChanges(base, reordered)).to.eql(["rearranged the configuration"]);
  });
});
