import { expect } from "chai";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { connect } from "node:tls";
import { installCredentials, newSecrets, renewIfDue } from "../../src/servers/credentials.ts";
import { claimSite } from "../../src/servers/site.ts";
import { memberAccess } from "../../src/store/access.ts";
import { Link } from "../../src/store/link.ts";
import type { Access } from "../../src/store/sentinel-set.ts";
import { needs } from "../support/needs.ts";
import { SERVERS } from "../support/servers.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";
import { prepareKeepers, type Keepers, type Machine } from "./keepers.ts";

const host = "127.0.0.1";
const YEAR_MS = 365 * 24 * 3600 * 1000;

async function answers(port: number, access: Access) {
  const link = new Link({ host, port, ...access }, 5000, "");
  await link.attempted();
  const reply = await link.use((redis) => redis.ping()).catch(() => undefined);
  link.close();
  return reply === "PONG";
}

async function serialAt(port: number, { access }: Machine) {
  const socket = connect({ host, port, ...access.tls });
  await once(socket, "secureConnect");
  const { serialNumber } = socket.getPeerX509Certificate();
  socket.destroy();
  return serialNumber;
}

for (const [name, program] of [["the default server", undefined], ...Object.entries(SERVERS)]) {
  describe(`the replicated store on ${name}`, () => {
    const path = process.env.PATH;
    let keepers: Keepers;

    before(async function () {
      if (program) {
        needs(this, name);
        const bin = tempDir();
        symlinkSync(program, join(bin, program.split("/").at(-1)));
        process.env.PATH = bin;
      }
      keepers = await prepareKeepers(3);
      await Promise.all(keepers.machines.map((machine) => machine.start()));
      await keepers.connect(keepers.machines[0]).call("SET", "history", "kept");
      await keepers.settled();
    });

    after(async () => {
      process.env.PATH = path;
      await keepers?.close();
    });

    it("lets in only those who have both a member's certificate and the password", async () => {
      const { site, access, dir } = keepers.machines[0];
      const stranger = tempDir();
      await installCredentials(stranger, await newSecrets(), { name: "stranger", host });
      const read = (place: string, file: string) => readFileSync(join(place, "credentials", file));
      const ca = read(dir, "ca.crt");
      const foreign = { ca, cert: read(stranger, "node.crt"), key: read(stranger, "node.key") };
      for (const port of [site.storePort, site.sentinelPort]) {
        expect(await answers(port, access)).to.equal(true);
        expect(await answers(port, { tls: access.tls }), "no password").to.equal(false);
        expect(await answers(port, { ...access, tls: undefined }), "no TLS").to.equal(false);
        expect(await answers(port, { ...access, tls: { ca } }), "no certificate").to.equal(false);
        expect(await answers(port, { ...access, tls: foreign }), "a foreign certificate").to.equal(false);
        const trustingOthers = { ...access, tls: memberAccess(join(stranger, "credentials")).tls };
        expect(await answers(port, trustingOthers), "another cluster's member").to.equal(false);
      }
    });

    it("takes renewed certificates without restarting a copy", async () => {
      const copies = keepers.machines.map((machine) => machine.server("redis").pid);
      for (const { dir, name } of keepers.machines) await renewIfDue(dir, { name, host }, Date.now() + YEAR_MS);
      for (const machine of keepers.machines) {
        const { serialNumber } = new X509Certificate(readFileSync(join(machine.dir, "credentials/node.crt")));
        for (const port of [machine.site.storePort, machine.site.sentinelPort]) {
          await until("the new certificate", async () => (await serialAt(port, machine)) === serialNumber);
        }
      }
      expect(keepers.machines.map((machine) => machine.server("redis").pid)).to.deep.equal(copies);
    });

    it("fails over and hands over, and shows its secrets to no other user", async () => {
      const primary = await keepers.settled();
      const others = keepers.machines.filter((machine) => machine !== primary);
      await primary.crash();
      const successor = await keepers.settled(others);
      await successor.stop();
      const last = others.find((machine) => machine !== successor);
      expect((await last.view()).primary.port, "what the heir's Sentinel knows by now").to.equal(last.site.storePort);
      expect(await keepers.settled([last])).to.equal(last);
      expect(await keepers.connect(last).call("GET", "history")).to.equal("kept");

      const visible = last.servers.map(({ pid }) => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
      for (const { dir, log } of keepers.machines) {
        visible.push(...log, readFileSync(join(dir, "store.json"), "utf8"));
        for (const file of readdirSync(dir, { recursive: true, encoding: "utf8" })) {
          expect((statSync(join(dir, file), { throwIfNoEntry: false })?.mode ?? 0) & 0o077, file).to.equal(0);
          if (file.includes(".log")) visible.push(readFileSync(join(dir, file), "utf8"));
        }
      }
      expect(visible.join("\n")).not.to.include(keepers.password);
    });
  });
}

describe("claiming a site", () => {
  const refusal = (...args: [string, object?]) =>
    claimSite(tempDir(), ...args).then(JSON.stringify, ({ message }) => message);

  it("picks two ports, and gives an address for a name", async () => {
    const site = await claimSite(tempDir(), "localhost");
    expect(site.host).to.equal(host);
    expect(site.storePort).not.to.equal(site.sentinelPort);
  });

  it("refuses what it could not listen at", async () => {
    const squatter = createServer().listen(0, host);
    await once(squatter, "listening");
    const { port } = squatter.address() as { port: number };
    expect(await refusal(host, { storePort: port }).finally(() => squatter.close())).to.include("is in use");
    expect(await refusal(host, { storePort: 7000, sentinelPort: 7000 })).to.include("cannot both");
    expect(await refusal(host, { sentinelPort: 70_000 })).to.include("is not a port");
    expect(await refusal("0.0.0.0")).to.include("every address");
    expect(await refusal("203.0.113.7")).to.include("not an address of this machine");
  });
});
