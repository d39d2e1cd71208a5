import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readAddress } from "../../src/store/address.ts";
import { runScript } from "../../src/store/caller.ts";
import { Connection } from "../../src/store/connection.ts";
import { Keys } from "../../src/store/keys.ts";
import { SUBMIT } from "../../src/store/scripts.ts";
import { startDaemon, SYSTOLE, type Daemon } from "../support/cluster.ts";
import { startRedis, type TestRedis } from "../support/redis.ts";
import { service } from "../support/stage.ts";
import { until } from "../support/until.ts";
import { Witness } from "../support/witness.ts";

const NEWER = JSON.stringify({ format: 2, systole: "7.1.0", id: "from-the-future" });
const ADVICE = /written by systole 7\.1\.0 in format 2, .* Upgrade systole on this machine to 7\.1\.0 or later\./;

describe("a daemon that meets a newer format", () => {
  let redis: TestRedis, daemon: Daemon, witness: Witness, store: Connection, keys: Keys;

  const runDaemon = () =>
    spawnSync(process.execPath, [SYSTOLE, "daemon"], { env: daemon.env, encoding: "utf8", timeout: 30_000 });

  async function expectRetirement() {
    await until("the daemon to end", () => daemon.daemonPid() === undefined);
    expect(await daemon.kill()).to.equal(78);
    expect(daemon.output()).to.match(ADVICE).and.not.include("    at ");
    expect(witness.story()).to.eql(["stop db on solo", "stop disk on solo"]);
  }

  before(async () => {
    redis = await startRedis();
    daemon = await startDaemon({ args: ["--name", "solo", "--store", redis.url] });
    witness = new Witness(daemon);
    await daemon.load(`${service("disk")}${service("db")}group stack disk db`);
    const address = readAddress(daemon.dir);
    [store, keys] = [new Connection(address, 10_000), new Keys(address.cluster)];
    await store.attempted();
  });
  beforeEach(async () => {
    if (daemon.daemonPid() === undefined) await daemon.start();
    witness.turnPage();
  });
  after(async () => {
    store?.close();
    await daemon?.stop();
    await redis?.stop();
  });

  it("in a request refuses that, and goes on", async () => {
    await runScript(store, SUBMIT, [keys.requests], [keys.pushes, "from-the-future", NEWER]);
    const answer = await until("an answer", () => store.use((redis) => redis.get(keys.answer("from-the-future"))));
    expect(JSON.parse(answer)).to.include({ format: 1, type: "refused" });
    expect(answer).to.include("Upgrade systole on the nodes");
    await daemon.ok("wait");
    expect(witness.story()).to.eql([]);
  });

  it("on its disk does not start, and touches neither the file nor a service", async () => {
    await daemon.kill();
    const journal = join(daemon.dir, "run/journal");
    const paths = ["ledger.json", "node.json", "store.json"].map((name) => join(daemon.dir, name));
    for (const path of [...paths, join(journal, readdirSync(journal)[0])]) {
      const sound = readFileSync(path, "utf8");
      writeFileSync(path, NEWER);
      const { status, stderr } = runDaemon();
      expect(stderr).to.match(ADVICE).and.include(path);
      expect([status, readFileSync(path, "utf8"), witness.story()]).to.eql([78, NEWER, []]);
      writeFileSync(path, sound);
    }
  });

  it("in a heartbeat stops its resources in order, and does not start while that is there", async () => {
    await store.use((redis) => redis.hset(keys.heartbeats, "other", NEWER));
    await expectRetirement();
    expect(runDaemon().status).to.equal(78);
    expect(witness.story()).to.have.length(2);
    await store.use((redis) => redis.hdel(keys.heartbeats, "other"));
  });

  it("in a message does the same, and writes nothing more but its own report", async () => {
    const release = witness.hold("db.stop");
    await store.use((redis) =>
      redis.multi().hset(keys.notices, "ledger", NEWER).hset(keys.index, "ledger", "99:1").exec(),
    );
    await witness.sees({ action: "stop" });
    // It would put back what a store has lost.
    await store.use((redis) => redis.del(keys.index));
    await until("its report to be put back", () => store.use((redis) => redis.hexists(keys.index, "report/solo")));
    release();
    await expectRetirement();
    expect(await store.use((redis) => redis.hkeys(keys.index))).to.eql(["report/solo"]);
    expect(await store.use((redis) => redis.hget(keys.notices, "ledger"))).to.equal(NEWER);
  });
});
