import { expect } from "chai";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as library from "../../src/library/index.ts";
import { SMALL_CIB } from "../support/small-cib.ts";
import { tempDir } from "../support/temp.ts";

const { connect, simulate, SystoleError } = library;
const CIB = SMALL_CIB.replace("<cib ", '<cib have-quorum="1" ');
const textOf = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const startsOf = ({ actions }) => actions.filter(({ action }) => action === "start").map(({ resource }) => resource);

describe("the library, without a cluster", () => {
  it("exports these names, which must stay for ever", () => {
    expect(Object.keys(library)).to.have.members(["connect", "simulate", "SystoleError"]);
    const declared = [...textOf("src/library/api.d.ts").matchAll(/^export \w+ (?:\{ )?(\w+)/gm)].map(
      ([, name]) => name,
    );
    const types = `Change Cluster Configuration ConnectOptions Edit EditOptions ErrorKind Explanation Forecast Goal
      HistoryEntry Input Problem ResourceStatus Status Step Suppositions`;
    expect(declared).to.have.members([...Object.keys(library), ...types.split(/\s+/)]);
  });

  it("simulates a text, and a file as Windows saves it", async () => {
    const file = join(tempDir(), "cib.xml");
    writeFileSync(file, `\ufeff${CIB.replaceAll("\n", "\r\n")}`, "utf16le");
    const forecast = await simulate(CIB);
    expect(startsOf(forecast)).to.eql(["b"]);
    expect(await simulate({ file })).to.eql(forecast);
  });

  it("supposes a standby, a load and a time", async () => {
    expect(startsOf(await simulate(CIB, { nodeStandby: ["n1"] }))).to.eql([]);
    const load = "primitive c ocf:systole:dummy\nlocation late c rule -inf: date lt 2040-01-01";
    expect(startsOf(await simulate(CIB, { load, now: new Date("2039-01-01") }))).to.eql(["b"]);
    expect(startsOf(await simulate(CIB, { load, now: new Date("2041-01-01") }))).to.have.members(["b", "c"]);
  });

  it("gives the warnings of a load with their place", async () => {
    const { warnings } = await simulate(CIB, { load: "\nprimitive c ocf:nobody:nothing" });
    expect(warnings.at(-1).at).to.include({ file: "the text", line: 2 });
  });

  const REFUSALS = [
    ["a directory with no cluster", () => connect({ dir: tempDir() }), "unreachable", "There is no cluster in"],
    ["a mistyped option", () => connect({ timeout: 5 }), "usage", '"timeout"'],
    ["a timeout that is no number", () => connect({ timeoutMs: NaN }), "usage", "options.timeoutMs"],
    ["an empty directory name", () => connect({ dir: "" }), "usage", "options.dir"],
    ["bytes for a text", () => simulate(Buffer.from(CIB)), "usage", "cib"],
    ["a missing file", () => simulate({ file: "/no/such.xml" }), "unreadable", "there is no such file"],
    ["half a CIB", () => simulate(CIB.slice(0, 400)), "unreadable", "Cannot read the text"],
    ["a node for a list", () => simulate(CIB, { nodeFail: "n1" }), "usage", "suppositions.nodeFail"],
    ["a date that is none", () => simulate(CIB, { now: new Date("soon") }), "usage", "suppositions.now"],
    ["an unknown node", () => simulate(CIB, { nodeFail: ["n2"] }), "no-such-object", '"n2"'],
  ] as const;
  for (const [what, call, kind, words] of REFUSALS) {
    it(`refuses ${what}`, async () => {
      const error = await call().catch((thrown) => thrown);
      expect(error).to.be.instanceOf(SystoleError).and.include({ kind });
      expect(error.message).to.include(words);
    });
  }
});

describe("the manifest", () => {
  it("has a lockfile that names no registry", () => {
    expect(textOf("package-lock.json")).not.to.include('"resolved"');
  });
});
