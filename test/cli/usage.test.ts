import { expect } from "chai";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { SystoleCommand } from "../../src/cli/command.ts";
import { paint, render } from "../../src/cli/output.ts";
import { Installation } from "../support/cluster.ts";

const LONG_WINDED_AGENT = `#!/bin/sh
echo '<resource-agent name="long"><longdesc>'; seq 60000; echo '</longdesc><parameters/><actions/></resource-agent>'`;

const TERSE_AGENT = `#!/bin/sh
[ "$1" = meta-data ] || exit 3
echo "<resource-agent><parameters><parameter name='state'><content default='$HA_RSCTMP/x'/></parameter></parameters></resource-agent>"`;

const AGENTS = { long: LONG_WINDED_AGENT, terse: TERSE_AGENT, bare: "#!/bin/sh\nexit 3" };

describe("the command, without a cluster", () => {
  let systole;
  before(() => (systole = new Installation({ agents: AGENTS })));
  after(() => systole?.stop());

  const REFUSALS = {
    "": [64, "needs one of its commands"],
    stauts: [64, "Did you mean status?"],
    "resource strat db": [64, "Did you mean start?"],
    "property stonith-enabled=false": [64, 'Did you mean "systole configure property"?'],
    "resource delete db": [64, 'Use "systole configure delete"'],
    "ra validate ocf:test:bare": [1, "neither meta-data nor validate-all"],
    "resource start": [64, 'Run "systole resource start --help"'],
    "resource meta db sett a b": [64, 'Did you mean "set"?'],
    "resource meta db set a": [64, "set NAME VALUE"],
    "resource secret db set a b": [64, '"systole resource secret" is not supported'],
    "resource trace db start soon": [64, "takes a duration"],
    "node drain node1 --exec true": [64, "need --each"],
    "simulate --xml-file f": [65, "Cannot read f: there is no such file"],
    "status --timeout soon": [64, "takes a duration"],
    "status --dry-run": [64, "changes nothing, so it takes no --dry-run"],
    "doctor --dry-run": [64, "changes nothing, so it takes no --dry-run"],
    "window list --dry-run": [64, "changes nothing, so it takes no --dry-run"],
    "status --wacth": [64, "Did you mean --watch?"],
    "daemon --stor=redis://:sesame@nowhere": [64, 'Unknown option "--stor". '],
    status: [102, "There is no cluster in"],
    "ra info ocf:systole:dumy": [105, 'Did you mean "ocf:systole:dummy"?'],
    "ra list ofc": [105, 'Did you mean "ocf"?'],
    "ra validate ocf:systole:dummy dealy=1": [78, 'Did you mean "delay"?'],
    "ra validate ocf:systole:dummy delay=soon": [78, "is not a duration"],
  };
  for (const [command, [code, words]] of Object.entries(REFUSALS)) {
    it(`answers "systole ${command}" with ${code}`, async () => {
      const result = await systole.run(...command.split(" ").filter(Boolean));
      expect(result).to.include({ code, stdout: "" });
      expect(result.stderr).to.include(words);
    });
  }

  it("prints errors as JSON, wherever the flag stands", async () => {
    for (const args of [
      ["--json", "status"],
      ["status", "--json"],
      ["resource", "--json", "strat"],
    ]) {
      const { code, stdout, stderr } = await systole.run(...args);
      expect(JSON.parse(stdout).error)
        .to.include({ exitCode: code })
        .and.have.keys("kind", "exitCode", "message", "problems");
      expect(stderr).to.equal("");
    }
  });

  it("prints its version, and help with an example", async () => {
    const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
    expect(await systole.ok("--version")).to.equal(`systole ${version}\n`);
    expect(await systole.ok("help", "node")).to.include("standby");
    expect(await systole.ok("help", "node", "fence")).to.include("Usage: systole node fence");
    expect(await systole.ok("--help")).to.match(/configure.*resource.*Examples:/s);
    expect(await systole.ok("resource", "move", "--help")).to.match(
      /--lifetime.*--json.*Examples:\n {2}systole resource move/s,
    );
  });

  it("lists, describes and validates agents", async () => {
    expect(await systole.ok("ra", "classes")).to.match(/^lsb\nocf \/ .*systole.*\nservice\nstonith\nsystemd\n$/m);
    expect(await systole.ok("ra", "list", "ocf", "test")).to.equal("bare\nlong\nterse\n");
    expect(await systole.ok("ra", "info", "ocf:systole:dummy")).to.match(/Parameters\n {2}delay .*start +timeout=/s);
    expect(await systole.ok("ra", "validate", "ocf:systole:dummy", "delay=1ms")).to.include("accepts");
  });

  it("makes the most of an agent that says little", async () => {
    expect(await systole.ok("ra", "info", "ocf:test:terse")).to.include("default $HA_RSCTMP/x");
    const { code, stderr } = await systole.run("ra", "validate", "ocf:test:terse", "state=/x");
    expect([code, stderr]).to.eql([
      0,
      "warning: ocf:test:terse has no validate-all, so the values were not checked.\n",
    ]);
  });

  it("names an agent that only lacks the right to run", async () => {
    const file = `${systole.env.SYSTOLE_AGENT_PATH}/test/plain`;
    writeFileSync(file, "");
    expect((await systole.run("ra", "info", "ocf:test:plain")).stderr).to.include(`${file} is not an executable`);
  });

  it("gives a slow reader all of a long output", async () => {
    const child = systole.spawn("ra", "info", "ocf:test:long");
    await once(child.stdout, "readable");
    await sleep(200);
    expect(await text(child.stdout)).to.include("\n60000\n");
  });

  it("ends quietly when its reader leaves", async () => {
    const child = systole.spawn("ra", "info", "ocf:test:long");
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).to.deep.equal(["", [0, null]]);
  });

  it("takes negative scores for words, with flags among them", () => {
    const program = new SystoleCommand().option("--dir <path>").exitOverride();
    const words = program.command("location <word...>").action(() => undefined);
    program.parse("location -inf: --dir -1 -INFINITY -100: x".split(" "), { from: "user" });
    expect(words.args).to.deep.equal(["-inf:", "-INFINITY", "-100:", "x"]);
    expect(program.opts()).to.deep.equal({ dir: "-1" });
  });

  it("lets only its own colours through", () => {
    const line = [paint("red", "a\x1b[2Jb"), "\rc\u009bd\u202e"];
    expect(render(line, false)).not.to.match(/[\p{Cc}\u202e]/u);
    expect(render(line, true)).to.equal(`\x1b[31mab\x1b[0m${render([line[1]], false)}`);
  });
});
