import { expect } from "chai";
import { configurationAt } from "../../src/cib/moment.ts";
import { operationsOf } from "../../src/cib/operations.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration, primitivesOf } from "../../src/cib/resources.ts";
import { validate } from "../../src/cib/validate.ts";
import { proposeLoad } from "../../src/client/proposals.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { configurationOf, input, LANGUAGE_SAMPLES, readText } from "../support/formats.ts";

const flat = (configuration) =>
  printCrm(configuration)
    .replace(/ \\\n\t/g, " ")
    .replaceAll("ocf:heartbeat:", "")
    .trim();
const messagesOf = (text: string) => readText(text).problems.map((each) => `${each.severity} ${formatProblem(each)}`);

describe("the far corners of crmsh's language", () => {
  for (const name of LANGUAGE_SAMPLES) {
    it(`are valid in ${name}, and read back from text and from XML`, () => {
      const { configuration, problems } = readText(input(name));
      expect([...problems, ...validate(configuration).filter(({ severity }) => severity === "error")]).to.eql([]);
      expect(configurationOf(printCrm(configuration))).to.eql(configuration);
      const xml = printCib(configuration);
      expect(printCib(configurationOf(xml))).to.equal(xml);
      expect(printCrm(configuration).match(/^xml /gm) ?? []).to.have.length(input(name).split(/^xml /m).length - 1);
    });
  }

  for (const [text, printed = text] of [
    ["primitive a Dummy $p=1\nprimitive b Dummy @p:q", "primitive a Dummy params p=1\nprimitive b Dummy params q=1"],
    ["primitive a Dummy 2: rule defined x p=1", "primitive a Dummy params 2: rule defined x p=1"],
    ["primitive a Dummy params rule inf: defined x p=1", "primitive a Dummy params rule defined x p=1"],
    ["primitive a Dummy op start rule defined x p=1", "primitive a Dummy op start op_params rule defined x p=1"],
    ["primitive a Dummy op start op_meta 1: timeout=1 op_meta 2: timeout=2", "primitive a Dummy op start timeout=2"],
    ["primitive a Dummy op monitor interval=5 id=deep OCF_CHECK_LEVEL=10"],
    ["primitive a Dummy\ngroup g a p=1", "primitive a Dummy\ngroup g a params p=1"],
    ['node n description="rack 1" attributes a=1'],
    ["location l a rule role=Master $id=r 1: x eq literal{y}", "location l a rule $id=r $role=Promoted 1: x eq y"],
    ["location l a rule 1: date spec yearsdays=5", "location l a rule 1: date spec yeardays=5"],
    [
      "location l a rule 1: resource eq x and op number:gt 1",
      'location l a rule 1: resource eq x and "op" number:gt 1',
    ],
    ["colocation c inf: _rsc_set_ a b", "colocation c inf: ( a b sequential=true )"],
    ["order o : a b", "order o Mandatory: a b"],
    [
      "monitor a:Master 9s:20s\nprimitive a Dummy",
      "primitive a Dummy op monitor role=Promoted interval=9s timeout=20s",
    ],
  ]) {
    it(`reads and prints ${JSON.stringify(text)}`, () => {
      expect(messagesOf(text)).to.eql([]);
      expect(flat(configurationOf(text))).to.equal(printed);
      expect(configurationOf(printed)).to.eql(configurationOf(text));
    });
  }

  for (const [text, message] of [
    ["primitive a Dummy params force", /^warning .*1:26: .*"force" has no value/],
    ["primitive a Dummy meta priority=1 target-role op start", /^warning .*"target-role" has no value/],
    ["primitive a Dummy meta target-role Stopped", /^error .*1:24: /],
    ["primitive a Dummy params p=1 mtea priority=1", /^error .*Did you mean "meta"/],
    ["property maintenance-mode", /^error .*Expected name=value/],
    ["primitive a Dummy p=1 p=2", /^warning .*only its first value/],
    ['primitive a Dummy passwd="******"', /^warning .*stars that crmsh shows/],
    ["primitive a Dummy p=1 $id=x", /^error .*out of place/],
    ["colocation c inf: a:0 b:0", /^error .*one instance of a clone/],
    ["rsc_defaults rule resource Dummy priority=1", /^error .*::Dummy/],
    ["primitive web Dummy\nmonitor wbe 10s", /^error .*2:9: .*Did you mean "web"/],
    ["primitive a Dummy\nmonitor a often", /^error .*2:11: .*not an interval/],
  ] as const) {
    it(`objects to ${JSON.stringify(text)}`, () => {
      expect(messagesOf(text)).to.have.length(1);
      expect(messagesOf(text)[0]).to.match(message);
    });
  }

  it("adds a monitor to what the cluster has, in place of one with that interval", () => {
    const existing = configurationOf("primitive a Dummy p=1 op monitor interval=60 op start");
    expect(flat(configurationOf("monitor a 1min:5s", existing))).to.equal(
      "primitive a Dummy params p=1 op start op monitor interval=1min timeout=5s",
    );
  });

  it("copies a value of the cluster's by the id that it has in XML", () => {
    const existing = configurationOf("primitive a Dummy p=1");
    expect(flat(configurationOf("primitive b Dummy @a-instance_attributes-p", existing))).to.contain("params p=1");
  });

  it("remembers the id of a value for a later command, and for XML", () => {
    const load = (text: string, base) => proposeLoad("update", [{ name: "f", text }]).apply(base);
    const first = load("primitive a Dummy $vip:ip=1", emptyConfiguration()).configuration;
    expect(printCib(first)).to.contain('<nvpair id="vip" name="ip"');
    expect(flat(load("primitive b Dummy @vip:listen", first).configuration)).to.contain("b Dummy params listen=1");
  });

  it("takes an operation's options from the set whose rule holds", () => {
    const stored = configurationOf(
      "primitive a Dummy op start op_meta 2: rule date spec hours=0-5 timeout=120s op_meta 1: timeout=60s",
    );
    const timeoutsMs = ["03:00", "12:00"].map((time) => {
      const { configuration } = configurationAt(stored, new Date(`2030-01-01T${time}`).getTime());
      return operationsOf(configuration, primitivesOf(configuration)[0].primitive)[0].timeoutMs;
    });
    expect(timeoutsMs).to.eql([120_000, 60_000]);
  });

  it("has defaults for one agent and one operation", () => {
    const configuration = configurationOf(`primitive a Dummy op monitor interval=5 op start
      primitive b Delay op monitor interval=5
      op_defaults slow: rule resource ::Dummy and op monitor interval=5s timeout=99`);
    const timeoutsMs = primitivesOf(configuration).flatMap(({ primitive }) =>
      operationsOf(configuration, primitive).map(({ timeoutMs }) => timeoutMs),
    );
    expect(timeoutsMs).to.eql([99_000, 20_000, 20_000]);
    expect(configurationOf(printCrm(configuration)).operationDefaults).to.eql(configuration.operationDefaults);
  });

  it("tells which defaults crmsh has printed as XML without their section", () => {
    const set = (id, name) => `xml <meta_attributes id="${id}"><nvpair name="${name}" value="1"/></meta_attributes>\n`;
    expect(flat(configurationOf(set("a", "timeout") + set("b", "migration-threshold")))).to.equal(
      "rsc_defaults b: migration-threshold=1\nop_defaults a: timeout=1",
    );
  });
});
