import { expect } from "chai";
import { BOX, draw } from "../../src/dashboard/model/drawing.ts";

const graph = (ids, links) => ({ resources: ids.map((id) => ({ id, kind: "primitive" })), links, truncated: false });

describe("the dashboard's dependency graph", () => {
  it("puts what comes first above, with one arrow for a pair", () => {
    const links = [
      { from: "db", to: "web", kind: "order" },
      { from: "db", to: "web", kind: "colocation", score: -5 },
    ];
    const { boxes, arrows } = draw(graph(["web", "db"], links));
    expect(boxes[0].y - boxes[1].y).to.be.above(BOX.height);
    expect(arrows.map(({ label }) => label)).to.deep.equal(["order, apart"]);
  });

  it("draws a cycle, and names that objects have by birth", () => {
    const ids = ["constructor", "__proto__", "toString"];
    const { boxes, arrows } = draw(
      graph(
        ids,
        ids.map((from, n) => ({ from, to: ids[(n + 1) % 3], kind: "order" })),
      ),
    );
    expect(new Set(boxes.map(({ y }) => y)).size).to.equal(3);
    expect(arrows.map(({ path }) => /^M[\d.,LQ ]+$/.test(path))).to.deep.equal([true, true, true]);
  });
});
