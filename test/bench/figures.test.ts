import { expect } from "chai";
import { formatFigure, median } from "./figures.ts";

describe("a benchmark's figure", () => {
  const verdictOf = (samples: number[], target) =>
    formatFigure({ what: "work", unit: "ms", samples, floor: { what: "floor", samples: [9, 10, 200] }, target })
      .split("\n")
      .at(-1);

  it("is the median of its samples", () => {
    expect(median([100, 9, 20])).to.equal(20);
    expect(median([100, 9, 20, 10])).to.equal(15);
    expect(() => median([])).to.throw("Nothing was measured");
  });

  it("beside a peer gives its worst sample too, and is judged by its median", () => {
    const peer = { what: "peer", samples: [100] };
    const text = formatFigure({ what: "work", unit: "ms", samples: [90, 30, 40], peer, target: { timesPeer: 0.5 } });
    expect(text.split("\n").at(-1)).to.equal("  0.40× as long (worst 0.90×); target ≤ 0.5: met");
  });

  it("is judged before it is rounded", () => {
    expect(verdictOf([13], { timesFloor: 1.3 })).to.equal("  1.30× the floor; target ≤ 1.3: met");
    expect(verdictOf([13.01], { timesFloor: 1.3 })).to.equal("  1.30× the floor; target ≤ 1.3: MISSED");
    expect(verdictOf([13], { atMost: 12 })).to.equal("  13.00 ms; target ≤ 12: MISSED");
    expect(verdictOf([13], { atLeast: 13 })).to.equal("  13.00 ms; target ≥ 13: met");
    expect(verdictOf([12], { atLeast: 13 })).to.equal("  12.00 ms; target ≥ 13: MISSED");
  });
});
