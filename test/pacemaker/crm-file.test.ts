import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { Installation, SYSTOLE } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";

const primitive = (id, inner = "") =>
  `<primitive id="${id}" class="ocf" provider="heartbeat" type="Dummy">${inner}</primitive>`;
const pairs = (element, id, name, value) =>
  `<${element} id="${id}"><nvpair id="${id}-1" name="${name}" value="${value}"/></${element}>`;

const CIB = `<cib validate-with="pacemaker-3.9" admin_epoch="0" epoch="1" num_updates="0" have-quorum="1">
<configuration>
<crm_config>${pairs("cluster_property_set", "cib-bootstrap-options", "stonith-enabled", "false")}</crm_config>
<nodes><node id="1" uname="n1"/><node id="2" uname="n2"/></nodes>
<resources>
${primitive("a", pairs("instance_attributes", "a-instance_attributes", "fake", "one"))}
<group id="g">${primitive("b")}${primitive("c")}</group>
</resources>
<constraints><rsc_order id="o" kind="Mandatory" first="a" then="g"/></constraints>
</configuration><status/></cib>`;

describe("crm, on a CIB_file", () => {
  let systole, file;
  before(() => {
    systole = new Installation();
    file = join(systole.scratch, "cib.xml");
  });
  beforeEach(() => writeFileSync(file, CIB));
  after(() => systole?.stop());

  const run = (program, args, input = "", env = {}) =>
    spawnSync(program, typeof args === "string" ? args.split(" ").filter(Boolean) : args, {
      input,
      encoding: "utf8",
      env: { ...systole.env, PATH: `${process.env.PATH}:/usr/sbin`, HOME: systole.scratch, CIB_file: file, ...env },
    });
  const crm = (args, input?, env?) => run(join(dirname(SYSTOLE), "compat/crm"), args, input, env);
  const ok = (args, input?, env?) => {
    const { status, stdout, stderr } = crm(args, input, env);
    expect(status, stderr).to.equal(0);
    return stdout;
  };

  it("loads a slip that comes with XML, or with -F, as a live cluster does", () => {
    ok("configure load xml update -", primitive("old", pairs("meta_attributes", "old-meta", "is_managed", "true")));
    expect(crm("configure primitive new Dummy meta is_managed=true").status).to.equal(1);
    ok("-F configure primitive new Dummy meta is_managed=true");
    expect(readFileSync(file, "utf8").match(/name="is_managed"/g)).to.have.length(2);
  });

  it("leaves what crmsh leaves, after a script of every kind of edit", function () {
    needs(this, "crmsh");
    const script = `configure
      primitive d ocf:heartbeat:Dummy \\
        params fake="two words" op monitor interval=10s timeout=20s
      monitor b 30s:40s
      location l d 50: n1
      commit
      modgroup g add d before c
      set d.monitor.timeout 45s
      set a.fake three
      rename a z
      node n1 attributes rack=7
      property maintenance-mode=true
      up
      resource stop z
      configure delete l
      `;
    ok("", script);
    const statements = () =>
      ok("configure show")
        .replace(/\$id=\S+ /g, "")
        .split(/\n(?!\t)/);
    const ours = statements();
    writeFileSync(file, CIB);
    expect(run("/usr/sbin/crm", "-F", script).status).to.equal(0);
    expect(ours).to.have.members(statements());
  });

  it("reads the quotes that a script's shell leaves in its arguments", () => {
    const fake = (...words) => {
      ok(["configure", "primitive", "q", "Dummy", "params", ...words]);
      const value = ok("resource param q show fake").trim();
      writeFileSync(file, CIB);
      return value;
    };
    expect(fake('fake="abc"', "op", "monitor", 'interval="5s"')).to.equal("abc");
    expect(fake("fake='x", "y", "z'")).to.equal("x y z");
    for (const value of ['"x y"', "it's", '{"a":"b"}', '"a","b"', '"open'])
      expect(fake(`fake=${value}`)).to.equal(value);
    ok(["resource", "param", "a", "set", "fake", '"two"']);
    expect(ok("resource param a show fake")).to.equal("two\n");
  });

  it("passes the constraints of a deleted group or clone to its first member, and names those that must go", () => {
    const constraints = () => ok("configure show").match(/^(location|colocation|order) .*/gm);
    ok(
      "configure",
      "primitive s Dummy\nms m s\nlocation l g -inf: n1\nlocation k m 5: n2\norder p Mandatory: m:promote a:start\n",
    );
    expect(crm("configure delete g m").stderr).to.include("cannot stand alone: p.");
    expect(constraints()).to.have.members(["location l b -inf: n1", "location k s 5: n2", "order o Mandatory: a b"]);
  });

  it("says of a compressed file that it is", () => {
    writeFileSync(file, gzipSync(CIB));
    expect(crm("configure show").stderr).to.include("it is compressed. Unpack it with gunzip first.");
  });

  it("stores a script as one change at its end, with references to what comes later", () => {
    expect(ok("configure", "group h x y\nprimitive x Dummy\nprimitive y Dummy\n")).to.equal("");
    expect(readFileSync(file, "utf8")).to.include('epoch="2"').and.include('<group id="h">');
  });

  const MISTAKES = {
    "a command that does not exist": ["bogus", "standard input:4:1"],
    "a statement that cannot be read": ["location l", "standard input:4:"],
    "a command that we lack": ["graph", "is not supported"],
    "a missing argument": ["rename a", "Expected"],
    "a reference to nothing": ["order p Mandatory: a nobody", "nobody"],
    "an id that is taken": ["primitive a Dummy", "standard input:4:11"],
    "an edit of nothing": ["delete nobody", "standard input:4:1"],
  };
  for (const [what, [line, words]] of Object.entries(MISTAKES)) {
    it(`changes nothing if a script has ${what}, even after a commit`, () => {
      const { status, stderr } = crm("-f -", `configure\nprimitive x Dummy\ncommit\n${line}\ncommit\n`);
      expect([status, readFileSync(file, "utf8")]).to.eql([1, CIB]);
      expect(stderr).to.include(words);
    });
  }

  it("shows what is pending, drops it at refresh, and reads nothing after quit", () => {
    const script = "primitive x Dummy\r\ncommit\r\nprimitive y Dummy\r\nshow changed\r\nrefresh\r\nquit\r\nbogus\r\n";
    expect(ok("conf", script)).to.match(/^primitive y \S*Dummy\n$/);
    expect(readFileSync(file, "utf8")).to.include('id="x"').and.not.include('id="y"');
  });

  it("prints the plan for what is pending", () => {
    expect(ok("configure", "primitive x Dummy\nptest scores\nrefresh\n")).to.match(/^x\t.*allocation score/ms);
    expect(readFileSync(file, "utf8")).to.equal(CIB);
  });

  it("stores what an agent objects to after commit force", () => {
    const statement = "primitive x ocf:systole:dummy dealy=1";
    expect(crm("configure", `${statement}\ncommit\n`).status).to.equal(1);
    expect(ok("configure", `${statement}\ncommit force\nshow x\n`)).to.include("dealy=1");
  });

  it("adds to the values of a node", () => {
    ok("configure node n1 attributes a=1 b=2");
    expect(ok("configure", "node n1 attributes b=3 c=4\nshow n1\n")).to.match(/^node 1: n1\s.*a=1 b=3 c=4\n$/s);
  });

  it("keeps the nodes at load replace, and not at load push", () => {
    ok("configure load replace -", "primitive x Dummy");
    expect(ok("configure show n1 type:group x")).to.match(/^node 1: n1\nprimitive x \S+\n$/);
    ok("configure load push -", "primitive x Dummy");
    expect(ok("configure show type:node")).to.equal("");
  });

  it("keeps the backslashes of a pattern after the name of the level", () => {
    expect(ok("", "configure location l /^a\\d*/ 5: n1\nconfigure show l\n")).to.include("/^a\\d*/");
  });

  it("takes abbreviations, and answers every failure with 1", () => {
    expect(ok("conf get-prop -t stonith-enabled")).to.equal("false\n");
    expect(ok(["configure", "get_property stonith-timeout"])).to.equal("60s\n");
    expect(ok("st")).to.include("Full List of Resources:");
    for (const args of ["configure show nobody", "c", "corosync status", "res status nobody", "res restart a"]) {
      expect(crm(args).status, args).to.equal(1);
    }
    expect(crm("-c shadow configure show")).to.include({ status: 64, stdout: "" });
  });

  it("describes an agent in crmsh's layout", function () {
    needs(this, "resource-agents");
    expect(ok("ra info ocf:heartbeat:Dummy"))
      .to.match(/^Example stateless resource agent \(ocf:heartbeat:Dummy\)\n/)
      .and.include("\nfake (string, [dummy]): ")
      .and.include("\n    start         timeout=20s\n");
    expect(ok("ra info ocf:systole:pv")).to.match(/^path\* \(string\): /m);
  });

  it("edits resources and nodes", () => {
    ok(
      "",
      "resource\nstop g\nmaintenance a\nparam a set fake -x\nban a n1\ncd ../node\nstandby n2\nattribute n1 set rack 7\n",
    );
    const shown = ok("configure show");
    for (const text of [
      "target-role=Stopped",
      "maintenance=true",
      "fake=-x",
      "cli-ban-a-on-n1",
      "standby=on",
      "rack=7",
    ]) {
      expect(shown).to.include(text);
    }
  });

  it("filters, edits as XML, saves, erases and loads", () => {
    ok(["configure", "filter", "sed '/^primitive a /s/one/two/'"]);
    ok("configure edit xml a g", "", { EDITOR: "sed -i s/two/three/" });
    const [before, saved] = [ok("configure show"), join(systole.scratch, "saved.xml")];
    expect(before).to.include("fake=three");
    ok(`configure save xml ${saved}`);
    expect(statSync(saved).mode & 0o077).to.equal(0);
    expect(ok("configure", "erase\nshow\n")).to.match(/^(node .*\n){2}$/);
    ok(`configure load xml push ${saved}`);
    expect(ok("configure show")).to.equal(before);
    expect(crm(["configure", "filter", "head -1; false"]).status).to.equal(1);
    expect(ok("configure show")).to.equal(before);
  });
});
