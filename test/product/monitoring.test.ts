// One cluster goes through an edit, a failure, a failover, a wiped store and the loss of quorum, and is watched in every way.
import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/until.ts";
import { startWeb, type Web } from "../support/web.ts";

const NODES = ["node1", "node2", "node3"];
const TALKER = `#!/bin/sh
[ "$1" = start ] && echo "my change is $SYSTOLE_CHANGE" >&2
exec ${new URL("../../agents/dummy", import.meta.url).pathname} "$@"
`;

describe("a monitored cluster", function () {
  this.timeout(180_000);
  let cluster: Cluster, web: Web, receiver: Awaited<ReturnType<typeof startReceiver>>;
  let victim: string;

  const get = (path: string) => fetch(web.url + path, { headers: { authorization: `Bearer ${web.readerToken}` } });
  const scrape = async () => (await get("/metrics")).text();
  const samples = async () =>
    Object.fromEntries(
      [...(await scrape()).matchAll(/^(systole_\S+) (\S+)$/gm)].map(([, key, value]) => [key, Number(value)]),
    );
  const metric = (key: string, value: number) =>
    until(`${key} to be ${value}`, async () => expect((await samples())[key]).to.equal(value), 60_000);
  const health = async () => (await get("/health")).json();
  const json = async (...args: string[]) => JSON.parse(await cluster.ok(...args, "--json"));
  const logOf = (node: string) => readFileSync(join(cluster.dir, node, "systole.log"), "utf8");
  const linesOf = (change: string) =>
    NODES.flatMap((node) =>
      logOf(node)
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).filter((line) => line.change === change);
  const events = () => receiver.received.filter(({ url }) => url.startsWith("/hunter")).map(({ event }) => event);
  const told = (kind: string) => until(`word of ${kind}`, () => events().find((event) => event.kind === kind), 60_000);
  const toldKinds = () => events().map(({ kind }) => kind);

  before(async () => {
    // One of the two webhooks never answers.
    receiver = await startReceiver((response, _earlier, { url }) => url.startsWith("/hunter") && response.end());
    const configuration = `
      property node-timeout=8s
      primitive db ocf:test:talker op monitor interval=1s meta target-role=Stopped
      alert ops webhook attributes secret=hunter4 to http://me:hunter1@${receiver.host}/hunter2?key=hunter3
        to http://${receiver.host}/deaf/hunter5 meta timeout=2s`
      .replace(/\n {6}/g, "\n")
      .replace("\n  to", " to");
    cluster = await startCluster({ configuration, agents: { talker: TALKER } });
    web = await startWeb(cluster);
    await metric("systole_store_copies", 3);
  });

  after(async () => {
    receiver?.stop();
    await web?.stop();
    await cluster?.stop();
  });

  it("is healthy with a resource that is meant to be stopped, and counts nothing from before", async () => {
    expect(await health()).to.eql({ status: "ok", problems: [] });
    expect(await samples()).to.include({ 'systole_resource_down{resource="db"}': 0, systole_elections_total: 0 });
  });

  it("lets an edit be followed from the command to the plan and the agent", async () => {
    const { change } = await json("resource", "start", "db");
    const messages = linesOf(change)
      .map(({ message }) => message)
      .join("\n");
    for (const line of [/^configuration \d+ by /m, /^planned: start db on node\d$/m, /^start of db done/m])
      expect(messages).to.match(line);
    expect(messages).to.include(`my change is ${change}`);
    const { history } = await json("history", "--change", change);
    expect(history.map(({ type }) => type)).to.eql(["configuration", "operation"]);
    expect(await cluster.run("history", "--change", "v999"))
      .to.include({ stdout: "" })
      .and.not.include({ code: 0 });
  });

  it("tells of a failure once, times the recovery, and follows the cleanup", async () => {
    const node = await cluster.locate("db");
    const [state] = spawnSync("find", [join(cluster.dir, node), "-name", "dummy-db.state"], {
      encoding: "utf8",
    }).stdout.split("\n");
    rmSync(state);
    await metric('systole_failover_duration_seconds_count{cause="failure",action="start"}', 1);
    await metric(`systole_resource_failures{resource="db",node="${node}"}`, 1);
    const failure = await told("resource-failed");
    const { history } = await json("history", "--change", failure.change);
    expect(history.map(({ action }) => action)).to.eql(["monitor", "stop", "start"]);
    expect((await health()).problems).to.include("Resources with failures: db.");

    const { change } = await json("resource", "cleanup", "db");
    expect(
      linesOf(change)
        .map(({ message }) => message)
        .join("\n"),
    )
      .to.include("cleanup asked for by")
      .and.include("cleanup of db done");
    expect(toldKinds()).to.eql(["resource-failed"]);
  });

  it("tells of the loss of the controller and of its fence once, and times the failover from the last heartbeat", async () => {
    victim = (await cluster.status()).controller;
    await cluster.load(`location home db 100: ${victim}
      primitive disk ocf:systole:pv params path=${join(cluster.scratch, "disk")} create=true`);
    if ((await cluster.locate("db")) !== victim)
      await cluster.ok("resource", "move", "db", victim).then(() => cluster.ok("resource", "clear", "db"));
    await cluster.ok("local", "kill", victim);
    const { change } = await told("fenced");
    const moved = await until("the recovery", async () => {
      const { history } = await json("history", "db", "--change", change);
      return history.find(({ action }) => action === "start");
    });
    expect(moved.node).to.not.equal(victim);
    const labels = '{cause="node",action="start"}';
    const seen = await samples();
    const seconds =
      seen[`systole_failover_duration_seconds_sum${labels}`] / seen[`systole_failover_duration_seconds_count${labels}`];
    expect(seconds).to.be.at.least(8);
    expect(seen['systole_fences_total{result="ok"}']).to.equal(1);
    expect(
      events()
        .filter(({ kind }) => /^(node-lost|fenced)$/.test(kind))
        .map((it) => [it.kind, it.node, it.change]),
    ).to.eql([
      ["node-lost", victim, change],
      ["fenced", victim, change],
    ]);
    await cluster.ok("local", "boot", victim);
    expect(await told("node-up")).to.include({ node: victim, severity: "notice" });
    await cluster.ok("wait");
  });

  it("serves all that the example rules and the manual name, in a form that promtool likes", async function () {
    const text = await until(
      "a lock's age",
      async () => /^systole_lock_age_seconds\{volume="disk"/m.exec(await scrape())?.input,
    );
    const namesIn = (source: string) =>
      [...new Set(source.match(/\bsystole_\w+/g))].map((name) => name.replace(/_(sum|count|bucket)$/, ""));
    const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
    const withSamples = namesIn(text.replace(/^#.*/gm, ""));
    // The cleanup has taken away the only fail count.
    expect([...withSamples, "systole_resource_failures"]).to.include.members(namesIn(read("cib/prometheus/rules.yml")));
    expect(new Set(namesIn(read("docs/monitoring.md")))).to.eql(new Set(namesIn(text)));
    needs(this, "promtool");
    const { status, stderr } = spawnSync("promtool", ["check", "metrics"], { input: text, encoding: "utf8" });
    expect(status, stderr).to.equal(0);
  });

  it("counts nothing twice when the store goes back, and gets the same entries again", async () => {
    const counters = async () => (await scrape()).match(/^systole_\w+_(total|count)\b.*/gm);
    const before = await counters();
    await cluster.store.onPrimary(async (redis) => {
      const [key] = await redis.keys("systole:*:history");
      const lost = (await redis.xrange(key, "-", "+")).slice(-10);
      await redis.xdel(key, ...lost.map(([id]) => id));
      for (const [, fields] of lost) await redis.xadd(key, "*", ...fields);
    });
    expect(await counters()).to.eql(before);
  });

  it("counts on through a wiped store, and keeps no series of what is deleted", async () => {
    const stops = 'systole_operations_total{action="stop",result="ok"}';
    const before = await samples();
    await cluster.store.onPrimary((redis) => redis.flushall());
    await cluster.ok("resource", "stop", "disk");
    await metric(stops, before[stops] + 1);
    await cluster.ok("configure", "delete", "disk", "--wait");
    expect(await scrape())
      .to.include('systole_fences_total{result="ok"} 1')
      .and.not.include('"disk"');
  });

  it("shows no part of a webhook's secrets, though it logs that one fails", async () => {
    const logs = NODES.map(logOf).join("");
    expect(logs).to.include("alert ops to recipient 2 failed: no answer within 2s");
    const served = await Promise.all(
      ["configuration", "status", "history"].map(async (route) => (await get(`/api/v1/${route}`)).text()),
    );
    expect(logs + served.join() + (await cluster.ok("history")) + (await cluster.ok("status"))).to.not.include(
      "hunter",
    );
  });

  it("tells of lost quorum without a store, and still answers", async () => {
    const [last, ...others] = NODES;
    await Promise.all(others.map((node) => cluster.ok("local", "kill", node)));
    expect(await told("quorum-lost")).to.include({ sender: last });
    await cluster.ok("local", "freeze", last);
    await metric("systole_up", 0);
    expect(await samples())
      .to.include({ 'systole_fences_total{result="ok"}': 1 })
      .and.not.have.property("systole_quorum");
    expect((await get("/health")).status).to.equal(503);
  });
});
