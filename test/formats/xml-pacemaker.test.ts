import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { readSource } from "../../src/formats/read.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { readCib } from "../../src/formats/xml/read.ts";
import { describeCases } from "../conformance/cases.ts";
import { coreCases, input } from "../support/formats.ts";
import { needs } from "../support/needs.ts";
import { cibDifferences } from "../support/same-cib.mjs";

const INPUTS = join(import.meta.dirname, "../inputs");
/** `NAME.expected.xml` is what crmsh makes of `NAME.crm`. */
const NAMES = readdirSync(INPUTS).flatMap((file) => /^(.*)\.expected\.xml$/.exec(file)?.[1] ?? []);

const errorsAmong = (problems) => problems.filter(({ severity }) => severity === "error").map(formatProblem);

function fromCrm(text: string, name = "text") {
  const draft = readSource({ name, text });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  expect(errorsAmong([...draft.problems, ...problems])).to.deep.equal([]);
  return configuration;
}

function fromXml(text: string, name = "xml") {
  const { configuration, problems } = readCib({ name, text });
  expect(errorsAmong(problems)).to.deep.equal([]);
  return configuration;
}

describe("CIB XML, beside Pacemaker's tools", () => {
  for (const name of NAMES) {
    it(`says of ${name}.crm what crmsh says`, () => {
      const printed = printCib(fromCrm(input(`${name}.crm`)));
      expect(cibDifferences(input(`${name}.expected.xml`), printed, { subset: true })).to.deep.equal([]);
    });
  }

  it("keeps its meaning through crm text", () => {
    for (const file of ["pcs-leftover-ban.xml", ...NAMES.map((name) => `${name}.expected.xml`)]) {
      const printed = printCib(fromCrm(printCrm(fromXml(input(file)))));
      expect(cibDifferences(input(file), printed), file).to.deep.equal([]);
    }
  });

  it("passes the schema", function () {
    needs(this, "crm_simulate");
    const awkward = `property stonith-enabled=false
      node 1: 9lives attributes "a b"=1
      primitive é Dummy params "a/b"=1 "a:b"=2 op monitor role=promoted enabled=yes start-delay=1 interval-origin=02:00
      primitive b Dummy params fake=1 params fake=2
      primitive b-instance_attributes Dummy
      location l { é b } role=Started rule 1: defined x rule 2: date spec hours=1`;
    for (const text of [awkward, ...NAMES.map((name) => input(`${name}.crm`))]) {
      const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
      const run = spawnSync("crm_verify", ["--xml-pipe"], { input: printCib(fromCrm(text)), encoding: "utf8", env });
      expect(run.status, run.stderr).to.be.oneOf([0, 78]);
      expect(run.stderr).not.to.match(/validity|schema|parse/i);
    }
  });
});

describeCases("the configurations of Pacemaker's regression cases", () => {
  let cases;
  before(() => {
    cases = coreCases()
      .map(({ name, text }) => ({ name, text, configuration: fromXml(text, name) }))
      .map((each) => ({ ...each, printed: printCib(each.configuration) }));
  });

  it("read back the same from XML", () => {
    const changed = cases.filter(({ configuration, printed }) => !isDeepStrictEqual(fromXml(printed), configuration));
    expect(changed.map(({ name }) => name)).to.deep.equal([]);
  });

  it("keep their meaning through crm text", () => {
    const differences = cases.flatMap(({ name, text, configuration }) =>
      cibDifferences(text, printCib(fromCrm(printCrm(configuration), name))).map((line) => `${name}: ${line}`),
    );
    expect(differences).to.deep.equal([]);
  });
});
