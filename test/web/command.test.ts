import { once } from "node:events";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { readSite } from "../../src/web/site.ts";
import { tokenOf, tokenPath } from "../../src/web/tokens.ts";
import { Installation } from "../support/cluster.ts";
import { tempDir } from "../support/temp.ts";
import { startWeb } from "../support/web.ts";
import { deadCluster } from "./rig.ts";

describe("where the API is served", () => {
  const refusalOf = (options) =>
    readSite(options).then(
      () => "accepted",
      ({ message }) => message,
    );

  it("is loopback unless told", async () => {
    expect(await readSite({})).to.include({ address: "127.0.0.1", port: 7393 });
    expect(await readSite({ listen: "80" })).to.include({ address: "127.0.0.1", port: 80 });
    expect(await readSite({ listen: "[::1]:80" })).to.include({ address: "::1", port: 80 });
  });

  it("needs TLS or a proxy beyond loopback", async () => {
    for (const listen of ["0.0.0.0:80", "[::]:80", "10.200.0.1:80"]) {
      expect(await refusalOf({ listen })).to.match(/in the clear/);
      expect(await refusalOf({ listen, proxy: "https://ha.example" })).to.equal("accepted");
    }
  });

  it("refuses what is no address, no URL of a proxy, or no certificate", async () => {
    for (const listen of ["", "http", "65536", ":80", "::1:80", "a b:80", "0:80", "127.0.0.1"]) {
      expect(await refusalOf({ listen }), listen).to.match(/\[HOST:\]PORT/);
    }
    for (const proxy of ["", "http://ha.example", "https://ha.example/sub", "https://me:pw@ha.example"]) {
      expect(await refusalOf({ proxy }), proxy).to.match(/https and no path/);
    }
    expect(await refusalOf({ cert: "web.crt" })).to.match(/both --cert and --key/);
    for (const file of ["/dev/null", import.meta.filename, join(tempDir(), "missing")]) {
      expect(await refusalOf({ cert: file, key: file })).to.match(/^Cannot use/);
    }
  });
});

describe("the tokens of the API", () => {
  it("are made once, for their owner alone", () => {
    const dir = tempDir();
    const [admin, reader] = [tokenOf(dir, "admin"), tokenOf(dir, "read-only")];
    expect(admin).to.match(/^[\da-f]{64}$/);
    expect([tokenOf(dir, "admin") === admin, reader === admin]).to.eql([true, false]);
    expect(statSync(tokenPath(dir, "admin")).mode & 0o777).to.equal(0o600);
  });

  it("read the same from an editor's file, and are not replaced when cut short", () => {
    const dir = tempDir();
    const token = tokenOf(dir, "admin");
    writeFileSync(tokenPath(dir, "admin"), `\ufeff${token}\r\n`);
    expect(tokenOf(dir, "admin")).to.equal(token);
    writeFileSync(tokenPath(dir, "admin"), token.slice(0, 8));
    expect(() => tokenOf(dir, "admin")).to.throw(/--rotate/);
  });
});

describe("systole web", () => {
  let installation;
  beforeEach(() => (installation = new Installation()));
  afterEach(() => installation.stop());

  it("describes the API without a cluster, and refuses all else", async () => {
    expect(JSON.parse(await installation.ok("web", "--openapi")).paths).to.include.keys("/api/v1/status");
    for (const args of [["--listen", "0"], ["token"]]) {
      expect(await installation.run("web", ...args)).to.include({ code: 102, stdout: "" });
    }
    expect(existsSync(installation.dir)).to.equal(false);
  });

  it("in a dry run serves nothing and makes no token", async () => {
    await deadCluster(installation.dir);
    expect(await installation.ok("web", "--dry-run")).to.include("would serve the dashboard");
    expect(await installation.ok("web", "token", "--rotate", "--dry-run")).to.include("would replace the admin token");
    expect(existsSync(tokenPath(installation.dir, "admin"))).to.equal(false);
  });

  it("serves while the cluster is down, keeps its port, prints no token to a pipe, and ends at a signal", async () => {
    await deadCluster(installation.dir);
    const web = await startWeb(installation, "--verbose");
    const headers = { authorization: `Bearer ${web.readerToken}` };
    const { body } = await fetch(`${web.url}/api/v1/events`, { headers });
    let seen = "";
    for await (const chunk of body.values({ preventCancel: true })) {
      if ((seen += Buffer.from(chunk)).includes("event: lost")) break;
    }
    const second = await installation.run("web", "--listen", String(web.port));
    expect(second.code).to.equal(1);
    expect(second.stderr).to.include(`127.0.0.1:${web.port}: the port is in use`);
    expect(await web.stop("SIGINT")).to.equal(0);
    expect(web.output()).not.to.match(/[\da-f]{64}/);
  });

  it("says to a pipe where its token is, and if attached, ends with its input", async () => {
    await deadCluster(installation.dir);
    const child = installation.spawn("web", "--attached", "--listen", "127.0.0.2:0");
    const printed = String(await once(child.stdout, "data"));
    expect(printed).to.match(/^The dashboard is at http:\/\/127.0.0.2:\d+\/\n"systole web token"/);
    child.stdin.end();
    expect(await once(child, "exit")).to.eql([0, null]);
  });
});
