import { expect } from "chai";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Installation, startDaemon, type Daemon } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { startSentinelSet, type SetOptions, type TestSet } from "../support/sentinels.ts";
import { SERVERS } from "../support/servers.ts";
import { service } from "../support/stage.ts";
import { until } from "../support/until.ts";
import { Witness } from "../support/witness.ts";

describe("systole daemon, on a Sentinel set", () => {
  let set: TestSet | undefined;
  let daemon: Daemon | undefined;

  afterEach(async () => {
    await daemon?.stop();
    set?.stop();
  });

  /** The primary and the first Sentinel go together, as they would with their machine. */
  async function expectToOutlive(signal: NodeJS.Signals, options: SetOptions = {}) {
    set = await startSentinelSet(options);
    const env = { SYSTOLE_STORE_URL: set.url, ...(set.certificate && { NODE_EXTRA_CA_CERTS: set.certificate }) };
    daemon = await startDaemon({ args: ["--name", "solo", "--verbose"], env });
    const witness = new Witness(daemon);
    await daemon.load(service("db"));
    const pid = daemon.daemonPid();

    for (const member of [set.copies[0], set.sentinels[0]]) member.signal(signal);
    await until("a promotion", async () => (await set.primary()) !== set.copies[0], 50_000);
    await until("an edit", () => daemon.load(service("web")).then(() => true));

    expect(await daemon.ok("configure", "show"))
      .to.include("primitive db")
      .and.include("primitive web");
    expect([daemon.daemonPid(), witness.story()]).to.eql([pid, ["start db on solo", "start web on solo"]]);
    const primary = await set.primary();
    await until("pushes to be heard", async () => (await primary.call("PUBSUB", "CHANNELS", "systole:*")).length);
    expect(await daemon.kill("SIGTERM")).to.equal(0);
    const logs = daemon.output() + readFileSync(join(daemon.dir, "systole.log"), "utf8");
    expect(logs).to.include("+sentinel://127.0.0.1:").and.not.include("sesame");
  }

  it("outlives a killed primary", () => expectToOutlive("SIGKILL"));

  it("outlives a frozen primary", () => expectToOutlive("SIGSTOP"));

  it("outlives a frozen primary of Redis 8", async function () {
    needs(this, "redis-8");
    await expectToOutlive("SIGSTOP", { server: SERVERS["redis-8"] });
  });

  it("outlives a killed primary of Valkey, over TLS", async function () {
    needs(this, "valkey", "openssl");
    await expectToOutlive("SIGKILL", { server: SERVERS.valkey, tls: true });
  });

  it("refuses a malformed URL, and makes no directory", async () => {
    const { run, dir } = new Installation();
    const { code, stderr } = await run("daemon", "--store", "redis+sentinel://:sesame@127.0.0.1:1");
    expect([code, existsSync(dir)]).to.eql([1, false]);
    expect(stderr).to.include("followed by /NAME").and.not.include("sesame");
  });
});
