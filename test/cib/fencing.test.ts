import { expect } from "chai";
import { readFileSync } from "node:fs";
import { describeChanges } from "../../src/cib/diff.ts";
import { mergeUpdate, removeObjects } from "../../src/cib/edits.ts";
import { fenceMethodsFor, isCovered } from "../../src/cib/fencing.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { readConfiguration } from "../../src/cib/shape.ts";
import { validate } from "../../src/cib/validate.ts";
import { located } from "../../src/client/problems.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { readSource } from "../../src/formats/read.ts";

const DEVICES = `primitive bmc stonith:fence_mock pcmk_host_list=n1
  primitive feed-a stonith:fence_mock
  primitive feed-b stonith:fence_mock
  primitive db Dummy`;

function read(text: string) {
  const draft = readSource({ name: "f", text });
  const resolved = draft.resolve(emptyConfiguration());
  const problems = [...draft.problems, ...resolved.problems, ...validate(resolved.configuration)];
  return { ...resolved, problems: problems.map((problem) => formatProblem(located(problem, [draft]))) };
}

const topology = (levels: string, rest = "") => read(`fencing_topology ${levels}\n${DEVICES}\n${rest}`);
const ways = (configuration, node: string) =>
  fenceMethodsFor(configuration, node).map(({ cuts }) => cuts.map(({ call }) => call.device.id).join());

describe("a fencing topology", () => {
  it("is read from a real file as crmsh reads it, and printed as crmsh prints it", () => {
    const text = readFileSync(new URL("../inputs/fencing-topology.crm", import.meta.url), "utf8");
    const { configuration, problems } = read(text);
    expect(problems).to.have.length(1);
    expect(problems[0]).to.include("warning").and.include("priority-fencing-delay");
    expect(configuration.fencingLevels).to.eql([
      { index: 1, target: { node: "node1" }, devices: ["bmc-node1"] },
      { index: 2, target: { node: "node1" }, devices: ["feed-a", "feed-b"] },
      { index: 1, target: { node: "node2" }, devices: ["bmc-node2"] },
      { index: 2, target: { node: "node2" }, devices: ["feed-a", "feed-b"] },
      { index: 1, target: { node: "node3" }, devices: ["feed-a", "feed-b"] },
    ]);
    expect(printCrm(configuration)).to.include(/^fencing_topology[^]*?node3: .*\n/m.exec(text)[0]);
    const [{ cuts }] = fenceMethodsFor(configuration, "node3");
    expect(cuts.map(({ call }) => `${call.action} ${call.plug} ${call.timeoutMs}`)).to.eql(
      Array(2).fill("off 3,4 90000"),
    );
  });

  it("takes an operator's action, but restores two feeds only under stonith-action=reboot", () => {
    const actions = (configured: string, asked: "off" | "reboot") =>
      fenceMethodsFor(
        topology("n1: bmc feed-a,feed-b", `property stonith-action=${configured}`).configuration,
        "n1",
        asked,
      ).map(({ cuts, restores }) => [...cuts, ...restores].map(({ call }) => call.action).join());
    expect(actions("reboot", "off")).to.eql(["off", "off,off"]);
    expect(actions("reboot", "reboot")).to.eql(["reboot", "off,off,on,on"]);
    expect(actions("off", "reboot")).to.eql(["reboot", "off,off"]);
  });

  it("never gives a node its storage back as part of a reboot", () => {
    const fabric = `primitive san stonith:fence_mock meta provides=unfencing
      primitive port stonith:fence_mock pcmk_reboot_action=off`;
    const calls = (levels: string, configured: string, asked?: "reboot") =>
      fenceMethodsFor(topology(levels, `${fabric}\nproperty stonith-action=${configured}`).configuration, "n1", asked)
        .flatMap(({ cuts, restores }) => [...cuts, ...restores])
        .map(({ call }) => `${call.action} ${call.device.id}`);
    expect(calls("n1: san,port", "reboot")).to.eql(["off san", "off port"]);
    expect(calls("n1: san,bmc", "reboot")).to.eql(["off san", "off bmc", "on bmc"]);
    expect(calls("n1: san bmc", "off", "reboot")).to.eql(["off san", "reboot bmc"]);
  });

  it("reads back what it prints, whatever the targets", () => {
    const levels = String.raw`feed-a "pattern:^n\\d+ ?$" feed-b pattern:^(a|b)[0-9]$ feed-a 'attr:rack=a "1"' feed-a n1: bmc`;
    const { configuration, problems } = topology(levels);
    expect(problems).to.eql([]);
    expect(configuration.fencingLevels.map(({ target }) => Object.values(target).join())).to.eql([
      ...[".*", String.raw`^n\d+ ?$`, "^(a|b)[0-9]$", 'rack,a "1"', "n1"],
    ]);
    expect(read(printCrm(configuration)).configuration).to.eql(configuration);
  });

  it("gives a node the levels of its name, or else of the first target that fits, or else every device", () => {
    const levels = "attr:rack=1 feed-a pattern:^n[[:digit:]] feed-b n1: bmc n1: feed-a,feed-b";
    const { configuration } = topology(levels, "node n1 rack=1\nnode n2 rack=1\nnode n3 rack=2");
    expect(["n1", "n2", "n3", "m1"].map((node) => ways(configuration, node).join(" "))).to.eql([
      ...["bmc feed-a,feed-b", "feed-a", "feed-b", "feed-a feed-b"],
    ]);
  });

  it("never uses part of a level, nor a device outside the levels", () => {
    const stopped = "primitive idle stonith:fence_mock meta target-role=Stopped";
    expect(isCovered(topology("pattern:n feed-a,bmc feed-b,idle", stopped).configuration, "n2")).to.equal(false);
  });

  it("takes ids and any indexes from JSON, and refuses clashes among them", () => {
    const level = (id: string, index: number, device: string) => ({
      id,
      index,
      target: { node: "n1" },
      devices: [device],
    });
    const withLevels = (...fencingLevels) => readConfiguration({ ...read(DEVICES).configuration, fencingLevels });
    const { configuration } = withLevels(level("last", 9, "feed-a"), level("first", 3, "bmc"));
    expect(ways(configuration, "n1")).to.eql(["bmc", "feed-a"]);
    expect(ways(removeObjects(configuration, ["first"]).configuration, "n1")).to.eql(["feed-a"]);
    expect(withLevels(level("late", 10, "bmc")).problems[0].cause).to.include("fencingLevels[0].index");
    expect(
      validate(withLevels(level("db", 1, "bmc"), level("x", 1, "bmc")).configuration).map(({ cause }) => cause),
    ).to.eql(['The id "db" is used more than once.', "There is more than one fencing level 1 of n1."]);
  });

  for (const [levels, message] of Object.entries({
    "n1: feed-a,fed-b": 'f:1:29: The fencing level 1 of n1 names "fed-b", which does not exist. Did you mean "feed-b"?',
    "n1: bmc db": 'f:1:26: The fencing level 2 of n1 names "db", which is not a fence device.',
    "n1: bmc,bmc": 'f:1:22: The fencing level 1 of n1 names "bmc" twice.',
    "n2: bmc": 'f:1:22: warning: The fencing level 1 of n2 names "bmc", which does not cover that node',
    "n1: feed-a, feed-b": 'f:1:22: "feed-a," is not a list of devices.',
    "n1:bmc": 'f:1:18: "n1:bmc" is not a target',
    "n1: n2: bmc": "f:1:22: Expected a device",
    "n1:": "f:1:18: This fencing_topology statement ends too early.",
    "pattern:n( bmc": 'f:1:18: fencing_topology: "n(" is not a regular expression.',
    "n/1: feed-a": 'f:1:18: "n/1" cannot be the name of a node.',
    [`n1:${" bmc".repeat(10)}`]: "f:1:58: A target can have up to 9 fencing levels.",
    "n1: bmc\nfencing_topology n2: feed-a": 'f:2:18: "fencing_topology" is already defined on line 1. Join',
  })) {
    it(`answers ${JSON.stringify(levels)} with its place and cause`, () => {
      const { problems } = topology(levels);
      expect(problems).to.have.length(1);
      expect(problems[0]).to.include(message);
    });
  }

  describe("when edited", () => {
    const { configuration: base } = topology("n1: bmc feed-a,feed-b");

    it("is replaced whole by an update that has one, and kept by any other", () => {
      const update = read("fencing_topology n1: feed-b n2: feed-a").configuration;
      expect(describeChanges(base, mergeUpdate(base, update))).to.eql([
        "removed fencing level 2 of n1",
        "changed fencing level 1 of n1: feed-b",
        "added fencing level 1 of n2: feed-a",
      ]);
      expect(mergeUpdate(base, emptyConfiguration())).to.eql(base);
    });

    it("loses a level with all of its devices, and cannot lose only some of them", () => {
      const remove = (...ids: string[]) => removeObjects(base, ids);
      expect(remove("feed-a", "feed-b").alsoRemoved).to.eql(["fencing level 2 of n1"]);
      expect(validate(remove("bmc").configuration)).to.eql([]);
      expect(validate(remove("feed-a").configuration)[0].cause).to.include('level 2 of n1 names "feed-a"');
      expect(remove("fencing_topology").configuration).to.eql({ ...base, fencingLevels: [] });
    });
  });
});

describe("the parameters of a fence device", () => {
  for (const bad of ["pcmk_delay_base=n1:soon", "pcmk_delay_base=soon", "pcmk_action_limit=0", "pcmk_on_retries=-1"]) {
    it(`cannot be ${bad}`, () => {
      expect(read(`primitive pdu stonith:fence_mock ${bad}`).problems.join()).to.include("is not a valid value");
    });
  }
});
