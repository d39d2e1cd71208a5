// Each call goes to Debian's cibadmin and to ours, on two copies of one file.
import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { DUMMY, runOurs, SMALL_CIB } from "../support/small-cib.ts";

function runDebians([tool, ...args]: string[], file: string) {
  const { status, stdout } = spawnSync(`/usr/sbin/${tool}`, args, { env: { CIB_file: file }, encoding: "utf8" });
  return { code: status, stdout };
}

function copyOf(text: string) {
  const file = join(tempDir(), "cib.xml");
  writeFileSync(file, text);
  return file;
}

const primitive = (id: string, more = "") => `<primitive id="${id}" ${more} ${DUMMY}/>`;
const xpaths = [
  ...["//primitive", "//group", "//nothing", "//[", "count(//nvpair)", "/", "//nvpair/@value", "//node_state"],
  "//primitive[@id='a']//nvpair[@name='target-role']",
  "//primitive[last()] | //rsc_location[1]",
  "//*[starts-with(@id, 'm')]",
  "//resources[contains(.//primitive/@id, 'a')]",
  "//rsc_location[@score > 4]",
  "//rsc_location[@score >= '10']",
  "//*[@id = 1]",
  "//nvpair[not(@value='false') and string-length(@name) > 3]/..",
  "//primitive[concat(@class, ':', @type) = 'ocf:Dummy'][substring(@id, 1, 1) = 'b']",
  "//*[name() = 'group' or local-name(.) = 'node'][count(*) < 2]",
  "//primitive[@id='b']/ancestor::group",
  "//nvpair[@value='a, (b)' or normalize-space(@value)='Stopped']",
];

const QUERIES = [
  ...["configuration", "resources", "constraints", "crm_config", "nodes", "status", "tags"].map((o) => ["-Qo", o]),
  ...xpaths.map((xpath) => ["-Q", "--xpath", xpath]),
  ["-Ql"],
  ["-Q", "-n"],
  ["-Qn", "-A", "//primitive"],
  ["-Qe", "-A", "//nvpair"],
  ["--query", "--local", "--sync-call", "--timeout=5", "--scope=nodes"],
  ["--empty"],
  ["--empty", "pacemaker-3.0"],
  ["-5", "-X", '<a b="1"> <c/> </a>'],
];

const EDITS = [
  ["-C", "-o", "resources", "-X", primitive("c")],
  ["-C", "-o", "resources", "-X", primitive("a")],
  ["-C", "-o", "resources", "-X", primitive("b")],
  ["-C", "-o", "resources", "-X", primitive("m1")],
  ["-C", "-o", "resources", "-X", `<resources>${primitive("c")}${primitive("d")}</resources>`],
  ["-C", "-o", "resources", "-X", `<primitive id="c" ${DUMMY}><meta_attributes/></primitive>`],
  ["-C", "-o", "resources", "-X", "<prim"],
  ["-C", "-o", "resources", "-X", '<unheard-of id="c"/>'],
  ["-C", "-o", "resources", "-X", primitive("c", 'colour="red"')],
  ["-C", "-o", "resources", "-X", '<primitive id="c" class="ocf" provider="heartbeat"/>'],
  ["-C", "-o", "resources"],
  ["-C", "-X", primitive("c")],
  ["-C", "-X", `<resources>${primitive("c")}</resources>`],
  ["-C", "-o", "constraints", "-X", primitive("c")],
  ["-C", "-o", "constraints", "-X", '<rsc_location id="k" rsc="absent" node="n1" score="5"/>'],
  ["-C", "-o", "constraints", "-X", '<rsc_order id="k" first="a" then="g"/>'],
  ["-C", "-o", "configuration", "-X", '<tags><tag id="t"><obj_ref id="a"/></tag></tags>'],
  ["-M", "-X", '<nvpair id="m1" value="Started"/>'],
  ["-M", "-X", '<nvpair id="absent" value="Started"/>'],
  ["-M", "-X", '<nvpair name="target-role" value="Started"/>'],
  ["-M", "-o", "constraints", "-X", '<nvpair id="m1" value="Started"/>'],
  ["-M", "-X", '<primitive id="a"><meta_attributes><nvpair id="m1" value="Started"/></meta_attributes></primitive>'],
  [
    "-M",
    "-X",
    '<group id="g"><meta_attributes id="x"><nvpair id="y" name="a" value="&lt;1"/></meta_attributes></group>',
  ],
  ["-M", "-X", '<cib admin_epoch="admin_epoch++"/>'],
  ["-M", "-X", '<rsc_location id="l" score="score+=4"/>'],
  ["-M", "-X", '<node_state id="1" crmd="offline"/>'],
  ["-M", "-A", "//group", "-X", '<group id="g" description="x"/>'],
  ["-Mc", "-o", "resources", "-X", primitive("c")],
  ["-Mc", "-o", "rsc_defaults", "-X", '<meta_attributes id="x"/>'],
  ["-Mc", "-X", primitive("c")],
  ["-R", "-X", primitive("a")],
  ["-R", "-o", "resources", "-X", primitive("b", 'description="x"')],
  ["-R", "-o", "resources", "-X", primitive("absent")],
  ["-R", "-o", "resources", "-X", "<resources/>"],
  ["-R", "-o", "constraints", "-X", "<constraints/>"],
  ["-R", "-o", "constraints", "-X", SMALL_CIB.replace('score="5"', 'score="6"').replace("Stopped", "Started")],
  ["-R", "-X", SMALL_CIB.replace('score="5"', 'score="6"')],
  ["-R", "-X", SMALL_CIB.replace('epoch="5"', 'epoch="4"')],
  ["-R", "-A", "//meta_attributes", "-X", '<utilization id="u"/>'],
  ["-R", "-x", "/no/such/file"],
  ["-D", "-X", '<primitive id="a"/>'],
  ["-D", "-X", '<primitive id="a" type="Other"/>'],
  ["-D", "-X", '<group id="g"/>'],
  ["-D", "-X", '<nvpair name="target-role"/>'],
  ["-D", "-o", "constraints", "-X", '<constraints><rsc_location id="l"/></constraints>'],
  ["-D", "-o", "constraints"],
  ["-D", "-A", "//nvpair"],
  ["-D", "-A", "//nothing"],
  ["-d", "-A", "//nvpair"],
  ["-df", "-A", "//nvpair"],
  ["-E"],
  ["-Ef"],
  ["-B"],
  ["-u", "--force"],
];

describe("cibadmin on a file, beside Debian's", () => {
  before(function () {
    needs(this, "crm_simulate");
  });
  const contentOf = (file: string) => runDebians(["cibadmin", "-Q"], file).stdout.replace(/^.*\n/, "");
  const title = (args: string[]) => args.join(" ").replaceAll(DUMMY, "…").replace(/\s+/g, " ").slice(0, 110);

  for (const args of QUERIES) {
    it(title(args), async () => {
      const file = copyOf(SMALL_CIB);
      const { code, stdout } = await runOurs(["cibadmin", ...args], file);
      expect({ code, stdout }).to.eql(runDebians(["cibadmin", ...args], file));
    });
  }

  for (const args of EDITS) {
    it(title(args), async () => {
      const [ours, theirs] = [copyOf(SMALL_CIB), copyOf(SMALL_CIB)];
      const { code, stderr } = await runOurs(["cibadmin", ...args], ours);
      expect(code, stderr).to.equal(runDebians(["cibadmin", ...args], theirs).code);
      expect(contentOf(ours)).to.equal(contentOf(theirs));
      if (code !== 0) expect(readFileSync(ours, "utf8")).to.equal(SMALL_CIB);
    });
  }

  it("applies a patch of crm_diff, once", async () => {
    const [file, wanted] = [copyOf(SMALL_CIB), copyOf(SMALL_CIB)];
    const group = `<group id="g">${primitive("c")}<primitive id="b" ${DUMMY} description="x"/></group>`;
    runDebians(["cibadmin", "-R", "-X", `<resources>${group}${primitive("d")}${primitive("a")}</resources>`], wanted);
    const patch = runDebians(["crm_diff", "-o", file, "-n", wanted], file).stdout;
    expect(await runOurs(["cibadmin", "-P", "-X", patch], file)).to.include({ code: 0 });
    expect(contentOf(file)).to.equal(contentOf(wanted));
    expect(await runOurs(["cibadmin", "-P", "-X", patch], file)).to.include({ code: 103 });
  });

  for (const [from, to] of [
    ["", ""],
    ['"false"', '"true"'],
    ['rsc="b"', 'rsc="absent"'],
    ['score="5"', 'score="high"'],
    ["Stopped", "Asleep"],
    ["Stopped", "Promoted"],
    ["target-role", "requires"],
    ["stonith-enabled", "placement-strategy"],
    ['score="5"', 'score="5" colour="red"'],
    [
      "</meta_attributes>",
      '$&<operations><op id="o" name="monitor" interval="1s"/><op id="p" name="monitor" interval="1s"/></operations>',
    ],
    ['id="m1"', 'id="a"'],
    ["target-role", "is-managed"],
    ["target-role", "my-own"],
    ["Dummy", "NotInstalled"],
    [/^[^]*$/, "<resources/>"],
  ] as const) {
    it(`crm_verify judges a CIB with ${to || "nothing"} for ${from || "nothing"} alike`, async () => {
      const file = copyOf(SMALL_CIB.replace(from, to));
      const args = ["crm_verify", "-x", file];
      const { code, stderr } = await runOurs(args, file);
      expect(code, stderr).to.equal(runDebians(args, file).code);
    });
  }
});
