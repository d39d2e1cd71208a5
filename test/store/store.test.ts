// What the simulator does not model. The rest is in contract.test.ts.
import { expect } from "chai";
import { Redis } from "ioredis";
import { randomUUID } from "node:crypto";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { StoreError } from "../../src/store/caller.ts";
import { ClientStore } from "../../src/store/client-store.ts";
import { decode } from "../../src/store/format.ts";
import { NodeStore } from "../../src/store/node-store.ts";
import { startRedis, type TestRedis } from "../support/redis.ts";
import { until } from "../support/until.ts";

describe("the store", () => {
  let redis: TestRedis;
  let node: NodeStore;
  let client: ClientStore;
  let address;
  const opened = [];
  const open = <T>(store: T) => (opened.push(store), store);

  const post = (version: number, era = 1, serial = version) => {
    const body = { version, who: "test", at: 0, changes: [], configuration: emptyConfiguration() };
    return node.post({ slot: "edition", revision: { era, serial }, body });
  };
  const failureOf = (work: Promise<unknown>) => work.then(() => expect.fail("it succeeded")).catch((error) => error);

  before(async () => (redis = await startRedis()));
  after(() => redis.stop());
  beforeEach(async () => {
    address = { url: redis.url, cluster: randomUUID() };
    node = open(new NodeStore(address, () => undefined));
    client = open(new ClientStore(address));
    await node.opened();
  });
  afterEach(() => {
    for (const store of opened.splice(0)) store.close();
  });

  it("archives only the editions that it accepts", async () => {
    await post(1, 2, 1);
    await post(2, 1, 9);
    await post(3, 2, 2);
    expect(await client.readConfiguration()).to.include({ version: 3 });
    expect((await client.readVersions()).map(({ version }) => version)).to.eql([1, 3]);
  });

  it("sends a watcher an overview only once", async () => {
    const publish = (serial: number, applicant: string) => {
      const body = {
        controller: null,
        nodes: [],
        resources: [],
        waitingFor: [],
        warnings: [],
        applicants: [applicant],
      } as never;
      return node.post({ slot: "overview", revision: { era: 1, serial }, body });
    };
    const applicantsSeen = async () => (await client.readOverview()).latest.overview.applicants;
    const admin = new Redis(redis.url);
    const bytesSent = async () => Number(/total_net_output_bytes:(\d+)/.exec(await admin.info("stats"))[1]);
    try {
      const long = "x".repeat(100_000);
      await publish(1, long);
      expect(await applicantsSeen()).to.include(long);
      const before = await bytesSent();
      expect(await applicantsSeen()).to.include(long);
      expect((await bytesSent()) - before).to.be.below(long.length);
      await publish(2, "news");
      expect(await applicantsSeen()).to.include("news");
    } finally {
      admin.disconnect();
    }
  });

  it("keeps clusters that share a Redis apart", async () => {
    await post(1);
    expect(await open(new ClientStore({ ...address, cluster: "other" })).readConfiguration()).to.equal(undefined);
  });

  it("prunes the oldest versions, by number", async () => {
    for (let version = 1; version <= 11; version++) await post(version);
    expect(await node.pruneEditions(3)).to.equal(8);
    expect((await client.readVersions()).map(({ version }) => version)).to.eql([9, 10, 11]);
  });

  it("repeats a request that was collected and never answered", async () => {
    const request = { id: "r1", who: "test", wish: { type: "sync" } } as const;
    const asked = client.ask(request, 30_000);
    for (const which of ["the request", "its repetition"]) {
      expect(decode(await until(which, async () => (await node.collectRequests())[0]), which)).to.eql(request);
    }
    await node.answer({ id: "r1", outcome: { type: "conflict" } });
    expect(await asked).to.eql({ type: "conflict" });
  });

  it("fails while Redis is away, without the password, and does not send the command when it is back", async () => {
    await redis.kill();
    const error = await failureOf(post(1));
    await redis.start();
    expect(error).to.be.instanceOf(StoreError);
    expect(error.message).to.include(new URL(redis.url).host).and.not.include(new URL(redis.url).password);
    await until("the connection to come back", () => post(2).then(() => true));
    expect((await until("a read", () => client.readVersions())).map(({ version }) => version)).to.eql([2]);
  });
});
