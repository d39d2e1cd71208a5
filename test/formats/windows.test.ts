import { expect } from "chai";
import { describeChanges } from "../../src/cib/diff.ts";
import { mergeUpdate, removeObjects } from "../../src/cib/edits.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { validate } from "../../src/cib/validate.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { printJson } from "../../src/formats/json.ts";
import { readSource } from "../../src/formats/read.ts";
import { printCib } from "../../src/formats/xml/print.ts";

const TEXT = `primitive db ocf:systole:dummy
window patch drain node=node2 \\
\tcron="0 3 * * sun" time-zone=Europe/Berlin duration=2h timeout=30min leave-pinned=true
window backup maintenance resource=db \\
\tcron=@daily duration=15min
`;

function read(text: string) {
  const draft = readSource({ name: "f", text });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  const invalid = validate(configuration).map((one) => ({ ...one, at: one.subject && draft.locate(one.subject) }));
  return { configuration, problems: [...draft.problems, ...problems, ...invalid].map(formatProblem) };
}

describe("windows in a configuration", () => {
  const { configuration } = read(TEXT);

  it("come back from crm text, XML and JSON as they were", () => {
    expect(printCrm(configuration)).to.equal(TEXT);
    for (const print of [printCrm, printCib, printJson]) {
      expect(read(print(configuration))).to.eql({ configuration, problems: [] });
    }
  });

  it("are replaced by id, and go with their resource", () => {
    const update = read("window patch maintenance node=node2 cron=@weekly duration=1h").configuration;
    expect(describeChanges(configuration, mergeUpdate(configuration, update))).to.eql(["changed window patch"]);
    const removal = removeObjects(configuration, ["db", "patch"]);
    expect(removal).to.eql({ configuration: emptyConfiguration(), alsoRemoved: ["backup"] });
  });

  it("end a statement whose last line is commented out, unlike a member of that name", () => {
    expect(read(TEXT.replace("dummy\n", "dummy \\\n# op monitor\n")).configuration).to.eql(configuration);
    const members =
      "primitive a Dummy\nprimitive window Dummy\nprimitive drain Dummy\ngroup g a \\\n# b\n window drain";
    expect(read(members).problems).to.eql([]);
  });

  const WHEN = "cron=@daily duration=1h";
  for (const [words, complaint] of [
    [`w drian node=n ${WHEN}`, 'f:2:10: Expected drain or maintenance, but found "drian". Did you mean "drain"?'],
    ["w drain node=n duration=1h", "A window needs a schedule."],
    ["w drain node=n cron=@daily", "A window needs a duration."],
    ['w drain node=n cron="0 0 30 2 *" duration=1h', 'f:2:23: w: "0 0 30 2 *" is not a valid cron.'],
    ["w drain node=n cron=off duration=1h", '"off" is not a valid cron.'],
    ["w drain node=n cron=@daily duration=0", "from 1s to 31d"],
    [`w drain node=n ${WHEN} time-zone=berlin`, 'Did you mean "Europe/Berlin"?'],
    [`w drain node=n ${WHEN} timezone=UTC`, 'Did you mean "time-zone"?'],
    [`w drain node=n ${WHEN} volumes-at-once=0`, "from 1 up"],
    [`w maintenance node=n ${WHEN} force=true`, "this window does not drain"],
    [`w drain resource=db ${WHEN}`, "only a node can be drained"],
    [`w maintenance ${WHEN}`, "one node or one resource"],
    [`w maintenance resource=dc ${WHEN}`, 'there is no resource "dc"'],
    [`db maintenance node=n ${WHEN}`, "already defined"],
  ]) {
    it(`refuse: window ${words}`, () => {
      expect(read(`primitive db ocf:systole:dummy\nwindow ${words}`).problems.join("\n")).to.include(complaint);
    });
  }

  it("are located in XML that is wrong", () => {
    const xml = printCib(configuration);
    expect(read(xml.replace("drain", "drown")).problems[0]).to.match(/^f:\d+:\d+: .*neither drain nor maintenance/);
    expect(read(xml.replace("2h", "soon")).problems[0]).to.match(/^f:\d+:\d+: patch: "soon" is not a valid duration/);
  });
});
