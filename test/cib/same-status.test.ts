import { expect } from "chai";
import { isSameStatus } from "../../src/cib/same-status.ts";

const failure = { action: "monitor", intervalMs: 1000, count: 1, at: 5, seenAt: 6, ending: "exited", rc: 7 };
const instance = {
  ...{ resource: "db", agent: "ocf:test:db", role: "Started", cloned: true, awaits: "n2", pending: ["stop"] },
  ...{ parameters: { port: "1" }, reloadable: ["port"], migration: { source: "n2", target: "n1" } },
  ...{ failed: failure, failures: [failure] },
};
const node = {
  ...{ name: "n1", state: "online", leaving: false, fenceable: true, accountedFor: true, leads: true, unfenced: true },
  ...{ locks: [{ resource: "db", since: 1 }], eviction: { resources: ["db"], graceMs: 1 } },
  ...{ machine: { cores: 1, memoryBytes: 1 }, attributes: { site: "a" }, instances: [instance] },
};
const TEXT = JSON.stringify({
  quorum: true,
  tickets: [{ name: "t", granted: true }],
  formerDependencies: [{ first: "a", then: "b" }],
  nodes: [node],
});

describe("two statuses", () => {
  it("are the same when each was read from the same text", () => {
    expect(isSameStatus(JSON.parse(TEXT), JSON.parse(TEXT))).to.equal(true);
  });

  it("differ when any one value does", () => {
    const values = [...TEXT.matchAll(/(?<=[:[])("[^"]*"|\d+|true|false)/g)];
    expect(values).to.have.length.above(40);
    for (const { 0: value, index } of values) {
      const other = `${TEXT.slice(0, index)}"other"${TEXT.slice(index + value.length)}`;
      expect(isSameStatus(JSON.parse(TEXT), JSON.parse(other)), other).to.equal(false);
    }
  });
});
