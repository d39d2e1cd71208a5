import { expect } from "chai";
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setMeta } from "../../src/cib/edits.ts";
import { openCibFile } from "../../src/client/cib-file.ts";
import { DUMMY, runOurs, SMALL_CIB } from "../support/small-cib.ts";
import { tempDir } from "../support/temp.ts";

function fileWith(text = SMALL_CIB) {
  const path = join(tempDir(), "cib.xml");
  writeFileSync(path, text);
  return path;
}

const mark = async (path: string, name = "mark") => (await openCibFile(path)).edit((c) => setMeta(c, "a", name, "1"));
const read = (path: string) => readFileSync(path, "utf8");

describe("a CIB in a file", () => {
  it("keeps its status, the ids of its pairs, its mode and its links", async () => {
    const path = fileWith();
    chmodSync(path, 0o640);
    symlinkSync(path, `${path}.soft`);
    expect(await mark(`${path}.soft`)).to.include({ version: 6 });
    expect(read(path)).to.include('name="mark"').and.include('<nvpair id="m1"').and.include("<node_state");
    expect([statSync(path).mode & 0o777, lstatSync(`${path}.soft`).isSymbolicLink()]).to.eql([0o640, true]);
    linkSync(path, `${path}.hard`);
    await mark(path, "second");
    expect(read(`${path}.hard`)).to.include('name="second"');
    expect(readdirSync(dirname(path))).to.have.length(3);
  });

  it("loses none of several edits at once", async () => {
    const path = fileWith();
    const names = ["one", "two", "three", "four"];
    await Promise.all(names.map((name) => mark(path, name)));
    for (const name of names) expect(read(path)).to.include(`name="${name}"`);
    expect(read(path)).to.include(' epoch="9"');
  });

  it("reads a pipe once, and does not write to it", async () => {
    const path = join(tempDir(), "pipe");
    execFileSync("mkfifo", [path]);
    const [cib] = await Promise.all([openCibFile(path), writeFile(path, SMALL_CIB.replace("pacemaker-3.9", "none"))]);
    expect([(await cib.configuration()).version, (await cib.scene()).status.nodes.length]).to.eql([5, 1]);
    const refusal = await cib.edit((c) => setMeta(c, "a", "mark", "1")).catch((error) => error);
    expect(refusal.message).to.include("not a regular file");
  });

  it("holds only new mistakes against an edit", async () => {
    const path = fileWith(SMALL_CIB.replace('class="ocf" provider="heartbeat"', 'class="nagios"'));
    await mark(path);
    const cib = await openCibFile(path);
    expect(await cib.edit((c) => ({ ...c, resources: [] })).catch((error) => error.kind)).to.equal("invalid");
  });

  it("lets cibadmin work beside what systole lacks", async () => {
    const bundle = '<bundle id="box"/>';
    const path = fileWith(SMALL_CIB.replace("<resources>", `<resources>${bundle}`));
    const created = await runOurs(["cibadmin", "-C", "-o", "resource", "-X", `<primitive id="c" ${DUMMY}/>`], path);
    expect(created).to.include({ code: 0 });
    expect(read(path)).to.include(bundle).and.include('<primitive id="c"');
  });

  it("names a scope, a flag and a file that are not there", async () => {
    for (const [line, code, named, path = fileWith()] of [
      ["-Q -o resorces", 64, 'Did you mean "resources"'],
      ["-Q -U tony", 64, "-U"],
      ["-Q", 105, "/no/cib.xml", "/no/cib.xml"],
    ] as const) {
      const said = await runOurs(["cibadmin", ...line.split(" ")], path);
      expect([said.code, said.stderr.includes(named)], said.stderr).to.eql([code, true]);
    }
  });
});
