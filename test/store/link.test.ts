import { expect } from "chai";
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Link } from "../../src/store/link.ts";
import { startRedis, type TestRedis } from "../support/redis.ts";
import { until } from "../support/until.ts";

const TIMEOUT_MS = 100;

describe("a link to a server", () => {
  let redis: TestRedis;
  let link: Link;
  const ping = () => link.use((client) => client.ping());

  before(async () => (redis = await startRedis()));
  after(() => redis.stop());
  afterEach(() => link.close());

  it("fails in time while the server is slow to let it in, but does not call again", async () => {
    const callers: Socket[] = [];
    const door = createServer((caller) => callers.push(caller.on("error", () => undefined)));
    await once(door.listen(0, "127.0.0.1"), "listening");
    const [url, { port }] = [new URL(redis.url), new URL(redis.url)];
    url.port = String((door.address() as AddressInfo).port);
    try {
      link = new Link(url.href, TIMEOUT_MS, "the server");
      await link.attempted();
      expect(await ping().catch(({ message }) => message)).to.equal("the server: connect ETIMEDOUT");
      await sleep(4 * TIMEOUT_MS);
      expect(callers).to.have.length(1);

      callers[0].pipe(connect(Number(port), "127.0.0.1")).pipe(callers[0]);
      await until("an answer", ping);

      callers[0].pause();
      expect(await ping().catch(({ message }) => message)).to.equal("the server: Command timed out");
      callers[0].resume();
      await until("another answer", ping);
      expect(callers).to.have.length(1);
    } finally {
      for (const caller of callers) caller.end();
      door.close();
    }
  });

  it("takes an answer that came while its own process was busy", async () => {
    link = new Link(redis.url, TIMEOUT_MS, "the server");
    await until("an answer", ping);
    await new Promise(setImmediate);
    const answer = ping();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10 * TIMEOUT_MS);
    expect(await answer).to.equal("PONG");
  });
});
