import { expect } from "chai";
import { existsSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { readMetadata, validateAll } from "../../src/runtime/catalog.ts";
import { agentNamed, createRig, isAlive, type Rig } from "../support/agent-rig.ts";
import { needs } from "../support/needs.ts";

describe("Debian's agents, unchanged", () => {
  let rig: Rig;
  before(function () {
    needs(this, "resource-agents");
  });
  beforeEach(() => (rig = createRig()));

  async function liveThrough(agent: string, parameters: Record<string, string>, whileRunning: () => unknown) {
    const rc = async (action: string, intervalMs = 0) => (await rig.run(agent, action, { parameters, intervalMs })).rc;
    expect(await rc("monitor")).to.equal(7);
    try {
      expect([await rc("start"), await rc("monitor", 10_000)]).to.eql([0, 0]);
      await whileRunning();
    } finally {
      expect([await rc("stop"), await rc("monitor")]).to.eql([0, 7]);
    }
  }

  it("Dummy runs on one node of a machine and not on another", async () => {
    await liveThrough("ocf:heartbeat:Dummy", {}, async () => {
      expect(await createRig().run("ocf:heartbeat:Dummy", "monitor")).to.include({ rc: 7 });
    });
  });

  it("symlink makes and removes its link", async () => {
    const link = join(rig.dir, "link");
    await liveThrough("ocf:heartbeat:symlink", { link, target: rig.dir }, () => {
      expect(readlinkSync(link)).to.equal(rig.dir);
    });
    expect(existsSync(link)).to.equal(false);
  });

  it("anything leaves its service running, and ends it", async function () {
    needs(this, "root");
    let pid = 0;
    await liveThrough("ocf:heartbeat:anything", { binfile: "/bin/sleep", cmdline_options: "60" }, async () => {
      pid = await rig.pidIn("run/var/anything_db.pid");
      expect(isAlive(pid)).to.equal(true);
    });
    expect(isAlive(pid)).to.equal(false);
  });

  it("describe and validate their parameters", async () => {
    const symlink = agentNamed("ocf:heartbeat:symlink");
    const { parameters } = await readMetadata(symlink);
    expect(parameters.filter(({ required }) => required).map(({ name }) => name)).to.eql(["link", "target"]);
    const result = await validateAll(symlink, { target: rig.dir });
    expect(result.rc).to.equal(6);
    expect(result.exitReason).to.include("link");
  });
});
