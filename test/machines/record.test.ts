import { join } from "node:path";
import { expect } from "chai";
import { tempDir } from "../support/temp.ts";
import { cutOff, stopCleanly } from "./faults.ts";
import { missingFrom, withNumber } from "./ranges.ts";
import { type Entry, note, Record } from "./record.ts";
import { review } from "./round.ts";

function recordOf(...lines: string[]): Record {
  const file = join(tempDir(), "record");
  for (const line of lines) {
    const [kind, ...words] = line.split(" ");
    note(file, kind as Entry["kind"], ...words);
  }
  return new Record(file);
}

describe("the lab's checker", () => {
  it("accepts a start that follows a stop or a power cut", () => {
    const record = recordOf("starting a db", "stopped a db", "starting b db", "off b", "starting c db", "alive c db");
    expect([record.breaches(), record.ownerOf("db")]).to.deep.equal([[], "c"]);
  });

  it("objects to a start beside an owner that is merely silent", () => {
    const record = recordOf("starting a db", "fencing b a", "starting b db");
    expect(record.breaches()).to.deep.equal(["db was started on b while a owned it"]);
  });

  it("objects to an old owner's answer only if the question came after the new start", () => {
    const moved = ["starting a db", "stopped a db", "starting b db"];
    expect(recordOf(...moved, `answered a db ${Date.now() - 60_000}`).breaches()).to.deep.equal([]);
    expect(recordOf(...moved, `answered a db ${Date.now() + 60_000}`).breaches()).to.have.length(1);
  });

  it("names the fences and restarts that no fault excuses", () => {
    const { whole } = recordOf("fencing node2 node1", "starting node2 service1", "starting node2 service3");
    expect(review(whole, [cutOff("node1")])).to.deep.include({
      needlessFences: [],
      needlessRestarts: ["service3 was needlessly started again, on node2"],
    });
    expect(review(whole, [stopCleanly("node1")]).needlessFences).to.deep.equal(["node2 fenced node1 needlessly"]);
  });

  it("finds an edit that is missing among later ones", () => {
    const stored = [1, 2, 2, 4, 5].reduce(withNumber, "");
    expect([stored, missingFrom(stored, [1, 2, 3, 4, 5, 6])]).to.deep.equal(["1-2,4-5", [3, 6]]);
  });
});
