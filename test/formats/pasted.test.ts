import { expect } from "chai";
import { emptyConfiguration, objectIds } from "../../src/cib/resources.ts";
import { clusterSettings } from "../../src/cib/settings.ts";
import { rehearse } from "../../src/client/load.ts";
import { proposeLoad } from "../../src/client/proposals.ts";

const propose = (text) => proposeLoad("update", [{ name: "site", text }]);
const warningsOf = (text, options = {}) => rehearse(emptyConfiguration(), propose(text), options);
const configurationOf = (text) => propose(text).apply(emptyConfiguration()).configuration;
const failureOf = (text) =>
  warningsOf(text).then(
    () => expect.fail("it was accepted"),
    (error) => error,
  );

describe("text from a terminal", () => {
  const crm = "primitive web ocf:absent:web \\\n\tparams motd='root@node1:~# cat'\n";
  const xml = '<primitive id="web" class="ocf" provider="absent" type="web"/>\n';
  const pastes = {
    colour: crm.replace("primitive", "\x1b[?1034h\x1b[33mprimitive\x1b(B\x1b[m").replace("motd", "\x1b[36mmotd\x1b[0m"),
    "Debian's prompt": `root@node1:~# crm configure show\n${crm}root@node1:~# `,
    "SUSE's prompt": `node1:~ # crm conf show\r\n${crm}node1:~ #\r\n`,
    "crmsh's prompt and output": `crm(live/node1)# configure\ncrm(live/node1)configure# show\n${crm}crm(live/node1)configure#`,
    "what was typed into crmsh": `crm(live)configure# ${crm}crm(live)configure# commit\n`,
  };
  for (const [name, text] of Object.entries(pastes)) {
    it(`reads crm text with ${name}`, () => {
      expect(propose(text).drafts[0].problems).to.eql([]);
      expect(configurationOf(text)).to.eql(configurationOf(crm));
    });
  }

  it("reads a CIB between prompts", () => {
    const text = `[root@node1 ~]# pcs cluster cib\n${xml}[root@node1 ~]#\n`;
    expect(objectIds(configurationOf(text))).to.eql(["web"]);
  });

  it("passes over no command that changes something, and keeps the lines", async () => {
    const { problems } = await failureOf(`$ crm configure show\n${crm}crm(live)configure# delete web\n`);
    expect(problems[0].at).to.include({ line: 4, column: 21 });
  });
});

describe("text from vendors' guides", () => {
  it("stores a Linux-HA plug-in, and says that it cannot fence", async () => {
    const warnings = await warningsOf("primitive sbd stonith:external/sbd params pcmk_delay_max=30");
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.include("Linux-HA plug-in");
    expect((await failureOf("primitive sbd stonith:external/../sh")).kind).to.equal("invalid");
  });

  it("reads stonith-action=poweroff as off", async () => {
    expect(await warningsOf("property stonith-action=poweroff")).to.eql([]);
    expect(clusterSettings(configurationOf("property stonith-action=poweroff")).fenceAction).to.equal("off");
  });

  it("only warns of on_fail, and of other slips when forced", async () => {
    const slip = "primitive a ocf:absent:a meta is_managed=true";
    expect((await warningsOf("primitive a ocf:absent:a op monitor interval=11 on_fail=restart")).join()).to.include(
      'Did you mean "on-fail"?',
    );
    expect((await failureOf(slip)).kind).to.equal("invalid");
    expect((await warningsOf(slip, { force: true })).join()).to.include('Did you mean "is-managed"?');
  });
});
