import { expect } from "chai";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FENCE_LOCAL } from "../support/sandbox.ts";
import { IMPATIENT, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

// One switch of a machine that has two power feeds. The machine goes down only when both are off at once.
const FENCE_FEED = `#!/bin/sh
cd "\${0%/agents/*}/rack" || exit 1
while IFS== read -r name value; do
  case $name in action) action=$value ;; feed) feed=$value ;; nodename) node=$value ;; esac
done
case $action in on | off | reboot) echo "$feed $action" >>log ;; *) exit 0 ;; esac
[ ! -e "$feed.$action.fails" ] || { echo "no answer to $action" >&2; exit 1; }
case $action in off) : >"$feed.is-off" ;; *) rm -f "$feed.is-off" ;; esac
[ "$action" = off ] && [ -e a.is-off ] && [ -e b.is-off ] || exit 0
"${FENCE_LOCAL}" --dir ../state --action off --plug "$node" && echo "end test $node fence 0 0 -" >>../witness/log`;

describe("fencing levels", () => {
  const stage = useStage();
  const inRack = (name: string) => join(stage.cluster.scratch, "rack", name);
  const switched = () => (existsSync(inRack("log")) ? readFileSync(inRack("log"), "utf8").trim().split("\n") : []);

  /** Runs db on a node that does not lead, and gives that node and db's second choice. */
  async function setUp(parameters: string) {
    rmSync(inRack(""), { recursive: true, force: true });
    mkdirSync(inRack(""));
    writeFileSync(join(stage.cluster.scratch, "agents/fence_feed"), FENCE_FEED, { mode: 0o755 });
    const [, victim, heir] = await stage.roles();
    const devices = ["bmc", "a", "b"].map((id) => `primitive ${id} stonith:fence_feed feed=${id} ${parameters}\n`);
    await stage.given(`${devices.join("")}${service("db", victim)}location db-heir db 50: ${heir}\n${IMPATIENT}`);
    await stage.cluster.ok("configure", "fencing_topology", `${victim}:`, "bmc", "a,b");
    return [victim, heir];
  }

  it("fall back from a board to both feeds, and move nothing until both are off", async () => {
    const [victim, heir] = await setUp("pcmk_reboot_retries=1 pcmk_off_retries=1 pcmk_on_retries=1");
    const { run, ok } = stage.cluster;
    expect((await run("configure", "fencing_topology", "bmc")).code).to.equal(108);
    expect((await run("configure", "delete", "a")).code).to.equal(78);
    expect(await ok("configure", "show", "fencing_topology")).to.equal(`fencing_topology \\\n\t${victim}: bmc a,b\n`);

    for (const fault of ["bmc.reboot", "b.off", "a.on"]) writeFileSync(inRack(`${fault}.fails`), "");
    await ok("local", "freeze", victim);
    const failures = "level 1, bmc: no answer to reboot; level 2, b: no answer to off";
    await until("status to name the failures", async () => (await run("status")).stdout.includes(failures));
    expect(stage.witness.story()).to.eql([]);

    rmSync(inRack("b.off.fails"));
    await stage.witness.sees({ edge: "end", action: "start" });
    expect(stage.witness.story()).to.eql([`fence ${victim}`, `start db on ${heir}`]);
    await until("both feeds to be asked for power", () => switched().includes("a on") && switched().includes("b on"));
    expect(switched().slice(-5, -2)).to.eql(["bmc reboot", "a off", "b off"]);
    const report = new RegExp(`power on ${victim} +failed +no answer to on;.*through a at level 2`);
    await until("history to report the failed on", async () => report.test(await ok("history")));
  });

  it("load from a real file, keep each board off its own node, and show no password", async () => {
    const { ok, pipe, locate, scratch } = stage.cluster;
    writeFileSync(join(scratch, "agents/fence_chatty"), "#!/bin/sh\ncat >&2", { mode: 0o755 });
    const text = readFileSync(new URL("../inputs/fencing-topology.crm", import.meta.url), "utf8")
      .replaceAll(/stonith:fence_\w+/g, "stonith:fence_chatty")
      .replace("Dummy", "ocf:test:witness");
    const { code, stdout, stderr } = await pipe(text, "configure", "load", "update", "-", "--wait", "--verbose");
    expect(code, stderr).to.equal(0);
    expect(await locate("bmc-node1")).to.be.oneOf(["node2", "node3"]);
    expect(await locate("bmc-node2")).to.be.oneOf(["node1", "node3"]);
    const shown = [stdout, stderr, await ok("status"), await ok("history"), stage.cluster.logs()].join();
    expect(shown).to.include("added fencing level 2 of node1: feed-a,feed-b").and.not.include("example only");
  });

  it("spare a node that comes back during the delay", async () => {
    const [victim] = await setUp("pcmk_delay_base=5min");
    const node = async () => (await stage.client.status()).nodes.find(({ name }) => name === victim);
    await stage.cluster.ok("local", "freeze", victim);
    await until("the verdict", async () => (await node()).condemned);
    await stage.cluster.ok("local", "thaw", victim);
    await until("its return", async () => (await node()).state === "online");
    await stage.client.settle();
    expect([switched(), stage.witness.story()]).to.eql([[], []]);
  });
});
