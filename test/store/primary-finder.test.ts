// Here the test tells each Sentinel what to believe. Failovers of their own are in test/daemon/own-store.test.ts.
import { expect } from "chai";
import { setTimeout as sleep } from "node:timers/promises";
import { ClientStore } from "../../src/store/client-store.ts";
import { Connection } from "../../src/store/connection.ts";
import { NAME, startSentinelSet, type Member, type TestSet } from "../support/sentinels.ts";
import { until } from "../support/until.ts";

describe("a connection to a Sentinel set", () => {
  let set: TestSet;
  let epoch = 0;
  const opened = [];
  const open = <T>(part: T) => (opened.push(part), part);
  const connect = (url = set.url) => open(new Connection({ url, cluster: "test" }, 60_000));
  const portOf = async (connection: Connection) =>
    Number((await connection.use((redis) => redis.config("GET", "port")))[1]);
  const reaches = (connection: Connection, { port }: Member) =>
    until(`the connection to reach ${port}`, async () => (await portOf(connection)) === port);

  /** Greets `sentinels` as a peer that has just promoted `copy`. */
  async function announce(copy: Member, sentinels = set.sentinels) {
    const [peer, id] = [set.sentinels[0], await set.sentinels[0].call("SENTINEL", "MYID")];
    const hello = ["127.0.0.1", peer.port, id, ++epoch, NAME, "127.0.0.1", copy.port, epoch].join(",");
    for (const sentinel of sentinels) await sentinel.call("PUBLISH", "__sentinel__:hello", hello);
  }

  before(async () => {
    set = await startSentinelSet({ failsOver: false });
    // They must not learn from each other, nor mend the copies' roles.
    for (const sentinel of set.sentinels) await sentinel.call("SENTINEL", "DEBUG", "publish-period", 600_000);
    for (const copy of set.copies) await copy.call("REPLICAOF", "NO", "ONE");
  });
  after(() => set.stop());
  afterEach(() => {
    for (const part of opened.splice(0)) part.close();
    for (const member of [...set.copies, ...set.sentinels]) member.signal("SIGCONT");
  });

  it("uses the database that the URL names, at the first try, though the first Sentinel is frozen", async () => {
    set.sentinels[0].signal("SIGSTOP");
    const connection = connect();
    await connection.attempted();
    await connection.use((redis) => redis.set("key", "value"));
    expect(await set.copies[0].call("INFO", "keyspace")).to.include("db3:keys=1");
  });

  it("leaves a primary that still answers for the highest epoch, though most Sentinels lag", async () => {
    const connection = connect();
    const pushes = [];
    open(connection.another()).listen("news", (push) => pushes.push(push));
    await connection.attempted();
    expect(await portOf(connection)).to.equal(set.copies[0].port);
    await announce(set.copies[1], [set.sentinels[1]]);
    await reaches(connection, set.copies[1]);
    await until("a push", async () => (await set.copies[1].call("PUBLISH", "news", "hello"), pushes.length > 0));
  });

  it("does not go back to the old primary when the one Sentinel that knew better falls silent", async () => {
    const connection = connect();
    await reaches(connection, set.copies[1]);
    set.sentinels[1].signal("SIGSTOP");
    // Long enough for a question to be asked and to time out.
    await sleep(1800);
    expect(await portOf(connection)).to.equal(set.copies[1].port);
  });

  it("leaves a primary that answers READONLY", async () => {
    const connection = connect();
    const write = () => connection.use((redis) => redis.set("key", "value")).catch((error) => error.message);
    await reaches(connection, set.copies[1]);
    await set.copies[1].call("REPLICAOF", "127.0.0.1", set.copies[2].port);
    expect(await write()).to.include(`its primary, 127.0.0.1:${set.copies[1].port}: READONLY`);
    await announce(set.copies[2], set.sentinels.slice(1));
    await until("a write", async () => (await write()) === "OK");
  });

  it("gives up a command to a frozen primary as soon as there is another", async () => {
    const connection = connect();
    await reaches(connection, set.copies[2]);
    set.copies[2].signal("SIGSTOP");
    const pending = portOf(connection).catch((error) => error.message);
    await announce(set.copies[0], set.sentinels.slice(1));
    expect(await pending).to.include("Connection is closed");
    await reaches(connection, set.copies[0]);
  });

  for (const [what, from, to, complaint] of [
    ["a wrong name", `/${NAME}/`, "/other/", "No such master"],
    ["a wrong password for the Sentinels", "password=", "password=x", "WRONGPASS"],
    ["no password for the Sentinels", /\?.*/, "", "NOAUTH"],
    ["a wrong password for the primary", "//:", "//:x", "WRONGPASS"],
  ] as const) {
    it(`tells of ${what}, and shows no password`, async () => {
      const client = open(new ClientStore({ url: set.url.replace(from, to), cluster: "test" }));
      const error = await client.readOverview().catch((error) => error);
      expect(error.message).to.include(complaint).and.not.include("sesame");
    });
  }
});
