import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { openApiDocument } from "../../src/web/openapi.ts";
import { ErrorBody } from "../../src/web/schemas.ts";
import { rotateToken, tokenPath } from "../../src/web/tokens.ts";
import { serverCertificate } from "../support/certificates.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";
import { startServer } from "./rig.ts";

const SESSION = "/api/v1/session";
const STOP = JSON.stringify({ action: { type: "stop", resource: "db" } });

describe("the guards of the API", () => {
  let server;
  beforeEach(async () => (server = await startServer()));
  afterEach(async () => {
    await server.close();
    expect(server.bugs).to.eql([]);
  });

  async function restartWith(site) {
    await server.close();
    server = await startServer({}, site);
  }

  it("wants a token on every route, and on any path that is not the page's", async () => {
    const routes = Object.entries(openApiDocument()["paths"]).map(([path, item]) => [path, Object.keys(item)[0]]);
    expect(routes).to.have.length.above(10);
    for (const [path, method] of [...routes, ["/nowhere", "get"], ["/../web-tokens/admin", "get"]]) {
      const { status, json, headers } = await server.ask(path.replace("{id}", "db"), { token: "", method });
      expect([path, status, ErrorBody.parse(json).error.kind]).to.eql([path, 401, "unauthorized"]);
      expect(headers["www-authenticate"]).to.equal("Bearer");
    }
    expect(await server.statusOf("/", { token: "" })).to.equal(200);
  });

  it("takes a token only whole, and only from its header", async () => {
    const { admin } = server;
    for (const token of [admin.slice(0, -1), `${admin}0`, admin.toUpperCase(), "undefined"]) {
      expect(await server.statusOf(SESSION, { token })).to.equal(401);
    }
    expect(await server.statusOf(`${SESSION}?token=${admin}&access_token=${admin}`, { token: "" })).to.equal(401);
    expect(await server.statusOf(SESSION, { token: "", headers: { cookie: `token=${admin}` } })).to.equal(401);
    expect((await server.ask(SESSION)).json).to.include({ role: "admin", cluster: "dead" });
    await until("every answer to be logged", () => server.logged.length === 7);
    expect(server.logged.join()).not.to.include(admin);
  });

  it("lets the read-only token look, and not act", async () => {
    const token = server.reader;
    expect((await server.ask(SESSION, { token })).json.role).to.equal("read-only");
    expect(await server.statusOf("/api/v1/actions", { token, body: STOP })).to.equal(403);
    expect(await server.statusOf("/api/v1/actions", { body: STOP })).to.equal(503);
  });

  it("ends a token when it is rotated, and lets nobody in on a file that is emptied", async () => {
    const token = rotateToken(server.dir, "admin");
    expect([await server.statusOf(SESSION), await server.statusOf(SESSION, { token })]).to.eql([401, 200]);
    writeFileSync(tokenPath(server.dir, "admin"), "\n");
    expect(await server.statusOf(SESSION, { token: "" })).to.equal(401);
  });

  it("answers to no name that another could point at it", async () => {
    for (const host of ["rebound.example", "localhost.example", "127.0.0.1.example", "rebound.localhost"]) {
      const headers = { host: `${host}:${server.port}` };
      expect([await server.statusOf(SESSION, { headers }), await server.statusOf("/", { headers })]).to.eql([403, 403]);
    }
    for (const host of ["localhost:8080", "127.0.0.1", "[::1]:8080"]) {
      expect(await server.statusOf(SESSION, { headers: { host } }), host).to.equal(200);
    }
  });

  it("refuses what another site sends, even with a token", async () => {
    const own = `http://127.0.0.1:${server.port}`;
    for (const origin of ["https://other.example", "null", "http://127.0.0.1:1", own.replace("http", "https")]) {
      expect(await server.statusOf("/api/v1/actions", { body: STOP, headers: { origin } }), origin).to.equal(403);
    }
    for (const site of ["cross-site", "same-site"]) {
      expect(await server.statusOf(SESSION, { headers: { "sec-fetch-site": site } })).to.equal(403);
    }
    expect(await server.statusOf(SESSION, { headers: { origin: own, "sec-fetch-site": "same-origin" } })).to.equal(200);
  });

  it("takes no body that a form could send", async () => {
    for (const type of ["text/plain", "application/x-www-form-urlencoded", "text/plain; a=application/json", ""]) {
      const headers = { "content-type": type };
      expect((await server.ask("/api/v1/actions", { body: STOP, headers })).json.error.kind).to.equal("not-json");
    }
  });

  it("keeps every answer from frames, sniffing and other origins, and sets no cookie", async () => {
    const preflight = { method: "OPTIONS", token: "", headers: { origin: "https://other.example" } };
    const answers = [
      server.open("/"),
      server.open(SESSION),
      server.open("/api/v1/events"),
      server.open(SESSION, preflight),
    ];
    for (const { headers } of await Promise.all(answers)) {
      expect(headers["content-security-policy"]).to.match(/^default-src 'self';.*frame-ancestors 'none'/);
      expect(headers).to.include({ "x-content-type-options": "nosniff", "referrer-policy": "no-referrer" });
      expect(Object.keys(headers).filter((name) => /^access-control|cookie/.test(name))).to.eql([]);
    }
  });

  it("says what is wrong with a request", async () => {
    const cases = [
      ["/api/v1/plans", "{", /not JSON/],
      ["/api/v1/plans", "", /not JSON/],
      ["/api/v1/plans", "null", /expected object/],
      ["/api/v1/plans", '{"type":"fence","node":"a"}', /^type: /],
      ["/api/v1/plans", '{"type":"drain","node":"a","force":true}', /"force"/],
      ["/api/v1/actions", '{"action":{"type":"stop"}}', /^action.resource: /],
      ["/api/v1/actions?wait=yes", STOP, /^wait: /],
      ["/api/v1/actions?dryRun=true", STOP, /"dryRun"/],
      ["/api/v1/history?limit=0", undefined, /^limit: /],
    ] as const;
    for (const [path, body, message] of cases) {
      const { status, json } = await server.ask(path, { body });
      expect(status, `${path} ${body}`).to.equal(400);
      expect(json.error.message).to.match(message);
    }
    expect((await server.ask("/api/v1/nodes")).json.error.kind).to.equal("no-such-route");
  });

  it("reads a body that begins with a byte order mark", async () => {
    expect(await server.statusOf("/api/v1/actions", { body: `\ufeff${STOP}\r\n` })).to.equal(503);
  });

  it("behind a proxy, takes the proxy's name and origin too", async () => {
    await restartWith({ proxy: "https://ha.example" });
    const origin = "https://ha.example";
    expect(await server.statusOf(SESSION, { headers: { host: "ha.example", origin } })).to.equal(200);
    expect(await server.statusOf(SESSION, { headers: { origin } })).to.equal(200);
    expect(await server.statusOf(SESSION, { headers: { host: "other.example" } })).to.equal(403);
  });

  it("with TLS, takes the names of its certificate", async () => {
    const [made, dir] = [await serverCertificate("alpha", ["alpha.example"]), tempDir()];
    const [cert, key] = [join(dir, "web.crt"), join(dir, "web.key")];
    writeFileSync(cert, `\ufeff${made.cert.replaceAll("\n", "\r\n")}`);
    writeFileSync(key, made.key);
    await restartWith({ cert, key });
    const tls = { ca: made.ca, servername: "alpha.example" };
    const headers = { host: "alpha.example", origin: "https://alpha.example" };
    expect(await server.statusOf(SESSION, { ...tls, headers })).to.equal(200);
    expect(await server.statusOf(SESSION, { ...tls, headers: { host: "beta.example" } })).to.equal(403);
  });
});
