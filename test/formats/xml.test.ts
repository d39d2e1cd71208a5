import { expect } from "chai";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { rehearse } from "../../src/client/load.ts";
import { proposeLoad } from "../../src/client/proposals.ts";
import { readSourceFile } from "../../src/client/source-file.ts";
import { readSource } from "../../src/formats/read.ts";
import { decode, MAX_SOURCE_BYTES } from "../../src/formats/source.ts";
import { NotXml } from "../../src/formats/xml/markup.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { readCib } from "../../src/formats/xml/read.ts";

const read = (text: string) => readCib({ name: "f", text });
const messages = (text: string) => read(text).problems.map(formatProblem);
function model(text: string) {
  expect(messages(text)).to.deep.equal([]);
  return read(text).configuration;
}

const dummy = (id: string, inside = "") =>
  `<primitive id="${id}" class="ocf" provider="systole" type="dummy">${inside}</primitive>`;
const pair = (name: string, value: string) => `<nvpair id="p-${name}" name="${name}" value="${value}"/>`;
const cib = (configuration: string, status = "<status/>") =>
  `<cib have-quorum="1">\n<configuration>\n${configuration}\n</configuration>\n${status}\n</cib>\n`;
const UNAME = { kind: "attribute", attribute: "#uname", operation: "eq", value: "n1" };
const ON_N1 = '<expression id="e" attribute="#uname" operation="eq" value="n1"/>';

describe("CIB XML", () => {
  it("is read as a whole CIB, a configuration, a section or one object", () => {
    const section = `<resources>${dummy("a")}</resources>`;
    const whole = model(cib(section));
    expect(whole.resources.map(({ id }) => id)).to.deep.equal(["a"]);
    for (const part of [`<configuration>${section}</configuration>`, section, dummy("a")]) {
      expect(model(part)).to.deep.equal(whole);
    }
  });

  it("hands on the header, and the status unread", () => {
    const status = '<status>\n<!-- </status> --><![CDATA[</status>]]><node_state id="1"/></status >';
    const result = read(`${cib("<!-- <status> -->", status)}<!-- </status> -->`);
    expect(result).to.deep.include({ problems: [], status: { text: status, line: 5 } });
    expect({ ...result.header }).to.deep.equal({ "have-quorum": "1" });
    expect(messages(`<cib>${status}\n<configuration><tags><tag/></tags></configuration></cib>`)).to.deep.equal([
      'f:3:22: This <tag> has no id. Add id="…".',
    ]);
  });

  it("reads a file as editors save it", () => {
    const clean = cib(
      `<resources>\n${dummy("é", `<meta_attributes id="m">${pair("a", "b\nc")}</meta_attributes>`)}</resources>`,
    );
    const utf16 = Buffer.from(`\ufeff<?xml version="1.0" encoding="UTF-16"?>${clean}`, "utf16le");
    const variants = [
      `\ufeff${clean.replaceAll("\n", "\r\n")}`,
      `\n  <?xml version="1.0"?>\n<?editor x?><!-- \ufffd -->${clean}`,
      clean.replaceAll('"', "'").replace("<resources>", "<resources ><![CDATA[ ]]>"),
      decode(utf16),
      decode(Buffer.from(utf16).swap16()),
    ];
    for (const text of variants) expect(model(text)).to.deep.equal(model(clean));
  });

  it("copies what an id-ref names, wherever that stands", () => {
    const user = `<instance_attributes id-ref="set"/><operations id-ref="ops"/>
      <meta_attributes id="m"><rule id-ref="r"/><nvpair id-ref="p-x" name="y"/></meta_attributes>`;
    const owner = `<instance_attributes id="set"><rule id="r" score="0">${ON_N1}</rule>${pair("x", "1")}</instance_attributes>
      <operations id="ops"><op id="o" name="monitor" interval="5s"/></operations>`;
    const [a] = model(`<resources>${dummy("a", user)}${dummy("b", owner)}</resources>`).resources;
    const rule = { score: 0, join: "and", tests: [UNAME] };
    expect(a).to.deep.include({
      parameters: [{ rule, values: { x: "1" } }],
      meta: [{ id: "m", rule, values: { y: "1" } }],
      operations: [{ name: "monitor", options: { interval: "5s" }, parameters: [] }],
    });
  });

  it("reads old spellings", () => {
    const { resources, constraints } = model(
      cib(`<resources><master id="ms"><meta_attributes id="m"><attributes>${pair("master-max", "2")}</attributes>
        </meta_attributes>${dummy("a")}</master></resources>
      <constraints>
        <rsc_order id="o" score="0" first="ms" then="ms"/>
        <rsc_colocation id="c" score="1.0" rsc="a" rsc-role="Slave" with-rsc="a" with-rsc-role="Master"/>
        <rsc_location id="l" rsc="a"><rule id="l-rule" score_attribute="s" boolean_op="or">${ON_N1}</rule></rsc_location>
        <rsc_location id="t" rsc="a" node="n1" score="5"><lifetime><rule id="life">
          <date_expression id="d" operation="lt" end="2030-01-01"/></rule></lifetime></rsc_location>
      </constraints>`),
    );
    expect(resources[0]).to.deep.include({
      kind: "clone",
      meta: [{ id: "m", values: { "master-max": "2", promotable: "true" } }],
    });
    const [order, colocation, location, temporary] = constraints;
    expect(order).to.include({ strength: "Optional" });
    expect(colocation).to.include({ score: 1, role: "Unpromoted", withRole: "Promoted" });
    expect(location.rules).to.deep.equal([{ scoreAttribute: "s", join: "or", tests: [UNAME] }]);
    const tests = [UNAME, { kind: "date", operation: "lt", end: "2030-01-01" }];
    expect(temporary).to.deep.equal({
      kind: "location",
      id: "t",
      resource: "a",
      rules: [{ score: 5, join: "and", tests }],
    });
  });

  it("lets the attributes of an operation outrank its meta attributes", () => {
    const meta = `<meta_attributes id="m">${pair("timeout", "9")}${pair("on-fail", "stop")}</meta_attributes>`;
    const text = dummy("a", `<operations><op id="o" name="start" interval="0" timeout="5">${meta}</op></operations>`);
    expect(model(text).resources[0].operations[0].options).to.deep.equal({
      interval: "0",
      timeout: "5",
      "on-fail": "stop",
    });
  });

  it("takes a template's agent from the file or from the cluster", async () => {
    const existing = model('<template id="t" class="ocf" provider="systole" type="dummy"/>');
    const text = '<group id="g"><primitive id="a" template="t"/></group>';
    const { apply } = proposeLoad("update", [{ name: "f", text }]);
    expect(apply(existing).configuration.resources[0].members[0].agent).to.deep.equal(existing.templates[0].agent);
    expect(messages(text)[0]).to.match(/^f:1:33: a: there is no template "t"/);
  });

  it("keeps what it does not act on, and says so once for each name", () => {
    const text = cib(`<nodes><node id="1" uname="n1" score="1"/><node id="2" uname="n2" score="2"/></nodes>
      <resources><note>a &lt; b</note>${dummy("a", '<meta_attributes id="a-meta_attributes" by="me"/><doc url="u"/>')}</resources>
      <tags/><acls><acl_role id="a-instance_attributes" description="/bin/true"/></acls>`);
    const { configuration, problems } = read(text);
    expect(problems.map(({ severity, cause }) => `${severity}: ${cause.split(" is kept")[0]}`)).to.have.members([
      "warning: <acls> in <configuration>",
      'warning: The attribute "score" of <node>',
      "warning: <note> in <resources>",
      "warning: <doc> in <primitive>",
      'warning: The attribute "by" of <meta_attributes>',
    ]);
    const printed = printCib(configuration);
    for (const part of ['uname="n2" score="2"', "<note>a &lt; b</note>", 'by="me"', '<doc url="u"/>', "/bin/true"]) {
      expect(printed).to.contain(part);
    }
    expect(printCib(read(printed).configuration)).to.equal(printed);
  });

  it("locates what validation finds", async () => {
    const text = cib(
      `<resources>${dummy("web")}</resources>\n<constraints>\n  <rsc_order id="o" first="web" then="wbe"/></constraints>`,
    );
    const proposal = proposeLoad("update", [{ name: "f", text }]);
    const error = await rehearse(emptyConfiguration(), proposal, {}).catch((thrown) => thrown);
    expect(formatProblem(error.problems[0])).to.match(/^f:5:33: .*"wbe".*Did you mean "web"\?/);
  });

  it("reads the code page that it declares, unless an editor has made it UTF-8", () => {
    const text =
      '<?xml version="1.0" encoding="ISO-8859-1"?>\n<primitive id="a" class="lsb" type="a" description="café"/>';
    for (const encoding of ["latin1", "utf8"] as const) {
      const { apply } = proposeLoad("update", [{ name: "f", text: decode(Buffer.from(text, encoding)) }]);
      expect(apply(emptyConfiguration()).configuration.resources[0].description).to.equal("café");
    }
  });

  describe("refuses", () => {
    const laughs = Array.from(
      { length: 12 },
      (_, n) => `<rule id="r${n}">${`<rule id-ref="r${n + 1}"/>`.repeat(9)}</rule>`,
    );
    const location = (rules: string) => `<rsc_location id="l" rsc="a">${rules}</rsc_location>`;
    const wide = `<meta_attributes id="m">${pair("a", "x".repeat(60_000))}</meta_attributes>`;
    const guest = `<meta_attributes id="m">${pair("remote-node", "g")}</meta_attributes>`;
    const CASES: Record<string, [string, RegExp]> = {
      "a DOCTYPE": [
        '<?xml version="1.0"?>\n<!DOCTYPE c [<!ENTITY e SYSTEM "/etc/passwd">]>\n<cib/>',
        /^f:2:1: A DOCTYPE/,
      ],
      "an entity": ['<tag id="&secret;"/>', /^f:1:10: .*"&amp;"/],
      "a bare ampersand": ['<tags>\n<tag id="a && b"/>\n</tags>', /^f:2:12: .*"&amp;"/],
      "a file cut short": ["<cib>\n<configuration>\n<resources>\n", /^f:3:12: .*ends too early.*<resources> of line 3/],
      "a status cut short": ["<cib><configuration/>\n<status><node_state/>", /ends too early.*<status> of line 2/],
      "a tag left open": ['<tags>\n<tag id="a">\n</tags>', /^f:3:1: .*the <tag> of line 2/],
      "a value without quotes": ["<tag id=a/>", /^f:1:9: .*quotes/],
      "two top elements": [dummy("a") + dummy("b"), /second top element/],
      "Latin-1": [decode(Buffer.from('<tag id="é"/>', "latin1")), /^f:1:10: .*UTF-8/],
      "other XML": ["<html/>", /<html> is not a configuration/],
      "a CIB without a configuration": ["<cib/>", /no <configuration>/],
      "text between elements": ["<tags>web</tags>", /holds text/],
      "a mistyped element": ['<resources><primitve id="a"/></resources>', /^f:1:12: .*Did you mean "primitive"/],
      "a misplaced element": [`<constraints>${dummy("a")}</constraints>`, /cannot hold <primitive>/],
      "an unknown test": [location('<rule id="r"><moon/></rule>'), /cannot hold <moon>/],
      "a bad score": ['<rsc_location id="l" rsc="a" node="n" score="INFINTY"/>', /^f:1:39: .*Did you mean "INFINITY"/],
      "a clone of two": [`<clone id="c">${dummy("a")}${dummy("b")}</clone>`, /exactly one/],
      "a reference to nothing": [dummy("a", '<operations id-ref="x"/>'), /no <operations> with the id "x"/],
      "a rule that holds itself": [location('<rule id="r"><rule id-ref="r"/><rule id-ref="r"/></rule>'), /limit of 16/],
      "references that multiply": [
        location(`${laughs.join("")}<rule id="r12"><!--${" ".repeat(999)}--></rule>`),
        /limit of 32 MiB/,
      ],
      "references that add up": [dummy("a", wide + '<meta_attributes id-ref="m"/>'.repeat(600)), /limit of 32 MiB/],
      "deep nesting": ["<a>".repeat(100_000), /^f:1:97: .*limit of 32/],
      "a huge configuration": [`<tags>${" ".repeat(33 << 20)}</tags>`, /limit of 32 MiB/],
      "a bundle": ['<bundle id="b"/>', /Bundles \("b"\) are not supported/],
      "a remote node": ['<node id="r" uname="r" type="remote"/>', /Remote nodes \("r"\)/],
      "a remote connection": ['<primitive id="r" class="ocf" provider="pacemaker" type="remote"/>', /Remote nodes/],
      "a guest node": [dummy("vm", guest), /Guest nodes .*"vm"/],
    };
    for (const [what, [text, expected]] of Object.entries(CASES)) {
      it(what, () => {
        const { problems, configuration } = read(text);
        expect(problems.map(({ severity }) => severity)).to.deep.equal(["error"]);
        expect(formatProblem(problems[0])).to.match(expected);
        expect(problems[0].remedy).to.be.a("string");
        expect(configuration).to.deep.equal(emptyConfiguration());
      });
    }
  });

  it("may be larger than other input", async () => {
    const dir = mkdtempSync(join(tmpdir(), "systole-xml-"));
    try {
      const path = join(dir, "input");
      const sizeOf = (opening: string) => {
        writeFileSync(path, opening);
        truncateSync(path, MAX_SOURCE_BYTES + 1);
        return readSourceFile(path).then(
          ({ text }) => text.length,
          (error) => error.problems[0].cause,
        );
      };
      expect(await sizeOf("\n<cib>")).to.equal(MAX_SOURCE_BYTES + 1);
      expect(await sizeOf("node n1")).to.contain("limit of 16 MiB");
    } finally {
      rmSync(dir, { recursive: true });
    }
  });

  it("is not printed where users' text could not stay text", () => {
    const withMeta = model(dummy("a", `<meta_attributes id="m">${pair("bell", "x")}</meta_attributes>`));
    withMeta.resources[0].meta[0].values.bell = "\x07";
    expect(() => printCib(withMeta)).to.throw(NotXml, '"m-bell"');
    for (const name of ["alerts", '@a="" b']) {
      const foreign = [{ name, text: "</configuration><status>" }];
      expect(() => printCib({ ...emptyConfiguration(), foreign })).to.throw(NotXml);
      const draft = readSource({ name: "f", text: JSON.stringify({ foreign }) });
      expect(draft.resolve(emptyConfiguration()).problems.map(({ severity }) => severity)).to.deep.equal(["error"]);
    }
  });
});
