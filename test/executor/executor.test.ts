import { expect } from "chai";
import fc from "fast-check";
import { Configuration } from "../../src/cib/configuration.ts";
import { Executor } from "../../src/executor/executor.ts";

/** An executor whose agents end only when the test says so. */
class Bench {
  now = 0;
  readonly launched: string[] = [];
  readonly running = new Map<string, string>();
  readonly executor: Executor;

  constructor(ids: string[], operations = []) {
    const agent = { class: "ocf", provider: "test", type: "any" };
    const resources = ids.map((id) => ({ kind: "primitive", id, agent, operations }));
    this.executor = new Executor(
      "a",
      { configuration: Configuration.parse({ resources }), nodeCount: 1 },
      { instances: [], survivors: [] },
      (effect) => {
        if (effect.type !== "run") return;
        const { resource, operation } = effect.call;
        expect(this.running.has(resource.id), "two operations overlap").to.equal(false);
        const action = operation.action === "monitor" && operation.intervalMs === 0 ? "probe" : operation.action;
        this.running.set(resource.id, action);
        this.launched.push(action);
      },
    );
    this.wait(0);
    while (this.running.size > 0) this.endAll(7);
    this.launched.length = 0;
  }

  ask(id, action, more = {}) {
    this.executor.add(id, { action, why: "test", ...more });
    this.wait(0);
  }

  end(id, rc) {
    this.running.delete(id);
    this.executor.exited(id, { ending: "exited", rc }, { now: this.now, wall: this.now });
    this.wait(0);
  }

  endAll(rc) {
    for (const id of [...this.running.keys()]) this.end(id, rc);
  }

  wait(ms) {
    this.executor.advance((this.now += ms));
  }
}

const MONITOR = [{ name: "monitor", options: { interval: "10s" } }];

describe("a node's lanes", () => {
  it("run what is asked in that order, one at a time, however asking and ending interleave", () => {
    const step = fc.constantFrom("probe", "start", "stop", "refresh", "end well", "end badly");
    const property = fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      const bench = new Bench(["db"]);
      const asked = [];
      for (const each of steps) {
        if (!each.startsWith("end")) {
          asked.push(each === "refresh" ? "probe" : each);
          bench.ask("db", each);
        } else if (bench.running.size > 0) bench.end("db", each === "end well" ? 0 : 1);
      }
      while (bench.running.size > 0) bench.endAll(0);
      expect(bench.launched).to.eql(asked);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("run no agent for a cleanup that has nothing to clean", () => {
    const bench = new Bench(["db"]);
    bench.ask("db", "cleanup");
    expect(bench.launched).to.eql([]);
    expect(bench.executor.instances[0]).to.deep.include({ role: "Stopped", pending: [] });
  });

  it("count a declared failure in its turn, only for what runs, and never in place of a failed stop", () => {
    const bench = new Bench(["db"]);
    const declare = () => bench.ask("db", "probe", { fails: true });
    declare();
    expect(bench.executor.instances[0]).to.deep.include({ role: "Stopped", failures: [] });
    bench.ask("db", "start");
    declare();
    expect(bench.executor.instances[0].failed).to.equal(undefined);
    bench.end("db", 0);
    expect(bench.executor.instances[0].failed).to.include({ action: "monitor", rc: 1, count: 1 });
    bench.ask("db", "stop");
    declare();
    bench.end("db", 1);
    expect(bench.executor.instances[0].failed).to.include({ action: "stop" });
    expect(bench.launched).to.eql(["start", "stop"]);
  });

  it("keep showing a failure until the cleanup's probe has answered", () => {
    const bench = new Bench(["db"]);
    bench.ask("db", "start");
    bench.end("db", 1);
    bench.ask("db", "cleanup");
    expect(bench.executor.instances[0]).to.deep.include({ role: "Started", pending: ["cleanup"] });
    expect(bench.executor.instances[0].failures).to.have.length(1);
    bench.end("db", 7);
    expect(bench.executor.instances[0]).to.deep.include({ role: "Stopped", failures: [], pending: [] });
  });

  it("let no monitors pile up behind a slow one, and report only a result that is new", () => {
    const bench = new Bench(["db"], MONITOR);
    bench.ask("db", "start");
    bench.end("db", 0);
    const healthy = bench.executor.instances;
    bench.wait(60_000);
    bench.end("db", 0);
    expect(bench.launched).to.eql(["start", "monitor"]);
    expect(bench.executor.instances).to.equal(healthy);

    for (let round = 0; round < 3; round++) {
      bench.wait(10_000);
      bench.end("db", 7);
    }
    expect(bench.executor.instances[0].failures.map(({ count }) => count)).to.eql([1]);
  });

  it("limit how many starts run at once, but let a stop past them", () => {
    const ids = Array.from({ length: 100 }, (_, i) => `r${i}`);
    const bench = new Bench(ids);
    for (const id of ids.slice(1)) bench.ask(id, "start");
    expect(bench.running.size).to.equal(64);
    bench.ask("r0", "stop");
    expect(bench.running.get("r0")).to.equal("stop");
  });
});
