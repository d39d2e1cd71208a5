import { expect } from "chai";
import fc from "fast-check";
import { spawnSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dropExpiredTokens, issueSecret, isValidSecret } from "../../src/daemon/token-files.ts";
import { formatToken, parseToken } from "../../src/daemon/token.ts";
import { chooseAddress } from "../../src/forming/addresses.ts";
import { portsFor } from "../../src/forming/footing.ts";
import { SystemdService, unitText } from "../../src/forming/systemd.ts";
import { installCredentials, newSecrets, renewIfDue } from "../../src/servers/credentials.ts";
import { isOnLoopback } from "../../src/store/reach.ts";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";

const DAY_MS = 86_400_000;

describe("a token", () => {
  const token = {
    door: { host: "fd00::1", port: 7390 },
    pin: "1f".repeat(32),
    secret: "e0".repeat(24),
    expiresAt: 2e12,
  };
  const text = formatToken(token);

  it("reads back, even when it was wrapped", () => {
    expect(parseToken(`\ufeff ${text.slice(0, 50)}\r\n  ${text.slice(50)}\n`)).to.eql(token);
  });

  it("does not read as another when it is cut or garbled", () => {
    const damage = fc.property(fc.nat(text.length - 1), fc.string({ maxLength: 2 }), (at, noise) => {
      expect(parseToken(text.slice(0, at))).to.equal(undefined);
      expect(parseToken(text.slice(0, at) + noise + text.slice(at + 1)) ?? token).to.eql(token);
    });
    fc.assert(damage, { seed: 1, numRuns: 500 });
  });

  it("is valid until it expires, and stays expired when the clock goes back", () => {
    const dir = tempDir();
    const secret = issueSecret(dir, 1000);
    expect([999, 1000].map((now) => isValidSecret(dir, secret, now))).to.eql([true, false]);
    expect([dropExpiredTokens(dir, 1000), isValidSecret(dir, secret, 999)]).to.eql([0, false]);
  });
});

describe("a node's certificate", () => {
  it("is renewed when it is old, damaged or for another host, and not before", async () => {
    const [dir, holder] = [tempDir(), { name: "alpha", host: "alpha.example" }];
    const path = join(dir, "credentials/node.crt");
    const secrets = await newSecrets();
    await installCredentials(dir, secrets, holder);
    const later = Date.now() + 100 * DAY_MS;
    expect(await renewIfDue(dir, holder, Date.now() + 90 * DAY_MS)).to.equal(false);
    expect([await renewIfDue(dir, holder, later), await renewIfDue(dir, holder, later)]).to.eql([true, false]);
    expect(await renewIfDue(dir, { ...holder, host: "fd00::1" }, later)).to.equal(true);
    writeFileSync(path, "");
    expect(await renewIfDue(dir, holder, later)).to.equal(true);

    const certificate = new X509Certificate(readFileSync(path));
    expect(certificate.verify(new X509Certificate(secrets.authorityCertificate).publicKey)).to.equal(true);
    expect([certificate.ca, certificate.checkIP("127.0.0.1")]).to.eql([false, "127.0.0.1"]);
  });
});

describe("a node's place on its machine", () => {
  const on = (...addresses: string[]) => addresses.map((address) => ({ address, internal: false }));
  const lo = [{ address: "127.0.0.1", internal: true }];

  it("is the only plausible address", () => {
    const noise = { lo, docker0: on("172.17.0.1"), virbr0: on("192.168.122.1"), usb0: on("169.254.3.1") };
    expect(chooseAddress({ ...noise, eth0: on("10.200.0.1", "fe80::1", "fd00::1") })).to.equal("10.200.0.1");
    expect(chooseAddress({ ...noise, br0: on("fe80::1", "fd00::1") })).to.equal("fd00::1");
  });

  it("is not guessed", () => {
    expect(() => chooseAddress({ lo })).to.throw(/no address.*--address/);
    expect(() => chooseAddress({ eth0: on("10.200.0.1"), eth1: on("10.201.0.1") })).to.throw(
      "10.200.0.1 (eth0), 10.201.0.1 (eth1)",
    );
  });

  it("has fixed ports only for the machine's own node", () => {
    expect(portsFor("/var/lib/systole", { joinPort: 9 })).to.eql({ joinPort: 9, storePort: 7391, sentinelPort: 7392 });
    expect(Object.values(portsFor("/srv/trial", {}))).to.eql([undefined, undefined, undefined]);
    expect(() => portsFor("/var/lib/systole", { storePort: 7390 })).to.throw("a port of their own");
  });

  it("knows a store's URL that only this machine can use", () => {
    const hosts = ["localhost", "127.8.0.1", "[::1]", "10.200.0.1", "localhost.example"];
    expect(hosts.map((host) => isOnLoopback(`redis://:x@${host}:1`))).to.eql([true, true, true, false, false]);
    expect(isOnLoopback("redis+sentinel://10.200.0.1:1,127.0.0.1:2/main")).to.equal(true);
  });
});

describe("the systemd service", () => {
  function standIn(script = "") {
    const unitDir = tempDir();
    const [systemctl, unit] = [join(unitDir, "systemctl"), join(unitDir, "systole.service")];
    writeFileSync(systemctl, `#!/bin/sh\necho "$*" >>"$0.calls"\n${script}`, { mode: 0o755 });
    const calls = () => readFileSync(`${systemctl}.calls`, "utf8").trim().split("\n");
    return { service: new SystemdService("/srv/node", { unitDir, systemctl }), unit, calls };
  }

  it("has a unit that systemd accepts, whatever the directory is called", function () {
    needs(this, "systemd-analyze");
    const unit = join(tempDir(), "systole.service");
    writeFileSync(unit, unitText('/srv/100%z "of" $HOME'));
    const { status, stderr } = spawnSync("systemd-analyze", ["verify", "--man=no", unit], { encoding: "utf8" });
    expect([status, stderr.includes("systole")], stderr).to.eql([0, false]);
  });

  it("is installed once, and is enabled, started, stopped and disabled through systemctl", () => {
    const { service, unit, calls } = standIn();
    for (const step of ["stop", "enable", "start", "stop", "disable"]) service[step]();
    expect(readFileSync(unit, "utf8")).to.equal(unitText("/srv/node"));
    const orders = ["enable", "start", "stop --no-block", "disable", "reset-failed"];
    expect(calls()).to.eql(["daemon-reload", ...orders.map((order) => `${order} systole.service`)]);
    expect(service.failure()).to.equal(undefined);
  });

  it("brings its own unit up to date, and leaves the operator's alone", () => {
    const { service, unit } = standIn();
    writeFileSync(unit, unitText("/srv/before"));
    service.start();
    expect(readFileSync(unit, "utf8")).to.equal(unitText("/srv/node"));
    writeFileSync(unit, "[Service]\n");
    service.start();
    expect(readFileSync(unit, "utf8")).to.equal("[Service]\n");
  });

  it("passes on what systemctl says when it fails", () => {
    const { service } = standIn('[ "$1" = daemon-reload ] || { echo "Unit is masked." >&2; exit 1; }');
    expect(() => service.start()).to.throw('"systemctl start systole.service" failed: Unit is masked.');
    expect(service.failure()).to.include("journalctl -u systole");
  });
});
