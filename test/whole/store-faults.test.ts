import { expect } from "chai";
import { renameSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setNodeAttribute } from "../../src/cib/edits.ts";
import { MONITORED, NODES, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

describe("the store of a running cluster", () => {
  const stage = useStage();
  const tell = (command: string, ...args: string[]) =>
    stage.cluster.store.onPrimary((redis) => redis.call(command, ...args));

  it("gets its configuration and status back after FLUSHALL on the primary, and nothing restarts", async () => {
    await stage.load(NODES.map((node) => service(`on-${node}`, node, MONITORED)).join(""));
    stage.witness.turnPage();
    stage.witness.setRunning("on-node2", false, "node2");
    await stage.witness.sees({ edge: "end", action: "start" });
    const [status, edition] = [await stage.client.settle(), await stage.client.configuration()];
    stage.witness.turnPage();

    await tell("FLUSHALL");
    expect(await stage.client.configuration()).to.eql(edition);
    expect(await stage.client.settle()).to.eql(status);
    await stage.load(service("db", "node3"));
    expect(stage.witness.story()).to.eql(["start db on node3"]);
  });

  it("is reached through the daemon's relay without a key, and through the Sentinels without the relay", async () => {
    const storeWithout = async (file: string) => {
      const path = join(stage.cluster.dir, file);
      renameSync(path, `${path}.aside`);
      try {
        // A relay that is slow is given up, so one try may not do.
        return await until(`status without ${file}`, async () => {
          const { code, stdout } = await stage.cluster.run("status", "--json");
          return code === 0 && JSON.parse(stdout).store;
        });
      } finally {
        renameSync(`${path}.aside`, path);
      }
    };
    const relayed = await storeWithout("credentials/node.key");
    expect(relayed.primary).to.be.oneOf(NODES);
    expect((await storeWithout("store.sock")).address).to.equal(relayed.address);
  });

  it("may push nothing: edits, orders and reports arrive all the same", async () => {
    // Sentinels meet on a channel of their own, which they keep.
    const channels = async () => (await tell("PUBSUB", "CHANNELS", "systole:*")) as string[];
    expect(await channels()).not.to.eql([]);
    await tell("ACL", "SETUSER", "default", "-subscribe", "+subscribe|__sentinel__:hello");
    try {
      expect(await tell("CLIENT", "KILL", "TYPE", "pubsub")).to.be.at.least(NODES.length);
      const [, home] = await stage.roles();
      await stage.load(service("db", home));
      expect(stage.witness.story()).to.eql([`start db on ${home}`]);
      expect(await channels()).to.eql([]);
    } finally {
      await tell("ACL", "SETUSER", "default", "+subscribe");
    }
    await until("the nodes to listen again", async () => (await channels()).length > 0);
  });

  it("loses none of many concurrent edits, and keeps each version with who and when", async () => {
    const [since, { version: base }] = [Date.now(), await stage.client.configuration()];
    const names = Array.from({ length: 10 }, (_, i) => `editor${i}`);
    await Promise.all(
      names.map(async (name) => {
        const client = await stage.cluster.client({ reachTimeoutMs: 20_000 });
        await client.edit((configuration) => setNodeAttribute(configuration, "node1", name, "here"));
      }),
    );

    const versions = (await stage.client.versions()).filter(({ version }) => version > base);
    expect(versions.map(({ version }) => version - base)).to.eql(names.map((_, i) => i + 1));
    for (const [i, { who, at, configuration }] of versions.entries()) {
      expect(who).to.include(userInfo().username);
      expect(at).to.be.within(since, Date.now());
      expect(JSON.stringify(configuration).match(/editor\d/g)).to.have.length(i + 1);
    }
  });

  it("is waited for by a command, past its usual three seconds, while a Sentinel answers", async () => {
    const daemons = NODES.map(stage.cluster.daemonPid);
    for (const pid of daemons) process.kill(pid, "SIGSTOP"); // They would start their copies again.
    for (const node of NODES) process.kill(stage.cluster.storePid(node), "SIGKILL");
    const status = stage.cluster.run("status");
    await sleep(4000);
    for (const pid of daemons) process.kill(pid, "SIGCONT");
    expect(await status).to.include({ code: 0, stderr: "" });
  });

  it("has its oldest versions pruned on a schedule", async () => {
    for (const priority of [1, 2, 3]) await stage.submit(service("db", undefined, `meta priority=${priority}`));
    const { version } = await stage.submit("property configuration-history-limit=3");
    await until("the pruning", async () => (await stage.client.versions()).length === 3, 45_000);
    expect((await stage.client.versions()).map((kept) => version - kept.version)).to.eql([2, 1, 0]);
  });
});
