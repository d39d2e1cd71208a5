import { expect } from "chai";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Daemon, Installation, startDaemon, SYSTOLE } from "../support/cluster.ts";
import { tempDir } from "../support/temp.ts";

const input = (name: string) => fileURLToPath(new URL(`../inputs/${name}`, import.meta.url));
const BASE = "property stonith-enabled=false\n";

/** It notes each call for its meta-data, stops slowly, and fails to stop while `files/stuck` exists. */
const agent = (files: string) => `#!/bin/sh
state=${files}/$OCF_RESOURCE_INSTANCE.running
case $1 in
  meta-data)
    echo "\${0##*/}" >>${files}/asked
    echo '<resource-agent name="slow"><parameters><parameter name="colour"/></parameters></resource-agent>' ;;
  start) touch "$state" ;;
  stop)
    if [ -e ${files}/stuck ]; then echo "ocf-exit-reason:the disk is busy" >&2; exit 1; fi
    sleep 0.5; rm -f "$state" ;;
  monitor) [ -e "$state" ] || exit 7 ;;
esac
`;

describe("systole configure", () => {
  const files = tempDir();
  let cluster: Daemon;
  const configure = (...args: string[]) => cluster.run("configure", ...args);
  const ok = (...args: string[]) => cluster.ok("configure", ...args);
  const load = (text: string, ...flags: string[]) => cluster.pipe(text, "configure", "load", "update", "-", ...flags);
  const version = async () => (await client.configuration()).version;
  let client;

  /** Runs a command that must fail with this code and change nothing. Gives its standard error. */
  async function refused(code: number, run: () => ReturnType<typeof configure>) {
    const before = await version();
    const result = await run();
    expect(result.code, result.stderr).to.equal(code);
    expect(await version()).to.equal(before);
    return result.stderr;
  }

  before(async () => {
    const agents = { slow: agent(files), "aws-slow": agent(files), mute: "#!/bin/sh\nexit 1\n" };
    cluster = await startDaemon({ agents, configuration: BASE });
    client = await cluster.client();
  });
  after(() => cluster?.stop());

  it("adds statements from the command line, and shows them so that they load back", async () => {
    await ok(
      "primitive",
      "a",
      "ocf:systole:dummy",
      'fake=two "words"',
      "op",
      "monitor",
      "interval=1h",
      "--timeout",
      "1m",
    );
    await load("primitive b ocf:systole:dummy");
    await ok("group", "g", "a", "b", "--wait");
    expect(await cluster.locate("b")).to.be.a("string");
    const { changes } = JSON.parse(await ok("location", "l", "g", "-inf:", "elsewhere", "--json"));
    expect(changes).to.deep.equal(["added location l"]);
    expect(await ok("show", "l", "a")).to.equal(
      'primitive a ocf:systole:dummy \\\n\tparams fake="two \\"words\\"" \\\n\top monitor interval=1h\nlocation l g -inf: elsewhere\n',
    );
    for (const shown of [await ok("show"), await ok("show", "json")]) {
      expect((await cluster.pipe(shown, "configure", "load", "replace", "-")).stdout).to.equal("Nothing to change.\n");
    }
  });

  it("loads CIB XML, and shows it so that it loads back", async () => {
    const xml = `<configuration>
      <resources><primitive id="from-xml" class="ocf" provider="systole" type="dummy"/></resources>
      <acls><acl_role id="pager"/></acls></configuration>`;
    expect((await load(xml)).stderr).to.match(/^standard input:3:7: warning: <acls> .* does not act on it/);
    const shown = await ok("show", "xml");
    expect(shown)
      .to.contain(`epoch="${await version()}"`)
      .and.contain('<acl_role id="pager"');
    expect(await ok("show", "xml", "from-xml"))
      .to.contain('id="from-xml"')
      .and.not.contain("pager");
    expect((await cluster.pipe(shown, "configure", "load", "replace", "-")).stdout).to.equal("Nothing to change.\n");
    expect(await refused(65, () => load('<bundle id="b"/>'))).to.contain("Bundles");
    await ok("delete", "from-xml", "acls");
  });

  it("adds a template, a clone and a tag, and deletes them with their resource", async () => {
    await ok("rsc_template", "model", "ocf:systole:dummy", "meta", "target-role=Stopped");
    await ok("primitive", "copy", "@model");
    await ok("ms", "copies", "copy");
    await ok("tag", "many", "copies");
    expect(await ok("show", "tag:many")).to.contain("clone copies copy \\\n\tmeta promotable=true");
    expect(await refused(78, () => configure("delete", "model"))).to.contain('there is no template "model"');
    expect(await ok("delete", "copy", "model")).to.contain("copies, many");
  });

  it("stores a slip that comes with a CIB, and goes on taking edits", async () => {
    const meta = '<meta_attributes><nvpair name="is_managed" value="true"/></meta_attributes>';
    const xml = `<primitive id="old" class="ocf" provider="systole" type="dummy">${meta}</primitive>`;
    expect((await load(xml)).stderr).to.match(/warning: .*"is_managed"/);
    expect(await load(await ok("show", "old"))).to.include({ code: 0, stderr: "" });
    await refused(78, () => configure("primitive", "new", "ocf:systole:dummy", "meta", "is_managed=true"));
    await ok("delete", "old");
  });

  it("refuses what exists, what does not, and what is not supported", async () => {
    await load("primitive taken ocf:systole:dummy");
    expect(await refused(108, () => configure("primitive", "taken", "ocf:systole:dummy"))).to.contain("already exists");
    expect(await refused(105, () => configure("delete", "taken", "takn"))).to.contain('Did you mean "taken"?');
    expect(await refused(65, () => configure("load", "update", "/no/such.crm"))).to.contain("no such file");
    expect(await refused(65, () => configure("load", "update", "/dev/zero"))).to.contain("limit of 16 MiB");
    expect(await refused(65, () => cluster.pipe("# Nothing\n", "configure", "load", "replace", "-"))).to.contain(
      "empty",
    );
  });

  it("warns once of a node that the cluster lacks, and shows objects by kind", async () => {
    const text = "primitive far ocf:systole:dummy\nlocation astray far 100: nowhere";
    expect((await load(text)).stderr).to.match(/^standard input:2:26: warning: The cluster has no node "nowhere"/);
    expect(await load(text)).to.include({ code: 0, stderr: "" });
    expect(await ok("show", "type:location"))
      .to.include("location astray")
      .and.not.include("primitive");
    await ok("delete", "far");
  });

  it("names the line of a mistyped resource", async () => {
    const stderr = await refused(78, () => configure("load", "update", input("mistake-resource-name.crm")));
    expect(stderr).to.match(/mistake-resource-name\.crm:4:32: .*"web-adress".* Did you mean "web-address"\?/);
  });

  it("reports mistakes of every kind in one run, and none that merely follows from another", async () => {
    const text = `primtive one ocf:systole:dummy
primitive two ocf:test:slow color=red password=hunter2 \\
  op monitor interval=10secs timout=5
group both one
order o one two`;
    const stderr = await refused(65, () => load(text));
    const errors = stderr.split("\n").filter((line) => /^standard input:\d+:\d+: (?!warning)/.test(line));
    expect(errors.map((line) => /:(\d+:\d+): .*Did you mean "(.*)"/.exec(line)?.slice(1).join(" "))).to.deep.equal([
      "1:1 primitive",
      "2:29 colour",
      "3:23 10sec",
      "3:30 timeout",
    ]);
    expect(stderr).to.contain("Found 4 mistakes").and.not.to.contain("hunter2");
  });

  it("asks each agent once, never a cloud's, and only warns of those that cannot tell", async () => {
    rmSync(join(files, "asked"), { force: true });
    const agents = ["slow", "slow", "aws-slow", "mute", "slwo"];
    const text = agents.map((type, n) => `primitive p${n} ocf:test:${type} meta target-role=Stopped\n`).join("");
    const { code, stderr } = await load(text);
    expect(code, stderr).to.equal(0);
    expect(readFileSync(join(files, "asked"), "utf8")).to.equal("slow\n");
    expect(stderr).to.match(/input:4:\d+: warning: .*mute gave no meta-data/);
    expect(stderr).to.match(/input:5:\d+: warning: .*not installed.*Did you mean "ocf:test:slow"/);
    await ok("delete", "p3", "p4", "--no-wait");
  });

  it("stores a disputed parameter under --force, and does not bring it up again", async () => {
    const text = "primitive forced ocf:test:slow color=red";
    await refused(78, () => load(text));
    expect(await load(text, "-F"))
      .to.include({ code: 0 })
      .and.property("stderr")
      .contains("warning");
    expect(await load(`${text} colour=blue`)).to.include({ code: 0, stderr: "" });
    expect(await refused(78, () => configure("verify"))).to.contain('"color"');
  });

  it("keeps earlier versions", async () => {
    await ok("op_defaults", "timeout=41s");
    const earlier = await version();
    await ok("op_defaults", "timeout=42s");
    expect(await ok("versions"))
      .to.contain("timeout=41s")
      .and.to.contain("timeout=42s");
    expect(await ok("versions", String(earlier))).to.contain("timeout=41s");
    await refused(105, () => configure("versions", "9999"));
  });

  describe("edit", () => {
    const command = `'${process.execPath}' '${SYSTOLE}' configure`;

    function edit(script: string, ...ids: string[]) {
      writeFileSync(join(files, "editor"), script);
      cluster.env.EDITOR = `sh ${join(files, "editor")}`;
      return configure("edit", ...ids);
    }

    function keptText(stderr: string) {
      const [, path] = /kept in (\S+)/.exec(stderr);
      const text = readFileSync(path, "utf8");
      rmSync(dirname(path), { recursive: true });
      return text;
    }

    beforeEach(() => load("primitive e1 ocf:systole:dummy fake=old1\nprimitive e2 ocf:systole:dummy fake=old2"));

    it("keeps what someone else changes meanwhile", async () => {
      const other = `echo 'primitive e2 ocf:systole:dummy fake=theirs' | ${command} load update -`;
      expect(await edit(`sed -i s/old1/mine/ "$1"; ${other}`)).to.include({ code: 0 });
      expect(await ok("show", "e1", "e2"))
        .to.contain("fake=mine")
        .and.to.contain("fake=theirs");
    });

    it("refuses to overwrite a change to the same object", async () => {
      const other = `echo 'primitive e1 ocf:systole:dummy fake=theirs' | ${command} load update -`;
      const { code, stderr } = await edit(`sed -i s/old1/mine/ "$1"; ${other}`, "e1");
      expect(code).to.equal(1);
      expect(keptText(stderr)).to.contain("fake=mine");
      expect(await ok("show", "e1")).to.contain("fake=theirs");
    });

    it("keeps the text after a mistake, and stores nothing after the editor fails", async () => {
      expect(keptText(await refused(65, () => edit('echo "ordr o e1 e2" >>"$1"', "e1")))).to.contain("ordr o");
      expect(keptText(await refused(1, () => edit('sed -i s/old1/mine/ "$1"; exit 1', "e1")))).to.contain("mine");
    });

    it("deletes what is taken out of the text, and nothing that was not shown", async () => {
      expect((await edit('sed -i 3,4d "$1"', "e1", "e2")).stdout).to.equal("removed primitive e2\n");
    });
  });

  describe("delete", () => {
    it("says what else went, and returns only once the resource is stopped and forgotten", async () => {
      await cluster.load("primitive gone ocf:test:slow\ngroup around gone\nlocation near around 5: node1");
      expect(existsSync(join(files, "gone.running"))).to.equal(true);
      expect(await ok("delete", "gone")).to.match(/Also deleted.*around, near/);
      expect(existsSync(join(files, "gone.running"))).to.equal(false);
      expect((await client.status()).resources.map(({ id }) => id)).not.to.include("gone");
    });

    it("warns that it stops an unmanaged resource, if that runs", async () => {
      await cluster.load("primitive free ocf:test:slow\nprimitive idle ocf:test:slow meta is-managed=false");
      await cluster.ok("resource", "unmanage", "free");
      expect(await configure("delete", "free", "idle")).to.include({
        code: 0,
        stderr: "warning: free was unmanaged and running. Deleting it stops it.\n",
      });
      expect(existsSync(join(files, "free.running"))).to.equal(false);
    });

    it("fails with the agent's reason when the stop fails", async () => {
      await cluster.load("primitive busy ocf:test:slow");
      writeFileSync(join(files, "stuck"), "");
      const { code, stderr } = await configure("delete", "busy");
      expect(code, stderr).to.equal(1);
      expect(stderr).to.contain("The deletion is stored").and.to.contain("the disk is busy");
    });
  });
});

describe("systole configure without a cluster", () => {
  it("verifies a file alone, and puts a syntax error before the missing cluster", async () => {
    const { run, pipe, stop } = new Installation();
    const results = await Promise.all([
      run("configure", "verify", input("crlf-durations.crm")),
      run("configure", "verify", input("mistake-resource-name.crm")),
      pipe("primtive a Dummy", "configure", "load", "update", "-"),
      pipe(BASE, "configure", "load", "update", "-"),
    ]);
    await stop();
    expect(results.map(({ code }) => code)).to.deep.equal([0, 78, 65, 102]);
  });
});
