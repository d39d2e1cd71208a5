// The built `systole web`, against a real cluster. The tests build on each other.
import { expect } from "chai";
import { Health } from "../../src/web/health.ts";
import * as schemas from "../../src/web/schemas.ts";
import { startCluster, SYSTOLE } from "../support/cluster.ts";
import { onTerminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";
import { startWeb } from "../support/web.ts";

const SECRET = "canary-5e1f";
/** It gives its password away in each way that an agent can. */
const BLABBER = `#!/bin/sh
case $1 in
meta-data) echo '<resource-agent name="blabber"><parameters><parameter name="password"/></parameters><actions/></resource-agent>' ;;
start) echo "ocf-exit-reason:cannot log in with $OCF_RESKEY_password" >&2; exit 6 ;;
monitor) exit 7 ;;
esac`;
const CONFIGURATION = `
  property node-timeout=15s
  primitive db ocf:systole:dummy
  primitive web ocf:systole:dummy
  order db-first db web
  primitive vault ocf:test:blabber params password=${SECRET} meta target-role=Stopped`;

describe("the HTTP API", function () {
  this.timeout(180_000);
  let cluster, web;
  const events = [];
  const bodies = [];
  const listening = new AbortController();

  before(async () => {
    cluster = await startCluster({ configuration: CONFIGURATION, agents: { blabber: BLABBER } });
    web = await startWeb(cluster);
    void listen().catch(() => undefined);
    await until("the first status", () => named("status").length > 0);
  });
  after(async () => {
    listening.abort();
    await web?.stop();
    await cluster?.stop();
  });

  async function listen() {
    const headers = { authorization: `Bearer ${web.readerToken}` };
    const { body } = await fetch(`${web.url}/api/v1/events`, { headers, signal: listening.signal });
    let rest = "";
    for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
      const frames = (rest + chunk).split("\n\n");
      rest = frames.pop();
      for (const [, name, data] of frames.map((frame) => /^event: (\w+)\ndata: (.*)$/.exec(frame))) {
        events.push({ name, data: JSON.parse(data) });
      }
    }
  }

  const named = (wanted, from = 0) => events.slice(from).flatMap(({ name, data }) => (name === wanted ? [data] : []));
  const latest = () => events.findLast(({ name }) => name === "status" || name === "lost");

  /** A schema drops the fields that it does not know, so an answer that it leaves unchanged is described in full. */
  async function ask(schema, status, path, body = undefined, token = web.adminToken) {
    const response = await fetch(`${web.url}${path === "/health" ? "" : "/api/v1"}${path}`, {
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const answer = await response.json();
    bodies.push(answer);
    expect(response.status, JSON.stringify(answer)).to.equal(status);
    expect(schema.parse(answer)).to.eql(answer);
    return answer;
  }

  const plan = (action) => ask(schemas.Plan, 200, "/plans", action, web.readerToken);
  const act = (action, version = undefined) => ask(schemas.Accepted, 200, "/actions?wait=true", { action, version });
  const refusal = async (status, path, body = undefined) => (await ask(schemas.ErrorBody, status, path, body)).error;
  const printed = async (...args) => JSON.parse(await cluster.ok(...args, "--json"));
  const stepsOf = ({ steps }) => steps.map(({ action, resource }) => `${action} ${resource}`);

  it("answers as the commands do", async () => {
    await until("the same status", async () =>
      expect(await ask(schemas.Status, 200, "/status")).to.eql(await cluster.status()),
    );
    expect(await ask(schemas.Explanations, 200, "/resources/db/explanation")).to.eql(await printed("explain", "db"));
    expect(await ask(schemas.Locks, 200, "/locks")).to.eql(await printed("volume", "locks"));
    const { entries } = await ask(schemas.History, 200, "/history?id=db&limit=1");
    expect(entries).to.eql((await printed("history", "db")).history.slice(-1));
    const { links } = await ask(schemas.Graph, 200, "/resources/web/graph");
    expect(links).to.eql([{ from: "db", to: "web", kind: "order", id: "db-first" }]);
    expect((await ask(schemas.Session, 200, "/session")).role).to.equal("admin");
    expect((await ask(Health, 200, "/health")).status).not.to.equal("down");
    const metrics = await fetch(`${web.url}/metrics`, { headers: { authorization: `Bearer ${web.readerToken}` } });
    expect(await metrics.text()).to.match(/^systole_/m);
  });

  it("says which name it does not know", async () => {
    for (const path of ["/resources/dbb/explanation", "/resources/dbb/graph", "/history?id=dbb"]) {
      expect((await refusal(404, path)).message).to.include('Did you mean "db"?');
    }
    await refusal(404, "/plans", { type: "drain", node: "node9" });
    await refusal(404, "/actions", { action: { type: "start", resource: "__proto__" } });
  });

  it("sends only pings while nothing happens", async () => {
    await cluster.ok("wait");
    await until("two pings in a row", () => events.slice(-2).every(({ name }) => name === "ping"));
    const from = events.length;
    await until("two more events", () => events.length >= from + 2);
    expect(events.slice(from, from + 2).map(({ name }) => name)).to.eql(["ping", "ping"]);
  });

  it("plans without changing anything, then acts, and tells who did", async () => {
    const stop = { type: "stop", resource: "db" };
    const planned = await plan(stop);
    expect(stepsOf(planned)).to.eql(["stop web", "stop db"]);
    expect(planned.changes).to.eql((await printed("resource", "stop", "db", "--dry-run")).changes);
    expect(planned.warnings.join()).to.match(/^web would not run/);
    expect((await cluster.status()).version).to.equal(planned.version);

    const from = events.length;
    expect(await act(stop, planned.version)).to.deep.include({
      version: planned.version + 1,
      changes: planned.changes,
    });
    expect(await cluster.locate("db")).to.equal(undefined);
    const told = () => named("history", from).flat();
    await until("the stop to be told", () =>
      told().some((entry) => entry.resource === "db" && entry.action === "stop"),
    );
    expect(told().find(({ type }) => type === "configuration").who).to.match(/^api@.* for 127\.0\.0\.1$/);
    await until(
      "a status without db",
      () => latest().data.resources.find(({ id }) => id === "db").instances.length === 0,
    );
  });

  it("refuses an action whose plan is out of date", async () => {
    const { version } = await cluster.status();
    for (const type of ["start", "cleanup"]) {
      const order = { action: { type, resource: "db" }, version: version - 1 };
      expect((await refusal(409, "/actions", order)).kind).to.equal("conflict");
    }
    expect((await cluster.status()).version).to.equal(version);
    await ask(schemas.Accepted, 202, "/actions", { action: { type: "start", resource: "db" }, version });
    await cluster.ok("wait");
  });

  it("does not redo such an action after an edit that overtakes it", async () => {
    const { version } = await cluster.status();
    const client = await cluster.client({ onlyAtVersion: version });
    const overtaken = client.edit(async (configuration) => {
      await cluster.ok("resource", "meta", "db", "set", "priority", "7");
      return { ...configuration, tags: [{ id: "late", members: ["db"] }] };
    });
    expect(await overtaken.catch(({ message }) => message)).to.match(/Plan again/);
  });

  it("warns of an action that would not take effect", async () => {
    const home = await cluster.locate("db");
    const other = home === "node1" ? "node2" : "node1";
    const warnings = async (action) => (await plan(action)).warnings.filter((text) => text.startsWith("db "));
    const move = { type: "move", resource: "db", node: other };
    const leaving = [
      { type: "stop", resource: "db" },
      { type: "move", resource: "db" },
      { type: "standby", node: home },
    ];
    for (const action of [move, ...leaving]) expect(await warnings(action)).to.eql([]);

    await cluster.ok("configure", "location", "never", "db", "-inf:", other);
    expect((await warnings(move)).join()).to.match(new RegExp(`^db would stay on ${home}`));
    await cluster.ok("configure", "delete", "never");

    await cluster.ok("resource", "unmanage", "db");
    for (const action of [move, ...leaving]) expect((await warnings(action)).join()).to.match(/stay on .*managed/);
    await cluster.ok("resource", "manage", "db");
  });

  it("moves, clears, and takes nodes out and back", async () => {
    const home = await cluster.locate("db");
    const other = home === "node1" ? "node2" : "node1";
    await act({ type: "standby", node: other });
    const move = { type: "move", resource: "db", node: other };
    expect((await plan(move)).obstacles.join()).to.include("in standby");
    expect((await refusal(409, "/actions", { action: move })).kind).to.equal("failed");
    await act({ type: "online", node: other });
    await act(move);
    expect(await cluster.locate("db")).to.equal(other);
    expect((await act({ type: "clear", resource: "db" })).changes.join()).to.include("cli-prefer-db");
    await cluster.ok("wait");
  });

  it("drains", async () => {
    const drain = { type: "drain", node: await cluster.locate("db") };
    const planned = await plan(drain);
    expect(stepsOf(planned)).to.include("move db");
    await act(drain, planned.version);
    expect(await cluster.locate("db"))
      .to.be.a("string")
      .and.not.equal(drain.node);
    expect((await ask(schemas.Status, 200, "/status")).drains[0].outcome.type).to.equal("done");
    await act({ type: "uncordon", node: drain.node });
    expect((await cluster.status()).nodes.filter(({ cordoned }) => cordoned)).to.eql([]);
  });

  it("gives a secret to nobody, though an agent prints it", async () => {
    const start = { type: "start", resource: "vault" };
    await plan(start);
    expect((await refusal(409, "/actions?wait=true", { action: start })).message).to.match(
      /log in with \*+[^]*is stored/,
    );
    await ask(schemas.Explanations, 200, "/resources/vault/explanation");
    await ask(schemas.History, 200, "/history?limit=10000");
    await ask(schemas.Status, 200, "/status");
    expect(JSON.stringify(await ask(schemas.ShownConfiguration, 200, "/configuration"))).to.include('"password":"***');
    await act({ type: "stop", resource: "vault" });
    await act({ type: "cleanup", resource: "vault" });
    expect(JSON.stringify([bodies, events, web.output()])).not.to.include(SECRET);
  });

  it("prints its token on a terminal, in the URL's fragment", async () => {
    const terminal = onTerminal(`${process.execPath} ${SYSTOLE} web --listen 0`, cluster.env);
    await terminal.type("", `/#token=${web.adminToken}`);
    await terminal.type("\x03");
    expect(await terminal.exit).to.equal(0);
  });

  it("goes on after the store fails over, and tells no entry twice", async () => {
    const primary = await cluster.store.primary();
    await cluster.store.movePrimary(...["node1", "node2", "node3"].filter((node) => node !== primary));
    await until("the new primary", () => ![undefined, primary].includes(latest().data.store?.primary), 60_000);
    const from = events.length;
    await act({ type: "stop", resource: "web" });
    await until("the stop to be told", () =>
      named("history", from)
        .flat()
        .some(({ resource }) => resource === "web"),
    );
    const told = named("history")
      .flat()
      .map((entry) => JSON.stringify(entry));
    expect(new Set(told).size).to.equal(told.length);
  });

  it("says that the cluster is lost, and finds it again", async () => {
    await cluster.ok("local", "down");
    await until("the loss", () => latest().name === "lost");
    expect((await refusal(503, "/status")).kind).to.equal("unreachable");
    await cluster.ok("local", "up");
    await until("the cluster", () => latest().name === "status" && latest().data.quorum, 60_000);
    expect((await ask(schemas.Status, 200, "/status")).nodes).to.have.length(3);
  });

  it("says that a status without a controller is only as last known", async () => {
    const { controller } = await cluster.status();
    for (const node of [controller, controller === "node1" ? "node2" : "node1"]) {
      process.kill(cluster.daemonPid(node), "SIGKILL");
    }
    await until("the doubt", () => /as last known/.test(latest().data.message), 60_000);
    expect(named("status").at(-1).controller).to.equal(null);
  });

  it("has sent only events that the schemas describe in full", () => {
    expect([...new Set(events.map(({ name }) => name))]).to.have.members(Object.keys(schemas.Events.shape));
    for (const { name, data } of events) expect(schemas.Events.shape[name].parse(data)).to.eql(data);
  });
});
