import { expect } from "chai";
import { addresseesOf, selects } from "../../src/cib/alerts.ts";
import { describeChanges } from "../../src/cib/diff.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { removeObjects } from "../../src/cib/removal.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { validate } from "../../src/cib/validate.ts";
import { proposeLoad } from "../../src/client/proposals.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { printJson } from "../../src/formats/json.ts";
import { adoptAlerts, withAlertsAsStored } from "../../src/formats/xml/kept-alerts.ts";
import { printCib } from "../../src/formats/xml/print.ts";

function read(text: string, base = emptyConfiguration()) {
  const { drafts, apply } = proposeLoad("update", [{ name: "f", text }]);
  const { configuration, problems } = apply(base);
  return { configuration, problems: [...drafts[0].problems, ...problems, ...validate(configuration)] };
}

function load(text: string, base = emptyConfiguration()) {
  const { configuration, problems } = read(text, base);
  expect(problems.map(formatProblem)).to.eql([]);
  return configuration;
}

const flat = (configuration) =>
  printCrm(configuration)
    .replace(/ \\\n\t/g, " ")
    .trim();

describe("alerts in the configuration", () => {
  for (const [text, printed = text] of [
    ['alert a "/bin/x"'],
    ["alert a /bin/x to /var/log/x to b", 'alert a "/bin/x" to "/var/log/x" to b'],
    ['alert a "/bin/x" attributes n=1 meta timeout=5s select nodes attributes { p q } fencing to r attributes n=2'],
    ["alert a /bin/x to { r } meta timeout=3s", 'alert a "/bin/x" meta timeout=3s to r'],
    ["alert a /bin/x to r meta timeout=3s select nodes", 'alert a "/bin/x" select nodes to r meta timeout=3s'],
    ["alert a /bin/x select attributes to r", 'alert a "/bin/x" select attributes { } to r'],
    ["alert a /bin/x select nodes attributes n=1", 'alert a "/bin/x" attributes n=1 select nodes'],
    ["alert a /bin/x to https://h/?a=b", 'alert a "/bin/x" to "https://h/?a=b"'],
    ['alert a "webhook" attributes secret=s meta retries=3 select fencing to "https://u:p@h/x?a=b&c=%20"'],
    ['alert a "/bin/x" description="a b" select attributes { "}" "#health-x" } to "to" description=c to "{" to ""'],
    ['alert a "/bin/x" meta rule date gt "2020-01-01" enabled=false select nodes'],
  ]) {
    it(`reads ${text}, and brings it back from every format`, () => {
      const configuration = load(text);
      expect(flat(configuration).replace("rule inf:", "rule")).to.equal(printed);
      for (const print of [printCrm, printCib, printJson])
        expect(flat(load(print(configuration)))).to.equal(flat(configuration));
    });
  }

  it("keeps the id that XML gave a recipient, through crm text", () => {
    const { alerts } = load(printCrm(load('<alert id="a" path="/x"><recipient id="ops" value="r"/></alert>')));
    expect(alerts[0].recipients).to.eql([{ id: "ops", value: "r", parameters: [], meta: [] }]);
  });

  it("keeps the id of a selected attribute, by which scripts delete it", () => {
    const choice = '<select_attributes><attribute id="watched" name="p"/></select_attributes>';
    expect(printCib(load(`<alert id="a" path="/x"><select>${choice}</select></alert>`))).to.contain('id="watched"');
  });

  for (const [text, complaint] of [
    ["alert a", "Add the path"],
    ["alert a to r", "Expected the path"],
    ["alert a x.sh", "is not absolute"],
    ["alert a /x to", "Add a recipient"],
    ["alert a /x to r s", "Expected attributes, meta, select or to"],
    ["alert a /x to { r", 'Add "}"'],
    ["alert a /x select node", 'Did you mean "nodes"?'],
    ["alert a /x select attributes { p", 'Add "}"'],
    ["alert a /x to r meta timeout=soon", "not a valid value for timeout"],
    ["alert a /x meta timout=5s", 'Did you mean "timeout"?'],
    ["alert a /x meta rule #uname eq n timeout=5s", "a node attribute means something only"],
    ["alert a /x\nprimitive a Dummy", /more than once|already|twice/],
    [`alert a /x${" to r".repeat(65)}`, "the limit is 64"],
    ['<alert id="a"/>', "has no path"],
    ['<alert id="a" path="/x"><select><select_node/></select></alert>', "select_nodes"],
  ] as const) {
    it(`objects to ${text.slice(0, 60).replace("\n", "; ")}`, () => {
      const said = read(text).problems.map(formatProblem).join("\n");
      if (typeof complaint === "string") expect(said).to.contain(complaint);
      else expect(said).to.match(complaint);
    });
  }

  it("replaces and deletes an alert by its id, and names the change without a value", () => {
    const before = load("alert a /x to old\nalert b /y");
    const after = load("alert a /x attributes password=hunter2 to new\nalert c /z", before);
    expect(describeChanges(before, after)).to.eql(["changed alert a", "added alert c"]);
    expect(removeObjects(after, ["a"]).configuration.alerts.map(({ id }) => id)).to.eql(["b", "c"]);
    expect(removeObjects(after, ["a", "b", "c"]).configuration).to.eql(emptyConfiguration());
  });

  it("lets a recipient's values outrank the alert's, but not enable it", () => {
    const { alerts } = load(`alert a /x attributes m=1 n=1 meta timeout=5s to p attributes n=2 to q meta timeout=9s \\
      to off meta enabled=false
      alert b /x meta enabled=false to p meta enabled=true
      alert c /x`);
    const terms = alerts
      .flatMap((alert) => addresseesOf(alert, 0))
      .map((it) => [it.recipient, it.parameters, it.timeoutMs]);
    expect(terms).to.eql([
      ["p", { m: "1", n: "2" }, 5000],
      ["q", { m: "1", n: "1" }, 9000],
      [undefined, {}, 30_000],
    ]);
  });

  it("selects attributes only when asked to", () => {
    const { alerts } = load("alert a /x\nalert b /x select attributes { }\nalert c /x select attributes { p }");
    expect(alerts.map((alert) => selects(alert, "attributes", "q"))).to.eql([false, true, false]);
    expect(alerts.map((alert) => selects(alert, "attributes", "p"))).to.eql([false, true, true]);
    expect(alerts.map((alert) => selects(alert, "nodes"))).to.eql([true, false, false]);
  });

  describe("that an earlier release kept as XML", () => {
    const kept = (inner: string) => ({
      ...load("primitive db Dummy"),
      foreign: [{ name: "alerts", text: `<alerts>${inner}</alerts>` }],
    });
    const stored = kept('<alert id="a" path="/x" colour="red"/>');

    it("are alerts, and stay XML until one of them is changed", () => {
      const adopted = adoptAlerts(stored);
      expect(adopted.alerts.map(({ path }) => path)).to.eql(["/x"]);
      expect(withAlertsAsStored({ ...adopted, resources: [] }, stored)).to.eql({ ...stored, resources: [] });
      const changed = load("alert a /y", adopted);
      expect(withAlertsAsStored(changed, stored)).to.equal(changed).and.deep.include({ foreign: [] });
    });

    it("stay XML if they have an error", () => {
      for (const broken of [kept('<alert id="a"/>'), kept('<alert id="db" path="/x"/>')])
        expect(adoptAlerts(broken)).to.equal(broken);
    });
  });
});
