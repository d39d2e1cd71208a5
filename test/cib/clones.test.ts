import { expect } from "chai";
import type { Configuration, Template } from "../../src/cib/configuration.ts";
import { describeChanges } from "../../src/cib/diff.ts";
import { mergeUpdate, removeObjects, setMeta, setTargetRole } from "../../src/cib/edits.ts";
import { banNode, clearMoves, preferNode } from "../../src/cib/moves.ts";
import { cloneOf, findResource, lanesOf, parentsOf, primitivesOf, referentsOf } from "../../src/cib/resources.ts";
import { parametersOf, resourceSettings, utilizationOf } from "../../src/cib/settings.ts";
import { validate } from "../../src/cib/validate.ts";
import { clone, configuration, group, location, op, order, outline, primitive, sets } from "./build.ts";

const settingsOf = (whole: Configuration, id: string) =>
  resourceSettings(whole, findResource(whole, id)!, parentsOf(whole, id));

describe("clones", () => {
  const base = configuration({
    resources: [primitive("x"), clone("c", group("g", ["a", "b"]), { "target-role": "Stopped" }), primitive("y")],
    constraints: [order("o", "c", "x"), location("l", "g")],
  });

  it("hand their meta attributes down, and make their instances sticky", () => {
    expect(settingsOf(base, "a")).to.include({ targetRole: "Stopped", stickiness: 1 });
    expect(["c", "g", "x"].map((id) => settingsOf(base, id).ordered)).to.eql([false, true, false]);
    expect(settingsOf(base, "x").stickiness).to.equal(0);
    expect(["a", "c", "x"].map((id) => cloneOf(base, id)?.id)).to.eql(["c", "c", undefined]);
  });

  it("have a lane for each instance only if they are unique", () => {
    const resources = [
      clone("anonymous", "a", { "clone-node-max": "2", "globally-unique": "false" }),
      clone("unique", group("g", ["b", "c"]), { "clone-node-max": "2" }),
    ];
    const whole = configuration({ resources });
    expect(lanesOf(whole, 2).map(({ lane }) => lane)).to.eql(["a", "b:0", "c:0", "b:1", "c:1"]);
    expect(settingsOf(whole, "anonymous").cloneNodeMax).to.equal(1);
  });

  for (const [update, expected] of [
    [[primitive("a")], "x c[g(a b)] y"],
    [[group("g", ["b", "y"])], "x c[g(b y)] a"],
    [[clone("c", "x")], "c[x] g(a b) y"],
    [[clone("c", "a"), group("g", ["b"])], "x c[a] g(b) y"],
    [[clone("d", "y")], "x c[g(a b)] d[y]"],
  ] as const) {
    it(`are updated in place, to ${expected}`, () => {
      expect(outline(mergeUpdate(base, configuration({ resources: [...update] })))).to.equal(expected);
    });
  }

  it("cannot take a group's member in an update", () => {
    const merged = mergeUpdate(base, configuration({ resources: [clone("d", "a")] }));
    expect(validate(merged).map(({ cause }) => cause)).to.eql(['The id "a" is used more than once.']);
  });

  for (const [ids, expected, also] of [
    [["a"], "x c[g(b)] y", []],
    [["c"], "x g(a b) y", ["o"]],
    [["g"], "x a b y", ["c", "o", "l"]],
    [["a", "b"], "x y", ["g", "c", "o", "l"]],
  ] as const) {
    it(`become ${expected} when ${ids.join(" and ")} goes, and nothing starts`, () => {
      const { configuration: after, alsoRemoved } = removeObjects(base, ids);
      expect([outline(after), alsoRemoved]).to.eql([expected, also]);
      if (findResource(after, "b")) expect(settingsOf(after, "b").targetRole).to.equal("Stopped");
      expect(validate(after)).to.eql([]);
    });
  }

  it("are edited at any depth", () => {
    const stopped = setMeta(base, "b", "target-role", "Stopped");
    expect(describeChanges(base, stopped)).to.eql(["b: target-role=Stopped"]);
    expect(settingsOf(setTargetRole(stopped, "c", "Started"), "b").targetRole).to.equal("Started");
  });

  it("may be wanted on a node and banned from promotion there", () => {
    const wanted = preferNode(base, "c", "n1").configuration;
    const both = banNode(wanted, "c", "n1", undefined, "Promoted").configuration;
    const moves = ({ constraints }: Configuration) => constraints.slice(2).map(({ id }) => id);
    expect(moves(both)).to.eql(["cli-prefer-c", "cli-ban-c-on-n1"]);
    expect(moves(clearMoves(both, "c", undefined, "Promoted"))).to.eql(["cli-prefer-c"]);
    expect(moves(preferNode(both, "c", "n1", undefined, "Promoted").configuration)).to.eql(["cli-prefer-c"]);
  });
});

describe("what a resource requires", () => {
  const device = (meta?: Record<string, string>) => primitive("f", { agent: "stonith:fence_local", meta });
  const required = (parts: Partial<Configuration>) =>
    ["a", "f"].map((id) => settingsOf(configuration(parts), id).requires);

  it("follows from how the cluster fences", () => {
    const resources = [primitive("a"), device({ provides: "unfencing" })];
    expect(required({ resources: [primitive("a"), device()] })).to.eql(["fencing", "quorum"]);
    expect(required({ resources })).to.eql(["unfencing", "quorum"]);
    expect(required({ resources, properties: sets({ "fencing-enabled": "no" }) })).to.eql(["quorum", "quorum"]);
  });
});

describe("templates, tags and sets", () => {
  const template: Template = {
    id: "t",
    agent: { class: "ocf", provider: "systole", type: "dummy" },
    parameters: sets({ p: "lent", q: "lent" }),
    meta: [],
    utilization: sets({ cpu: "2" }),
    operations: [op("monitor", { interval: "10" }), op("monitor", { interval: "9", role: "Promoted" })],
  };
  const user = { ...primitive("a", { params: { p: "own" }, ops: [op("monitor", { interval: "5" })] }), template: "t" };
  const base = configuration({
    templates: [template],
    resources: [user, primitive("b"), primitive("c")],
    tags: [{ id: "tag", members: ["b", "c"] }],
    constraints: [
      location("l", "tag"),
      { kind: "order", id: "o", strength: "Mandatory", sets: [{ resources: ["a", "b"] }, { resources: ["c"] }] },
    ],
    foreign: [
      { owner: "b", name: "@colour", text: "red" },
      { name: "alerts", text: "<alerts/>" },
    ],
  });

  it("lend a primitive what it does not say itself", () => {
    const [{ primitive: whole }] = primitivesOf(base);
    expect(parametersOf(whole, [])).to.eql({ p: "own", q: "lent" });
    expect(whole.operations.map(({ options }) => options.interval)).to.eql(["5", "9"]);
    expect(utilizationOf(whole).get("cpu")).to.equal(2);
    expect(["t", "tag", "b"].map((id) => referentsOf(base, id))).to.eql([["a"], ["b", "c"], ["b"]]);
  });

  it("keep their loan out of an edited primitive, and pass a new agent on", () => {
    expect(setMeta(base, "a", "priority", "1").resources[0].parameters).to.eql(user.parameters);
    const agent = { ...template.agent, type: "stateful" };
    const after = mergeUpdate(base, configuration({ templates: [{ ...template, agent }] }));
    expect(describeChanges(base, after)).to.eql(["a: agent is now ocf:systole:stateful", "changed template t"]);
  });

  it("lose a deleted resource, and go once too little is left", () => {
    const { configuration: after, alsoRemoved } = removeObjects(base, ["c"]);
    expect([alsoRemoved, after.tags[0].members, after.constraints[1].sets]).to.eql([
      [],
      ["b"],
      [{ resources: ["a", "b"] }],
    ]);
    expect(removeObjects(base, ["b", "c"]).alsoRemoved).to.eql(["tag", "l", "o"]);
  });

  it("cannot lose a template that is in use", () => {
    const [problem] = validate(removeObjects(base, ["t"]).configuration);
    expect(problem).to.include({ severity: "error", cause: 'a: there is no template "t".' });
  });

  it("keep foreign XML as long as its owner stands", () => {
    const names = ({ foreign }: Configuration) => foreign.map(({ name }) => name);
    expect(names(mergeUpdate(base, configuration({ resources: [primitive("c")] })))).to.eql(["@colour", "alerts"]);
    expect(names(mergeUpdate(base, configuration({ resources: [primitive("b")] })))).to.eql(["alerts"]);
    expect(names(removeObjects(base, ["b"]).configuration)).to.eql(["alerts"]);
    expect(names(removeObjects(base, ["alerts"]).configuration)).to.eql(["@colour"]);
  });
});
