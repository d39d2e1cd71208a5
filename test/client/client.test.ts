// The test plays the controller on a real store, so that it can show a client what a healthy cluster never would.
import { expect } from "chai";
import { setNodeAttribute } from "../../src/cib/edits.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { connect } from "../../src/client/client.ts";
import { Deadline } from "../../src/client/deadline.ts";
import { fenced, started, stopped } from "../../src/client/goals.ts";
import { writeAddress } from "../../src/store/address.ts";
import { HeartbeatStore } from "../../src/store/heartbeat-store.ts";
import { NodeStore } from "../../src/store/node-store.ts";
import { startRedis } from "../support/redis.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";

const NODE = { name: "a", state: "online", timesDown: 0, condemned: false } as const;
const RUNNING = [{ node: "a", role: "Started" }];

function overviewWith(db = {}, node = {}) {
  return {
    ...{ quorum: true, controller: "a", settled: true, version: 1, warnings: [], waitingFor: [] },
    nodes: [{ ...NODE, ...node }],
    resources: [{ id: "db", agent: "ocf:x:y", managed: true, instances: [], failures: [], waitingFor: [], ...db }],
  };
}

const failureOf = (call) =>
  call.then(
    () => expect.fail("the call succeeded"),
    (error) => error,
  );

describe("the client", () => {
  let redis, dir, store, heart, pulse, leads, client, told;
  let clusters = 0;

  before(async () => (redis = await startRedis()));
  after(() => redis?.stop());

  beforeEach(async () => {
    const address = { url: redis.url, cluster: `c${++clusters}` };
    writeAddress((dir = tempDir()), address);
    [store, heart, leads, told] = [new NodeStore(address, () => undefined), new HeartbeatStore(address), 1, []];
    await store.opened();
    client = await connect({ dir, log: (line) => told.push(line) });
  });

  afterEach(() => {
    clearInterval(pulse);
    for (const connection of [client, store, heart]) connection.close();
  });

  const beat = () => heart.beat({ node: "a", count: { era: 1, serial: 1 }, echoes: [], leads });
  const show = (serial, body) => store.post({ slot: "overview", revision: { era: 1, serial }, body });
  const receipt = (serial, timeoutMs = 30_000) => ({ seenFrom: { era: 1, serial }, deadline: new Deadline(timeoutMs) });

  async function comeAlive() {
    await until("a heartbeat", beat);
    pulse = setInterval(() => beat().catch(() => undefined), 50);
  }

  it("takes no overview from before its request for an answer", async () => {
    await comeAlive();
    await show(4, overviewWith());
    const waiting = client.waitFor(stopped(["db"]), receipt(5));
    await until("the wait to pass over it", () => told.includes("waiting for word from the controller, a"));
    await show(5, { ...overviewWith(), version: 2 });
    expect((await waiting).version).to.equal(2);
  });

  it("takes no overview that has outlived its controller for an answer", async () => {
    leads = 0;
    await comeAlive();
    await show(1, overviewWith());
    const error = await failureOf(client.waitFor(stopped(["gone"]), receipt(1, 300)));
    expect(error).to.include({ kind: "timeout" });
    expect(error.message).to.include("a controller to be elected");
  });

  it("says that an unanswered edit may have been stored", async () => {
    await comeAlive();
    await show(1, overviewWith());
    const body = { version: 1, who: "", at: 0, changes: [], configuration: emptyConfiguration() };
    await store.post({ slot: "edition", revision: { era: 1, serial: 1 }, body });
    const standby = (configuration) => setNodeAttribute(configuration, "a", "standby", "on");
    const error = await failureOf(client.edit(standby, new Deadline(300)));
    expect(error).to.include({ exitCode: 124 });
    expect(error.message).to.include("may or may not have been stored");
  });

  it("calls a store without a live node unreachable, long before its deadline", async () => {
    await show(1, overviewWith());
    const impatient = await connect({ dir, reachTimeoutMs: 100 });
    const errors = await Promise.all([impatient.status(), impatient.settle()].map(failureOf));
    impatient.close();
    expect(errors.map(({ exitCode }) => exitCode)).to.deep.equal([102, 102]);
  });
});

describe("goals", () => {
  const CASES = [
    ["stopped", stopped(["db"]), {}, "reached"],
    ["stopped, with a probe in flight", stopped(["db"]), { waitingFor: ["probe"] }, "pending"],
    [
      "stopped, with a failed instance",
      stopped(["db"]),
      { instances: [{ ...RUNNING[0], failed: true }] },
      "unreachable",
    ],
    [
      "stopped, with a lost instance",
      stopped(["db"]),
      { instances: [{ ...RUNNING[0], lost: true }], waitingFor: ["fence"] },
      "pending",
    ],
    ["stopped, behind a failed fence", stopped(["db"]), { waitingFor: ["fence"], blocked: "no device" }, "unreachable"],
    ["stopped, of what no node knows", stopped(["gone"]), {}, "reached"],
    ["started", started(["db"]), { instances: RUNNING }, "reached"],
    ["started, with a stop planned", started(["db"]), { instances: RUNNING, waitingFor: ["stop"] }, "pending"],
    ["started, with nothing planned", started(["db"]), {}, "unreachable"],
    ["started, of what was deleted", started(["gone"]), {}, "unreachable"],
  ] as const;
  for (const [name, goal, db, verdict] of CASES) {
    it(`finds ${verdict}: ${name}`, () => expect(goal.judge(overviewWith(db)).type).to.equal(verdict));
  }

  it("sees a fence that a quick reboot has followed, and tells it from one that was dropped or failed", () => {
    const nodes = [{ timesDown: 1 }, { condemned: true }, {}, { condemned: true, fenceError: "no answer" }];
    const verdicts = nodes.map((node) => fenced(NODE).judge(overviewWith({}, node)).type);
    expect(verdicts).to.deep.equal(["reached", "pending", "unreachable", "unreachable"]);
  });
});
