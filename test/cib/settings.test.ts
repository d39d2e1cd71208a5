import { expect } from "chai";
import { valuesOf } from "../../src/cib/attributes.ts";
import type { Configuration } from "../../src/cib/configuration.ts";
import { definitionsFor } from "../../src/cib/define.ts";
import { dependenciesOf } from "../../src/cib/dependencies.ts";
import { fenceMethodsFor } from "../../src/cib/fencing.ts";
import { primitivesOf } from "../../src/cib/resources.ts";
import { clusterSettings, nodeSettings, onFailOf, resourceSettings } from "../../src/cib/settings.ts";
import { INFINITY } from "../../src/cib/values.ts";
import { configuration, group, op, order, primitive, type PrimitiveParts, sets } from "./build.ts";

describe("attribute sets", () => {
  it("rank by score, then by order, under cib-bootstrap-options", () => {
    const values = valuesOf([
      { values: { a: "first", b: "first", c: "first" } },
      { values: { a: "second" } },
      { score: INFINITY, values: { b: "scored", c: "scored" } },
      { id: "cib-bootstrap-options", values: { c: "main" } },
    ]);
    expect(Object.fromEntries(values)).to.deep.equal({ a: "first", b: "scored", c: "main" });
  });
});

describe("settings", () => {
  it("have safe defaults, which also stand in for values that do not read", () => {
    expect(clusterSettings(configuration({ properties: sets({ "stonith-enabled": "flase" }) }))).to.include({
      placementStrategy: "default",
      batchLimit: 0,
      migrationLimit: -1,
      shutdownLock: false,
      startupFencing: true,
      startupProbes: true,
      nodeHealthStrategy: "none",
      fencingEnabled: true,
      fenceAction: "reboot",
      fenceTimeoutMs: 60_000,
      fenceMaxAttempts: 1_000_000,
      concurrentFencing: true,
      watchdogDevice: undefined,
      watchdogTimeoutMs: 5000,
      noQuorumPolicy: "stop",
      nodeTimeoutMs: 3000,
      quorumTimeoutMs: 15_000,
      maintenance: false,
      startFailureIsFatal: true,
      symmetric: true,
      stopAll: false,
      stopRemoved: true,
      historyLimit: 100,
      backupSchedule: "@daily",
      backupLimit: 30,
      lockAuditSchedule: "*/15 * * * *",
    });
  });

  it("take either spelling, and prefer the newer", () => {
    const properties = sets({ "stonith-timeout": "5", "fencing-timeout": "7", "stop-orphan-resources": "no" });
    expect(clusterSettings(configuration({ properties }))).to.include({ fenceTimeoutMs: 7000, stopRemoved: false });
  });

  it("are read once per configuration", () => {
    const once = configuration();
    expect(clusterSettings(once)).to.equal(clusterSettings(once));
  });

  it("know a node's standby, and nothing of a node without an entry", () => {
    const nodes = configuration({
      nodes: [{ name: "n1", attributes: sets({ standby: "on", rack: "4" }), utilization: [] }],
    });
    expect(nodeSettings(nodes, "n1")).to.include({ standby: true, maintenance: false });
    expect(nodeSettings(nodes, "n1").attributes.get("rack")).to.equal("4");
    expect(nodeSettings(nodes, "constructor")).to.include({ standby: false });
  });

  function ofMember(own: PrimitiveParts["meta"], inherited: PrimitiveParts["meta"], rest: Partial<Configuration> = {}) {
    const whole = configuration({
      resources: [group("g", [primitive("a", { meta: own })], { meta: inherited })],
      ...rest,
    });
    const [{ primitive: member, parents }] = primitivesOf(whole);
    return resourceSettings(whole, member, parents);
  }

  it("come from a resource, else its group, else rsc_defaults", () => {
    const settings = ofMember(
      { "target-role": "Started" },
      { "target-role": "Stopped", priority: "2" },
      { resourceDefaults: sets({ priority: "3", "resource-stickiness": "inf" }) },
    );
    expect(settings).to.include({ targetRole: "Started", priority: 2, stickiness: INFINITY, managed: true });
  });

  it("make a resource in maintenance unmanaged, whatever is-managed says", () => {
    expect(ofMember({ "is-managed": "true" }, { maintenance: "true" })).to.include({ managed: false });
    expect(ofMember({ maintenance: "false" }, { maintenance: "true" })).to.include({ managed: true });
    const properties = sets({ "maintenance-mode": "true" });
    expect(ofMember({ maintenance: "false" }, {}, { properties })).to.include({ managed: false, maintenance: true });
  });

  it("take on-fail from the operation that failed, else from op_defaults", () => {
    const db = primitive("db", { ops: [op("monitor", { interval: "1min", "on-fail": "block" })] });
    const whole = configuration({ resources: [db], operationDefaults: sets({ "on-fail": "standby" }) });
    expect(onFailOf(whole, db, "monitor", 60_000)).to.equal("block");
    expect(onFailOf(whole, db, "monitor", 0)).to.equal("standby");
    expect(onFailOf(whole, db, "stop", 0)).to.equal(undefined);
    expect(onFailOf(configuration({ resources: [db] }), db, "start", 0)).to.equal(undefined);
  });
});

describe("definitions", () => {
  const define = (parts: PrimitiveParts, rest: Partial<Configuration> = {}, node = "n1") =>
    definitionsFor(configuration({ resources: [primitive("db", parts)], ...rest }), node).get("db")!;

  it("time an operation by its own line, else op_defaults, else 20 s", () => {
    const ops = [op("start", { timeout: "90", "start-delay": "500ms" })];
    expect(define({ ops }).operations.start).to.include({ timeoutMs: 90_000, startDelayMs: 500, intervalMs: 0 });
    expect(define({ ops }).operations.stop.timeoutMs).to.equal(20_000);
    const { operations } = define({ ops }, { operationDefaults: sets({ timeout: "1min", interval: "5s" }) });
    expect(operations.stop).to.include({ timeoutMs: 60_000, intervalMs: 0 });
  });

  it("time a probe by its own line, else by the most frequent monitor", () => {
    const ops = [
      op("monitor", { interval: "60", timeout: "50" }),
      op("monitor", { interval: "10", timeout: "5", depth: "10", "start-delay": "1min" }),
      op("monitor", { interval: "1", timeout: "1", enabled: "false" }),
    ];
    const probe = { action: "monitor", intervalMs: 0, timeoutMs: 5000, startDelayMs: 0, parameters: {} };
    expect(define({ ops }).operations.probe).to.deep.equal(probe);
    const own = op("monitor", { interval: "0", timeout: "7" });
    expect(define({ ops: [...ops, own] }).operations.probe.timeoutMs).to.equal(7000);
  });

  it("list the enabled recurring monitors, with their check levels however spelled", () => {
    const ops = [
      op("monitor", { interval: "1", depth: "10" }),
      op("monitor", { interval: "2", role: "Stopped" }, { OCF_CHECK_LEVEL: "20" }),
      op("monitor", { interval: "3" }, { depth: "10" }),
      op("monitor", { interval: "4", enabled: "false" }),
      op("monitor", { interval: "0" }),
    ];
    const { monitors } = define({ ops });
    expect(monitors.map(({ intervalMs, role, parameters }) => [intervalMs, role, parameters.OCF_CHECK_LEVEL])).to.eql([
      [1000, "Started", "10"],
      [2000, "Stopped", "20"],
      [3000, "Started", "10"],
    ]);
  });

  it("keep monitoring what is unmanaged, but nothing in maintenance", () => {
    const ops = [op("monitor", { interval: "10" })];
    const nodes = [{ name: "n1", attributes: sets({ maintenance: "on" }), utilization: [] }];
    const summary = ({ managed, monitors }: ReturnType<typeof define>) => [managed, monitors.length];
    expect(summary(define({ ops, meta: { "is-managed": "false" } }))).to.eql([false, 1]);
    expect(summary(define({ ops, meta: { maintenance: "true" } }))).to.eql([false, 0]);
    expect(summary(define({ ops }, { properties: sets({ "maintenance-mode": "true" }) }))).to.eql([false, 0]);
    expect(summary(define({ ops }, { nodes }, "n1"))).to.eql([false, 0]);
    expect(summary(define({ ops }, { nodes }, "n2"))).to.eql([true, 1]);
  });

  it("hand a group's parameters down, under any name", () => {
    const member = primitive("constructor", { params: { a: "own" } });
    const whole = configuration({ resources: [group("g", [member], { params: { a: "g", toString: "g" } })] });
    expect(definitionsFor(whole, "n1").get("constructor")?.parameters).to.deep.equal({ a: "own", toString: "g" });
  });
});

describe("dependencies", () => {
  const pairs = (...constraints: Configuration["constraints"]) => {
    const resources = [group("g", ["a", "b"]), primitive("x"), primitive("y")];
    return dependenciesOf(configuration({ resources, constraints })).map(({ first, then }) => `${first}<${then}`);
  };

  it("run through a group, and join it at its ends", () => {
    expect(pairs(order("o1", "x", "g"), order("o2", "g", "y"))).to.have.members(["a<b", "x<a", "b<y"]);
  });

  it("follow a symmetrical order of stops backwards", () => {
    expect(pairs(order("o", "x", "g", { firstAction: "stop" }))).to.have.members(["a<b", "b<x"]);
  });

  it("leave out orders that say nothing of stopping, and list a pair once", () => {
    const oneWay = order("o1", "x", "y", { symmetrical: false });
    expect(pairs(oneWay, order("o2", "x", "y", { thenAction: "stop" }), order("o3", "a", "b"))).to.eql(["a<b"]);
  });

  it("include an optional order, unless it would close a cycle", () => {
    const strength = "Optional";
    expect(pairs(order("o1", "x", "y", { strength }), order("o2", "b", "a", { strength }))).to.eql(["a<b", "x<y"]);
  });
});

describe("fence calls", () => {
  const device = (id: string, params: PrimitiveParts["params"], meta?: PrimitiveParts["meta"]) =>
    primitive(id, { agent: "stonith:fence_local", params, meta });

  const fenceCallsFor = (whole: Configuration, node: string) =>
    fenceMethodsFor(whole, node).map(({ cuts }) => cuts[0].call);

  it("use only the devices that cover the target", () => {
    const resources = [
      primitive("db"),
      device("listed", { pcmk_host_list: "n1, n2" }),
      device("others", { pcmk_host_list: "n10 n2" }),
      device("mapped", { pcmk_host_map: "n2:1;n1:Plug\\ 2,3" }),
      device("unreadable", { pcmk_host_map: "n2" }),
      device("empty", { pcmk_host_check: "static-list" }),
      device("unchecked", { pcmk_host_check: "none", pcmk_host_map: "n2:1" }),
      device("any", {}),
      device("stopped", {}, { "target-role": "Stopped" }),
    ];
    const calls = fenceCallsFor(configuration({ resources }), "n1");
    expect(calls.map((call) => `${call.device.id} ${call.plug}`)).to.eql([
      "listed n1",
      "mapped Plug 2,3",
      "unchecked n1",
      "any n1",
    ]);
  });

  it("take the cluster's action, and a device's own timeout for that action", () => {
    const resources = [device("slow", { pcmk_off_timeout: "2min" }), device("usual", { pcmk_reboot_timeout: "1" })];
    const properties = sets({ "stonith-action": "off", "stonith-timeout": "30" });
    const calls = fenceCallsFor(configuration({ resources, properties }), "n1");
    expect(calls.map(({ action, timeoutMs }) => `${action} ${timeoutMs}`)).to.eql(["off 120000", "off 30000"]);
  });
});
