import { expect } from "chai";
import { valuesOf } from "../../src/cib/attributes.ts";
import type { Configuration } from "../../src/cib/configuration.ts";
import { removeObjects, setMeta, setNodeAttribute } from "../../src/cib/edits.ts";
import { findResource } from "../../src/cib/resources.ts";
import { DEFAULT_DRAIN_OPTIONS } from "../../src/cluster/drains.ts";
import { calendar } from "../../src/daemon/calendar.ts";
import { simulated } from "../support/simulated.ts";

const BASE = `primitive power stonith:fence_model
  primitive db ocf:test:service
  location db-home db 100: node2`;

/** The simulator's clock starts at midnight in UTC, which is 09:00 in Tokyo. */
const window = (words: string, second: number, seconds: number) =>
  `window ${words} cron="${second} 0 9 * * *" time-zone=Asia/Tokyo duration=${seconds}s`;

function cluster(...statements: string[]) {
  const happened: string[] = [];
  const made = simulated([BASE, ...statements].join("\n"), {
    before(world) {
      const record = world.record.bind(world);
      world.calendar = calendar;
      world.record = (machine, happening) => {
        if (happening.type === "window") happened.push(`${happening.window} ${happening.state}`);
        record(machine, happening);
      };
    },
  });
  const { world, complete } = made;
  const ledger = () => world.controller.disk.ledger;
  const configuration = () => ledger().edition.configuration;
  return {
    ...made,
    happened,
    ledger,
    configuration,
    to: (second: number) => world.clock.run(second * 1000 - world.clock.now),
    edit: (change: (old: Configuration) => Configuration) =>
      complete(world.operator.edit("edit", change, world.clock.now + 10_000)),
    attributes(node: string) {
      const values = valuesOf(configuration().nodes.find(({ name }) => name === node)?.attributes ?? []);
      return ["cordoned", "maintenance"].filter((name) => values.has(name));
    },
    maintenanceOf: (id: string) => valuesOf(findResource(configuration(), id).meta).get("maintenance"),
  };
}

describe("a maintenance window", () => {
  it("drains its node on time, with its options, and gives it back", () => {
    const { to, hosts, attributes, overview, happened, ledger } = cluster(window("w drain node=node2 retries=7", 8, 5));
    to(7.9);
    expect([hosts("db"), attributes("node2")]).to.eql([["node2"], []]);
    to(8.2);
    expect(attributes("node2")).to.eql(["cordoned"]);
    to(12);
    expect(hosts("db")).to.have.length(1).and.not.include("node2");
    expect(ledger().drains[0].options).to.eql({ ...DEFAULT_DRAIN_OPTIONS, retries: 7 });
    expect(overview().windows[0]).to.deep.include({
      openUntil: "2030-01-01T00:00:13.000Z",
      nextOpenings: [2, 3, 4].map((day) => `2030-01-0${day}T00:00:08.000Z`),
    });
    to(16);
    expect([hosts("db"), attributes("node2"), happened]).to.eql([["node2"], [], ["w opened", "w closed"]]);
  });

  for (const killedAt of [7.9, 8.002, 8.01, 9]) {
    it(`opens once if the controller is lost at ${killedAt} s`, () => {
      const { to, when, attributes, ledger } = cluster(window("w maintenance node=node3", 8, 10));
      to(killedAt);
      when("kill node1");
      to(17);
      expect(attributes("node3")).to.eql(["maintenance"]);
      to(19);
      expect([attributes("node3"), ledger().edition.version]).to.eql([[], 3]);
    });
  }

  it("opens late after the whole cluster was down, unless its time is up", () => {
    const { to, when, hosts, happened, ledger } = cluster(
      window("late drain node=node2", 8, 30),
      window("missed maintenance node=node3", 8, 2),
    );
    when("kill node1; kill node2; kill node3");
    to(12);
    when("boot node1 node2 node3");
    to(25);
    expect(happened.filter((each) => each !== "late hindered")).to.eql(["late opened"]);
    expect(hosts("db")).to.have.length(1).and.not.include("node2");
    expect(ledger().drains[0].outcome.type).to.equal("done");
  });

  it("is not repeated by a controller whose clock is behind, nor by a rollback", () => {
    const { world, to, when, edit, configuration, happened } = cluster(
      window("a maintenance node=node3", 6, 1),
      window("b maintenance resource=db", 6, 50),
    );
    const earlier = configuration();
    to(8);
    edit((old) => removeObjects(old, ["b"]).configuration);
    to(9);
    edit(() => earlier);
    for (const node of ["node2", "node3"]) world.machine(node).wallStepMs = -8000;
    when("kill node1");
    to(18);
    expect(happened).to.eql(["a opened", "b opened", "a closed", "b closed"]);
  });

  it("hands over to one that overlaps it, and puts back the values that it found", () => {
    const { to, maintenanceOf } = cluster(
      "primitive ip ocf:test:service meta maintenance=no\nprimitive web ocf:test:service\ngroup site ip web",
      window("a maintenance resource=site", 6, 2),
      window("b maintenance resource=site", 7, 3),
    );
    const values = () => ["site", "ip", "web"].map(maintenanceOf);
    to(9);
    expect(values()).to.eql(["true", "true", undefined]);
    to(11);
    expect(values()).to.eql([undefined, "no", undefined]);
  });

  it("leaves what the operator set before it, or set anew during it", () => {
    const { to, edit, ask, attributes, maintenanceOf } = cluster(
      "node node1 attributes cordoned=on",
      window("a drain node=node1", 6, 6),
      window("b maintenance resource=db", 6, 6),
      window("c drain node=node3", 6, 6),
    );
    to(8);
    edit((old) => setMeta(old, "db", "maintenance", "false"));
    to(9);
    edit((old) => setMeta(old, "db", "maintenance", "true"));
    expect(ask({ type: "drain", node: "node3", options: DEFAULT_DRAIN_OPTIONS })).to.include({ type: "done" });
    to(13);
    expect([attributes("node1"), maintenanceOf("db"), attributes("node3")]).to.eql([
      ["cordoned"],
      "true",
      ["cordoned"],
    ]);
  });

  it("cancels its drain when it is deleted", () => {
    const { world, to, edit, attributes, ledger } = cluster(window("w drain node=node2", 6, 50));
    world.conductOf = ({ operation }) => (operation.action === "stop" ? { takesMs: 5000 } : undefined);
    to(7);
    edit((old) => removeObjects(old, ["w"]).configuration);
    to(8);
    expect([attributes("node2"), ledger().drains[0].outcome.type]).to.eql([[], "cancelled"]);
  });

  it("says why its drain is refused, and begins it once it can", () => {
    const { to, edit, hosts, attributes, overview, happened } = cluster(
      "node node1 attributes standby=on\nnode node3 attributes standby=on",
      window("w drain node=node2", 6, 50),
    );
    to(8);
    expect([attributes("node2"), happened]).to.eql([[], ["w opened", "w hindered"]]);
    expect(overview().warnings.join()).to.match(/The window w is open, but has not taken effect: .*db/);
    edit((old) => setNodeAttribute(old, "node3", "standby", undefined));
    to(12);
    expect([hosts("db"), overview().warnings]).to.eql([["node3"], []]);
  });

  it("is not held open by a clock that was days ahead", () => {
    const { world, to, attributes, happened } = cluster(window("w maintenance node=node3", 8, 2));
    to(6);
    world.machine("node1").wallStepMs = 3 * 86_400_000;
    to(9);
    world.machine("node1").wallStepMs = 2000;
    to(11);
    expect([attributes("node3"), happened]).to.eql([[], ["w opened", "w closed"]]);
  });
});
