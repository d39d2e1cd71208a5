import { getHeapStatistics } from "node:v8";
import { expect } from "chai";
import { compactHeap, isWorthCompacting } from "../../src/daemon/thrift.ts";

describe("a daemon's heap", () => {
  const compacted = { atMs: 0, cpuMs: 1000, usedBytes: 15e6, heldBytes: 16e6 };
  const last = { atMs: 57_000, cpuMs: 2000, usedBytes: 19e6, heldBytes: 21e6 };
  const resting = { ...last, atMs: 60_000, cpuMs: 2030 };

  it("is compacted at the first rest, and again once it has grown", () => {
    expect(isWorthCompacting(resting, last, undefined)).to.equal(true);
    expect(isWorthCompacting(resting, last, compacted)).to.equal(true);
    expect(isWorthCompacting({ ...resting, heldBytes: 17e6 }, last, compacted)).to.equal(false);
  });

  it("is left alone while the daemon works, when it is large, and soon after the last time", () => {
    expect(isWorthCompacting({ ...resting, cpuMs: 2500 }, last, undefined)).to.equal(false);
    expect(isWorthCompacting({ ...resting, usedBytes: 100e6, heldBytes: 120e6 }, last, undefined)).to.equal(false);
    expect(isWorthCompacting(resting, last, { ...compacted, atMs: 50_000 })).to.equal(false);
  });

  it("gives back the pages that a few survivors are strewn over", async () => {
    let records = Array.from({ length: 1e6 }, (_, number) => ({ number }));
    records = records.filter(({ number }) => number % 100 === 0);
    const heldBytes = getHeapStatistics().total_physical_size;
    await compactHeap();
    expect(getHeapStatistics().total_physical_size).to.be.below(heldBytes - 20e6);
    expect(records).to.have.length(1e4);
  });
});
