import { expect } from "chai";
import { readDrainOptions } from "../../src/cli/drain-options.ts";
import { boardLines } from "../../src/cli/drain-view.ts";
import { clip, paint, render } from "../../src/cli/output.ts";
import { DEFAULT_DRAIN_OPTIONS } from "../../src/cluster/drains.ts";

describe("the flags of a drain", () => {
  it("take kubectl's spellings", () => {
    expect(readDrainOptions({ gracePeriod: "-1" })).to.eql({ ...DEFAULT_DRAIN_OPTIONS, graceMs: undefined });
    expect(readDrainOptions({ gracePeriod: "0" })).to.include({ graceMs: 0 });
    const options = readDrainOptions({ gracePeriod: "30", ignoreDaemonsets: true, force: true, timeout: 5000 });
    expect(options).to.include({ graceMs: 30_000, ignoreEverywhere: true, force: true, timeoutMs: 5000 });
  });

  it("do not take --yes for --force", () => {
    expect(readDrainOptions({ yes: true })).to.include({ force: false });
  });

  it("are refused when they make no sense", () => {
    expect(() => readDrainOptions({ volumesAtOnce: "0" })).to.throw("from 1 to 1000");
    expect(() => readDrainOptions({ retries: "1.5" })).to.throw("whole number");
    expect(() => readDrainOptions({ detachTimeout: "soon" })).to.throw("takes a duration");
    expect(() => readDrainOptions({ each: true, exec: " " })).to.throw("needs a command");
    expect(() => readDrainOptions({ each: true, exec: "true", wait: false })).to.throw("takes no --no-wait");
  });
});

describe("the board of a drain", () => {
  const departures = [
    { resource: "ip", step: "moved", to: "node1", volumes: [] },
    { resource: "db-1", step: "queued", volumes: ["b"], why: "the budget db" },
    { resource: "db-0", step: "starting", to: "node3", volumes: ["a"] },
    { resource: "logs", step: "staying", volumes: [], why: "it is unmanaged" },
  ];
  const board = (height) => boardLines([{ node: "node2", departures }], height).map((line) => render(line, false));

  it("has a line for each resource, with its step and what it waits for", () => {
    expect(board(5)).to.eql([
      "Draining node2: 1 of 3 have left",
      "  ip    moved to node1",
      "  db-1  queued             waits for the budget db",
      "  db-0  starting on node3  volume a",
      "  logs  staying            it is unmanaged",
    ]);
  });

  it("keeps what is on its way when the terminal is short", () => {
    expect(board(3).slice(1)).to.eql(["  db-0  starting on node3  volume a", "  and 3 more"]);
    expect(board(1)).to.have.length(1);
  });

  it("lets no line wrap or break", () => {
    expect(render(clip(["a\nb", paint("red", "\x1b[2J語語語")], 8), false)).to.equal("a b語語");
  });
});
