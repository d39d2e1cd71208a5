import { expect } from "chai";
import { readdirSync, readFileSync } from "node:fs";
import type { Configuration } from "../../src/cib/configuration.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { rehearse } from "../../src/client/load.ts";
import { selectStatements } from "../../src/client/picking.ts";
import { proposeLoad, proposeRevision } from "../../src/client/proposals.ts";
import { printCrm, printStatements } from "../../src/formats/crm/printer.ts";
import { readCrm, readCrmArguments } from "../../src/formats/crm/read.ts";
import { outline } from "../cib/build.ts";

function load(text: string, base = emptyConfiguration()): Configuration {
  const { drafts, apply } = proposeLoad("update", [{ name: "f", text }]);
  const { configuration, problems } = apply(base);
  const errors = [...drafts[0].problems, ...problems].filter(({ severity }) => severity === "error");
  expect(errors.map(formatProblem)).to.eql([]);
  return configuration;
}

const flat = (configuration: Configuration) =>
  printCrm(configuration)
    .replace(/ \\\n\t/g, " ")
    .replaceAll("ocf:heartbeat:", "")
    .trim();

describe("crm text, for clones, sets and the like", () => {
  for (const [text, printed = text] of [
    ["primitive a Dummy\nms m a meta notify=true", "primitive a Dummy\nclone m a meta notify=true promotable=true"],
    ["primitive a Dummy\ngroup g a\nclone c g description=x params p=1"],
    ["rsc_template t Dummy utilization cpu=1 op monitor interval=5\nprimitive a @t params p=1"],
    ["tag t: a b", "tag t a b"],
    ["node n utilization cpu=4 attributes a=b", "node n attributes a=b utilization cpu=4"],
    ["primitive a Dummy params 2: rule #uname eq n p=1 params p=2 meta rule date spec hours=9-16 priority=1"],
    [
      "primitive a Dummy params rule date spec hours=9 hours=1",
      'primitive a Dummy params rule date spec hours=9 "hours"=1',
    ],
    ["property late: rule date in start=2030-01-01 months=2 maintenance-mode=true"],
    [String.raw`location l /^a\.(.*)/ resource-discovery=never role=Promoted rule 1: x eq param{p}`],
    ["location l {(a b) c:Master} 5: n", "location l { ( a b ) c:Promoted } 5: n"],
    [
      "colocation c inf: a:Slave b:Master node-attribute=rack",
      "colocation c inf: a:Unpromoted b:Promoted node-attribute=rack",
    ],
    ["colocation c inf: ( a b sequential=true )"],
    ["colocation c inf: a b sequential=false c", "colocation c inf: ( a b c )"],
    ["order o Serialize: [ a b sequential=true ] c d ( e f sequential=true ) symmetrical=false"],
    ["order o Mandatory: a:promote b:start c:start"],
    ["rsc_ticket t site: a:Promoted loss-policy=demote"],
    ["rsc_ticket t site: a b"],
  ]) {
    it(`reads and prints ${JSON.stringify(text)}`, () => {
      const configuration = load(text);
      expect(flat(configuration)).to.equal(printed);
      expect(load(printCrm(configuration))).to.eql(configuration);
    });
  }

  it("divides resources into sets as crmsh does", () => {
    const [{ sets }] = load("order o [ a b ] m:promote c:start d:start e").constraints;
    expect(sets).to.eql([
      { resources: ["a", "b"], sequential: false, requireAll: false },
      { resources: ["m"], action: "promote" },
      { resources: ["c", "d"], action: "start" },
      { resources: ["e"] },
    ]);
  });

  it("clones what the cluster has, and updates it within the clone", () => {
    const base = load("primitive a Dummy\nprimitive b Dummy\ngroup g a b");
    const cloned = load("primitive a Dummy p=1\nclone c g", base);
    expect(outline(cloned)).to.equal("c[g(a b)]");
    expect(flat(load("primitive b Dummy p=2", cloned))).to.contain("a Dummy params p=1\nprimitive b Dummy params p=2");
  });

  it("keeps a rule away from the defaults that have none", () => {
    const text = "rsc_defaults priority=1\nrsc_defaults 5: rule date spec hours=9 priority=2";
    const { resourceDefaults } = load(text, load(text));
    expect(resourceDefaults.map(({ rule, values }) => [rule !== undefined, values.priority])).to.eql([
      [false, "1"],
      [true, "2"],
    ]);
  });

  it("copies what a reference names: earlier, later or in the cluster", () => {
    const base = load("primitive old Dummy meta $id=usual priority=1\nlocation l old rule $id=r 5: defined x");
    const text = `primitive a Dummy params $id-ref=b meta $id-ref=usual operations $id-ref=ops
      primitive b Dummy params @port @port:other operations $id=ops op start
      primitive c Dummy params $port:p=80
      location m a rule $id-ref=r`;
    expect(flat(load(text, base)))
      .to.contain("primitive a Dummy params p=80 other=80 meta priority=1 op start\n")
      .and.to.contain("location m a rule 5: defined x");
  });

  it("refuses references that multiply a text", () => {
    const users = Array.from({ length: 1000 }, (_, n) => `primitive r${n} Dummy params $id-ref=big`);
    const draft = readCrm({ name: "f", text: [...users, `primitive big Dummy p=${"x".repeat(60_000)}`].join("\n") });
    expect(draft.resolve(emptyConfiguration()).problems.map(formatProblem).join()).to.contain("more than the limit");
  });

  it("takes XML and brackets on the command line", () => {
    const printed = (...args: string[]) => flat(readCrmArguments(args).resolve(emptyConfiguration()).configuration);
    expect(printed("order", "o", "(", "a", "b", ")", "c")).to.equal("order o Mandatory: ( a b ) c");
    expect(printed("xml", '<rsc_order id="o" first="a" then="b"/>')).to.equal("order o Mandatory: a b");
  });

  describe("what only XML can spell", () => {
    const agent = 'class="ocf" provider="systole" type="dummy"';
    const cib = `<configuration note="kept">
      <resources>
        <clone id="c" colour="red"><group id="g" size="2"><primitive id="a" ${agent} owner="x 'y' \\ #z"/></group></clone>
        <primitive id="b" ${agent}/>
      </resources>
      <constraints>
        <rsc_colocation id="weak" score="5" rsc="b" with-rsc="c" influence="false"/>
        <rsc_location id="l" rsc="b"><rule score="1"><rule boolean-op="or">
          <expression attribute="#uname" operation="eq" value="n1"/><expression attribute="x" operation="defined"/>
        </rule></rule></rsc_location>
      </constraints>
      <op_defaults><meta_attributes id="slow">
        <rule score="0"><op_expression name="stop"/></rule><nvpair name="timeout" value="90"/>
      </meta_attributes></op_defaults>
      <acls><acl_role id="readers"/></acls>
    </configuration>`;
    const sorted = (whole: Configuration) => ({
      ...whole,
      foreign: whole.foreign.map((part) => JSON.stringify(part)).sort(),
    });

    it("survives being shown and loaded", () => {
      const configuration = load(cib);
      expect(printCrm(configuration).match(/^xml /gm)).to.have.length(8);
      expect(sorted(load(printCrm(configuration)))).to.eql(sorted(configuration));
    });

    it("survives an edit, of itself or of something else", () => {
      const before = load(cib);
      for (const ids of [[], ["g"]]) {
        const shown = selectStatements(before, ids);
        const text = printStatements(shown).replace('size="2"', 'size="3"');
        const { configuration, problems } = proposeRevision(shown, readCrm({ name: "f", text })).apply(before);
        expect(problems).to.eql([]);
        expect(sorted(configuration)).to.eql(sorted(load(cib.replace('size="2"', 'size="3"'))));
      }
    });

    it("stays with a member whose group is written anew", () => {
      const { foreign } = load("group g a b", load(cib));
      expect(foreign.map(({ name }) => name))
        .to.include("@owner")
        .and.not.to.include("@size");
    });
  });

  const inputs = new URL("../inputs/", import.meta.url);
  for (const name of readdirSync(inputs).filter((file) => /^(?!mistake).*\.crm$/.test(file))) {
    it(`loads ${name}, and what it prints of it`, async () => {
      const text = readFileSync(new URL(name, inputs), "utf8");
      const configuration = load(text);
      expect(load(printCrm(configuration))).to.eql(configuration);
      // Other makers' agents stay unasked.
      const tamed = text.replace(/^(primitive\s+\S+\s+)(?!stonith)\S+/gm, "$1ocf:absent:agent");
      const warnings = await rehearse(emptyConfiguration(), proposeLoad("update", [{ name, text: tamed }]), {});
      expect(warnings.filter((warning) => !/is not installed|is stored, but/.test(warning))).to.eql([]);
    });
  }
});
