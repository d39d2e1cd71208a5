import { expect } from "chai";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { proposeDeparture, proposeMember, proposeRename, proposeValue } from "../../src/client/amendments.ts";
import { obscured, selectStatements } from "../../src/client/picking.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { readCrm } from "../../src/formats/crm/read.ts";

const TEXT = `
node n1 attributes rack=1
rsc_template base ocf:test:web
primitive db ocf:test:db params password=sesame op monitor interval=10s op monitor interval=1m role=Promoted
primitive web.1 @base params port=80 meta port=81 priority=1
primitive ip ocf:test:ip
primitive pdu stonith:fence_test
group site ip web.1
ms pair db
tag front ip web.1
location home site 5: n1
colocation with inf: site pair:Promoted
order after Mandatory: ( pair pdu ) site
fencing_topology n1: pdu
property maintenance-mode=false
`;
const read = (text) => readCrm({ name: "test", text }).resolve(emptyConfiguration()).configuration;
const CONFIGURATION = read(TEXT);
const expectText = (proposal, text) =>
  expect(printCrm(proposal.apply(CONFIGURATION).configuration)).to.equal(printCrm(read(text)));

describe("amendments", () => {
  for (const id of ["base", "pdu", "site", "pair", "front", "home"]) {
    it(`renames ${id} wherever it is named`, () =>
      expectText(proposeRename(id, "other"), TEXT.replaceAll(id, "other")));
  }

  it("sets the one value that a path names", () => {
    expectText(proposeValue("web.1.priority", "2"), TEXT.replace("priority=1", "priority=2"));
    expectText(proposeValue("n1.rack", "2"), TEXT.replace("rack=1", "rack=2"));
    expectText(proposeValue("db.monitor.60s.interval", "2m"), TEXT.replace("1m", "2m"));
    expectText(proposeValue("cib-bootstrap-options.maintenance-mode", "true"), TEXT.replace("false", "true"));
  });

  it("changes a group's members", () => {
    const members = (proposal) =>
      proposal.apply(CONFIGURATION).configuration.resources.find(({ id }) => id === "site").members;
    expect(members(proposeMember("site", "pdu", { side: "after", neighbour: "ip" })).map(({ id }) => id)).to.eql([
      "ip",
      "pdu",
      "web.1",
    ]);
    expect(members(proposeDeparture("site", "ip")).map(({ id }) => id)).to.eql(["web.1"]);
  });

  it("refuses what is missing, taken or ambiguous", () => {
    for (const [proposal, words] of [
      [proposeRename("ip", "home"), "already exists"],
      [proposeValue("web.1.port", "1"), "more than once"],
      [proposeValue("db.monitor.timeout", "1"), "several"],
      [proposeValue("db.constructor", "1"), "is not configured"],
      [proposeMember("site", "pdu", { side: "before", neighbour: "db" }), "no member"],
      [proposeDeparture("pair", "db"), "no group"],
    ]) {
      expect(() => proposal.apply(CONFIGURATION)).to.throw(words);
    }
  });
});

describe("picking statements", () => {
  for (const [words, ids] of Object.entries({
    "type:ms type:rsc_ticket": "pair",
    "type:primitive and tag:front and w*": "web.1",
    "[d-i]? or home": "db ip home",
    "related:ip": "ip site front home with after",
    "related:test:db": "db",
    changed: "",
  })) {
    it(`takes "${words}"`, () => {
      const picked = selectStatements(CONFIGURATION, words.split(" ")).map(({ id }) => id);
      expect(picked).to.have.members(ids.split(" ").filter(Boolean));
    });
  }

  it("refuses a word that picks nothing by its nature", () => {
    for (const word of ["z*", "type:primitiv", "tag:db"])
      expect(() => selectStatements(CONFIGURATION, [word])).to.throw(word);
  });

  it("obscures values by name", () => {
    expect(printCrm(obscured(CONFIGURATION, ["passw*"])))
      .to.include("port=80")
      .and.not.include("sesame");
  });
});
