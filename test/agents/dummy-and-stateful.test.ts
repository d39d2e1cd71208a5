import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { findAgent, readMetadata } from "../../src/runtime/catalog.ts";
import { agentNamed, type CallOptions, createRig, type Rig } from "../support/agent-rig.ts";

async function codes(rig: Rig, agent: string, actions: string, options?: CallOptions) {
  const seen = [];
  for (const action of actions.split(" ")) seen.push((await rig.run(agent, action, options)).rc);
  return seen.join(" ");
}

for (const agent of ["ocf:systole:dummy", "ocf:systole:stateful"]) {
  describe(agent, () => {
    let rig: Rig;
    beforeEach(() => (rig = createRig()));

    it("starts and stops, and takes either twice", async () => {
      const actions = "monitor stop start start monitor stop monitor validate-all dance";
      expect(await codes(rig, agent, actions)).to.equal("7 0 0 0 0 0 7 0 3");
    });

    it("keeps its state where it is told to", async () => {
      const parameters = { state: join(rig.dir, "a b/state") };
      expect(await codes(rig, agent, "start monitor", { parameters })).to.equal("0 0");
      expect(await codes(rig, agent, "monitor")).to.equal("7");
      expect(rig.read("a b/state")).to.not.equal("");
    });

    it("sleeps for its delay in every action but meta-data", async () => {
      const sleep = rig.install("bin/sleep", 'echo "$1" >> "$RIG/slept"');
      rig = createRig({ PATH: dirname(sleep) });
      const delays = { start: "0.5", monitor: "50ms", stop: "2s", "validate-all": "1m", "meta-data": "9" };
      for (const [action, delay] of Object.entries(delays)) await rig.run(agent, action, { parameters: { delay } });
      expect(rig.read("slept")).to.equal("0.5\n50e-3\n2\n1m\n");
    });

    it("refuses a bad delay on start, but not on a probe or a stop", async () => {
      expect(await codes(rig, agent, "start monitor stop", { parameters: { delay: "soon" } })).to.equal("6 7 0");
      expect(await codes(rig, agent, "start", { parameters: { delay: "1.5ms" } })).to.equal("0");
    });

    it("describes its parameters", async () => {
      const { parameters } = await readMetadata(agentNamed(agent));
      expect(parameters.map(({ name }) => name)).to.include.members(["delay", "state", "fake"]);
    });
  });
}

describe("ocf:systole:dummy, beyond starting and stopping,", () => {
  const DUMMY = "ocf:systole:dummy";

  it("migrates and reloads only what runs", async () => {
    const actions = "migrate_to reload-agent migrate_from monitor reload-agent migrate_to monitor stop";
    expect(await codes(createRig(), DUMMY, actions)).to.equal("7 7 0 0 0 0 7 0");
  });

  it("says which parameter it can reload", async () => {
    const { reloading } = await readMetadata(agentNamed(DUMMY));
    expect(reloading).to.eql({ action: "reload-agent", parameters: ["setting"] });
  });
});

describe("the roles of ocf:systole:stateful", () => {
  const STATEFUL = "ocf:systole:stateful";

  it("follow promote and demote", async () => {
    const actions = "promote start promote monitor start monitor notify demote monitor";
    expect(await codes(createRig(), STATEFUL, actions)).to.equal("7 0 0 8 0 8 0 0 0");
  });

  it("set a promotion score only in a promotable clone", () => {
    const rig = createRig();
    const tool = rig.install("crm_attribute", `echo "$*" >> "${rig.dir}/scores"`);
    const play = (actions: string, promotable: string) => {
      const env = {
        ...process.env,
        HA_SBIN_DIR: dirname(tool),
        HA_RSCTMP: rig.dir,
        OCF_RESKEY_CRM_meta_promotable: promotable,
      };
      for (const action of actions.split(" ")) spawnSync(findAgent(agentNamed(STATEFUL)), [action], { env });
    };
    play("start promote stop", "");
    play("start promote monitor demote stop", "true");
    const calls = ["-v 5", "-v 10", "-v 10", "-v 5", "-D"];
    expect(rig.read("scores")).to.equal(calls.map((call) => `--promotion ${call}\n`).join(""));
  });
});
