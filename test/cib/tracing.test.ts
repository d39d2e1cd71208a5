import { expect } from "chai";
import { findResource } from "../../src/cib/resources.ts";
import { withoutTracing, withTracing } from "../../src/cib/tracing.ts";
import { Configuration } from "../../src/cib/configuration.ts";
import { operationsOf } from "../../src/cib/operations.ts";

const agent = { class: "ocf", provider: "systole", type: "stateful" };
const operations = [
  { name: "monitor", options: { interval: "10s", timeout: "45s" } },
  { name: "start", options: { timeout: "1m" } },
];
const plain = Configuration.parse({ resources: [{ kind: "primitive", id: "db", agent, operations }] });

const trace = (configuration, traced, directory?: string) =>
  withTracing(configuration, findResource(configuration, "db") as never, traced, directory);

function tracedIn(configuration) {
  return operationsOf(configuration, findResource(configuration, "db") as never)
    .filter(({ parameters }) => parameters.trace_ra === "1")
    .map(({ action, intervalMs, timeoutMs }) => `${action} ${intervalMs} ${timeoutMs}`);
}

describe("tracing an agent", () => {
  it("covers start, stop and all that is configured, and is undone whole", () => {
    const traced = trace(plain, {}, "/var/log/traces");
    expect(tracedIn(traced)).to.eql(["monitor 10000 45000", "start 0 60000", "stop 0 20000"]);
    expect(withoutTracing(traced, "db", {})).to.eql(plain);
  });

  it("covers promote and demote in a promotable clone", () => {
    const clone = { kind: "clone", id: "c", meta: [{ values: { promotable: "true" } }], child: plain.resources[0] };
    const traced = trace(Configuration.parse({ resources: [clone] }), {});
    expect(tracedIn(traced)).to.include.members(["promote 0 20000", "demote 0 20000"]);
  });

  it("leaves a probe the timeout that it borrows", () => {
    const traced = trace(plain, { name: "monitor", interval: "0" });
    expect(tracedIn(traced)).to.eql(["monitor 0 45000"]);
    expect(withoutTracing(traced, "db", {})).to.eql(plain);
  });

  it("keeps the monitors that a template lends", () => {
    const resources = [{ kind: "primitive", id: "db", agent, template: "t" }];
    const traced = trace(Configuration.parse({ templates: [{ id: "t", agent, operations }], resources }), {
      name: "monitor",
      interval: "0",
    });
    const all = operationsOf(traced, findResource(traced, "db") as never);
    expect(all.map(({ action, intervalMs }) => `${action} ${intervalMs}`)).to.include("monitor 10000");
    expect(tracedIn(traced)).to.eql(["monitor 0 45000"]);
  });
});
