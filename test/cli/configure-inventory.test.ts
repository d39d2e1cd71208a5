import { expect } from "chai";
import { existsSync, mkdirSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";
import { type Daemon, startDaemon } from "../support/cluster.ts";
import { tempDir } from "../support/temp.ts";

describe("volumes, claims and labels on the command line", () => {
  const disk = join(tempDir(), "disk");
  let cluster: Daemon;
  let client;
  let node: string;
  const stored = async () => (await client.configuration()).configuration;
  const refusal = async (...args: string[]) => {
    const { code, stderr } = await cluster.run(...args);
    return `${code} ${stderr}`;
  };

  before(async () => {
    mkdirSync(disk);
    cluster = await startDaemon({ configuration: "property stonith-enabled=false" });
    client = await cluster.client();
    node = (await client.status()).nodes[0].name;
  });
  after(() => cluster?.stop());

  it("tells the scheduler what the machine has", async () => {
    const { status } = await client.observe();
    expect(status.nodes[0].machine).to.deep.equal({ cores: availableParallelism(), memoryBytes: totalmem() });
  });

  it("sets, removes and lists labels", async () => {
    await cluster.ok("node", "label", node, "disk=ssd", "example.com/zone=a");
    await cluster.ok("node", "label", "--all", "disk-", "spot=");
    expect(await cluster.ok("node", "label")).to.include(`kubernetes.io/hostname=${node} example.com/zone=a spot=`);
    expect(await refusal("node", "label", "nowhere", "a=b")).to.match(/^105 /);
    expect(await refusal("node", "label", "a=b")).to.match(/^64 /);
    expect(await refusal("node", "label", node, "a b=c")).to.match(/^78 /);
  });

  it("binds a claim, and keeps the binding through each printout", async () => {
    await cluster.ok("configure", "volume", "data", `local=${disk}`, "size=2Gi", `node=${node}`);
    await cluster.ok("configure", "claim", "data", "size=1Gi");
    await cluster.ok("configure", "primitive", "app", "ocf:systole:dummy", "meta", "claims=data", "--wait");
    expect(await cluster.ok("configure", "show", "pvc/data")).to.match(
      /^claim data size=1Gi volume=data \\\n\tuid=\S+ created=\S+\n$/,
    );
    expect(await refusal("configure", "claim", "data", "size=1Gi")).to.match(/^108 .*edit claim\/data/);
    const before = await client.configuration();
    for (const format of [[], ["xml"]]) {
      const printout = await cluster.ok("configure", "show", ...format);
      const { code, stderr } = await cluster.pipe(printout, "configure", "load", "replace", "-");
      expect([code, stderr]).to.deep.equal([0, ""]);
    }
    expect(await client.configuration()).to.deep.equal(before);
  });

  it("deletes only what is named beyond doubt, and returns when it is gone", async () => {
    expect(await refusal("configure", "delete", "data")).to.match(/^64 .*volume\/data or claim\/data/);
    await cluster.ok("configure", "delete", "app", "claim/data");
    expect((await stored()).inventory).to.deep.include({ claims: [] });
    await cluster.ok("configure", "delete", "data");
    expect(await stored()).not.to.have.property("inventory");
    expect(existsSync(disk)).to.equal(true);
  });
});
