import { once } from "node:events";
import { connect } from "node:net";
import { expect } from "chai";
import { LIMITS } from "../../src/web/limits.ts";
import { Rate } from "../../src/web/throttles.ts";
import { rotateToken } from "../../src/web/tokens.ts";
import { until } from "../support/until.ts";
import { startServer } from "./rig.ts";

const [SESSION, EVENTS, PLANS] = ["/api/v1/session", "/api/v1/events", "/api/v1/plans"];
const STOP = { type: "stop", resource: "db" };

describe("the limits of the API", () => {
  let server;
  afterEach(async () => {
    await server?.close();
    expect(server?.bugs ?? []).to.eql([]);
  });

  /** Sends that much and no more. */
  function send(opening: string) {
    const seen = { answer: "", closed: false };
    const socket = connect(server.port, "127.0.0.1").on("error", () => undefined);
    socket.on("data", (chunk) => (seen.answer += chunk)).on("close", () => (seen.closed = true));
    socket.write(opening);
    return seen;
  }

  it("refuses a body past the limit, whether or not it says its length", async () => {
    server = await startServer();
    const bodyOf = (bytes) => JSON.stringify(STOP).padEnd(bytes);
    for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
      expect(await server.statusOf(PLANS, { headers, body: bodyOf(LIMITS.bodyBytes + 1) })).to.equal(413);
      expect(await server.statusOf(PLANS, { headers, body: bodyOf(LIMITS.bodyBytes) })).to.equal(503);
    }
  });

  it("refuses headers past the limit", async () => {
    server = await startServer({ headerBytes: 1024 });
    expect(await server.statusOf(SESSION, { headers: { padding: "x".repeat(1024) } })).to.equal(431);
  });

  it("hangs up on headers that never end", async () => {
    server = await startServer({ headersMs: 100, requestMs: 50_000 });
    const seen = send("GET / HTTP/1.1\r\n");
    await until("the server to hang up", () => seen.closed, 10_000);
    expect(seen.answer).to.match(/^HTTP\/1.1 408/);
  });

  it("hangs up on a body that never ends", async () => {
    server = await startServer({ headersMs: 200, requestMs: 300 });
    const headers = `Host: localhost\r\nAuthorization: Bearer ${server.admin}\r\nContent-Type: application/json`;
    const bodies = ["Content-Length: 9\r\n\r\n{", "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n"];
    const seen = bodies.map((body) => send(`POST ${PLANS} HTTP/1.1\r\n${headers}\r\n${body}`));
    await until("the server to hang up", () => seen.every(({ closed }) => closed), 10_000);
    for (const { answer } of seen) expect(answer).to.match(/^HTTP\/1.1 408/);
  });

  it("takes only so many connections", async () => {
    server = await startServer({ connections: 1 });
    await server.open(EVENTS);
    expect(await server.statusOf(SESSION).catch(({ code }) => code)).to.equal("ECONNRESET");
  });

  it("gives each token a rate of its own, which no stranger can use up", async () => {
    server = await startServer({ requestBurst: 2, requestsPerSecond: 0.001 });
    const thrice = async (token) => {
      const ask = () => server.statusOf(SESSION, { token });
      return [await ask(), await ask(), await ask()];
    };
    expect(await thrice("wrong")).to.eql([401, 401, 429]);
    expect(await thrice(server.reader)).to.eql([200, 200, 429]);
    expect(await thrice(server.admin)).to.eql([200, 200, 429]);
    expect((await server.ask(SESSION)).headers["retry-after"]).to.equal("1");
    expect(await server.statusOf("/", { token: "" })).to.equal(200);
  });

  it("refills a rate with time, and never beyond its burst", () => {
    const rate = new Rate(10, 2);
    const passes = (nowMs) => {
      try {
        return (rate.take(nowMs), true);
      } catch {
        return false;
      }
    };
    expect([0, 0, 0, 50, 100, 100].map(passes)).to.eql([true, true, false, false, true, false]);
    expect([9000, 9000, 9000].map(passes)).to.eql([true, true, false]);
  });

  it("gives each token so many streams, and a place back when one ends", async () => {
    server = await startServer({ streams: 1 });
    const token = server.reader;
    expect(await server.statusOf(EVENTS, { token, method: "HEAD" })).to.equal(200);
    const first = await server.open(EVENTS, { token });
    expect([first.statusCode, (await server.open(EVENTS, { token })).statusCode]).to.eql([200, 429]);
    expect((await server.open(EVENTS)).statusCode).to.equal(200);
    first.destroy();
    await until("the place to be free", async () => (await server.open(EVENTS, { token })).statusCode === 200);
  });

  it("loses no place to streams that are asked for in a pipeline", async () => {
    server = await startServer({ streams: 2 });
    const request = `GET ${EVENTS} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${server.admin}\r\n\r\n`;
    const seen = send(request + request);
    await until("the first stream", () => seen.answer);
    expect((await server.open(EVENTS)).statusCode).to.equal(200);
  });

  it("ends the streams of a token that is rotated", async () => {
    server = await startServer({ pingMs: 20 });
    const [stream, other] = [await server.open(EVENTS, { token: server.reader }), await server.open(EVENTS)];
    stream.on("error", () => undefined).resume();
    rotateToken(server.dir, "read-only");
    await until("the stream to end", () => stream.destroyed, 10_000);
    await once(other, "data");
    expect(other.destroyed).to.equal(false);
  });

  for (const [limit, path, body] of [
    ["plans", PLANS, STOP],
    ["actions", "/api/v1/actions", { action: STOP }],
    ["inquiries", "/api/v1/locks"],
    ["inquiries", "/api/v1/resources/db/explanation"],
    ["readings", "/api/v1/history"],
  ] as const) {
    it(`works on only so many ${limit} at once: ${path}`, async () => {
      server = await startServer({ [limit]: 1, callMs: 500 });
      const ask = () => server.statusOf(path, { body: JSON.stringify(body) });
      expect(await Promise.all([ask(), ask()])).to.have.members([429, 503]);
      expect(await ask()).to.equal(503);
    });
  }
});
