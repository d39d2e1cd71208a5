// No real watchdog is ever opened here. /dev/null plays the character device, with a sysfs and a wdctl of our own.
import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WatchdogDevice } from "../../src/daemon/watchdog-device.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";
import { StandInWatchdog } from "../support/watchdog.ts";

const ARMED = { type: "watchdog" };

describe("the daemon's watchdog", () => {
  let dir: string;
  let logged: string[];
  beforeEach(() => ([dir, logged] = [tempDir(), []]));

  const note = (line: string) => logged.push(line);
  const termsOf = (device: string) => ({ device, timeoutMs: 5000, quorumTimeoutMs: 15_000 });
  const newDaemon = () =>
    new WatchdogDevice(dir, { info: note, warn: note, error: note } as never, {
      classDir: join(dir, "sys"),
      wdctl: join(dir, "wdctl"),
    });

  describe("on a pipe", () => {
    let standIn: StandInWatchdog;
    beforeEach(() => (standIn = new StandInWatchdog(join(dir, "dog"))));
    afterEach(() => standIn.close());
    const reads = (bytes: string) => until(`the device to read ${bytes}`, () => standIn.written === bytes);

    it("answers the first feed alone, and hands its terms to the next daemon until it is disarmed", async () => {
      const [first, terms] = [newDaemon(), termsOf(standIn.path)];
      expect(first.armedWith).to.equal(undefined);
      expect([first.feed(terms), first.feed(terms)]).to.eql([ARMED, undefined]);
      expect(newDaemon().armedWith).to.eql(terms);
      first.disarm();
      await reads("..V");
      expect(newDaemon().armedWith).to.equal(undefined);
    });

    it("disarms what an earlier daemon has armed", async () => {
      newDaemon().feed(termsOf(standIn.path));
      newDaemon().disarm();
      await reads(".V");
    });

    it("is not passed on to agents", () => {
      newDaemon().feed(termsOf(standIn.path));
      expect(execFileSync("ls", ["-l", "/proc/self/fd"], { encoding: "utf8" })).not.to.include(standIn.path);
    });

    it("reports each feed that fails, logs that once, and keeps the terms", () => {
      const [daemon, terms] = [newDaemon(), termsOf(standIn.path)];
      daemon.feed(terms);
      standIn.close();
      const errors = [1, 2, 3].map(() => daemon.feed(terms).error.split(":")[0]);
      expect(errors).to.eql(["EPIPE", "ENXIO", "ENXIO"]);
      expect(logged.filter((line) => line.includes("ENXIO"))).to.have.length(1);
      expect(newDaemon().armedWith).to.eql(terms);
    });

    it("leaves no terms behind if the device never opened", () => {
      standIn.close();
      expect(newDaemon().feed(termsOf(standIn.path)).error).to.include("ENXIO");
      expect(newDaemon().armedWith).to.equal(undefined);
    });
  });

  it("refuses what is not a watchdog, and writes nothing to it", () => {
    const file = join(dir, "file");
    writeFileSync(file, "mine");
    expect(newDaemon().feed(termsOf(file)).error).to.include("is not a watchdog");
    expect(readFileSync(file, "utf8")).to.equal("mine");
    expect(newDaemon().feed(termsOf("/dev/null")).error).to.include("is not a watchdog");
    expect(newDaemon().feed(termsOf(join(dir, "absent"))).error).to.include("does not exist");
  });

  it("keeps the daemon from starting on a damaged note", () => {
    writeFileSync(join(dir, "watchdog.json"), "{");
    expect(newDaemon).to.throw("Reboot this machine");
  });

  describe("on a character device", () => {
    const terms = termsOf("/dev/null");
    const attribute = (name: string) => join(dir, "sys/watchdog1", name);
    const calls = () => (existsSync(join(dir, "calls")) ? readFileSync(join(dir, "calls"), "utf8") : "");

    function given(attributes: Record<string, string>, wdctl = `echo "$2" >"${attribute("timeout")}"`) {
      mkdirSync(attribute(""), { recursive: true });
      for (const [name, value] of Object.entries({ dev: "1:3", nowayout: "0", options: "0x8180", ...attributes })) {
        writeFileSync(attribute(name), `${value}\n`);
      }
      writeFileSync(join(dir, "wdctl"), `#!/bin/sh\necho "$@" >>"${dir}/calls"\n${wdctl}\n`, { mode: 0o755 });
    }

    it("sets the timeout, but never once a daemon has armed the device", () => {
      given({ timeout: "60" });
      expect(newDaemon().feed(terms)).to.eql(ARMED);
      given({ timeout: "60" });
      expect(newDaemon().feed(terms).error).to.include("is 1min, longer than watchdog-timeout (5s)");
      expect(calls()).to.equal("--settimeout 5 /dev/null\n");
    });

    for (const [what, attributes, wdctl, error] of [
      ["a timeout that stays too long", { timeout: "30" }, "", "is 30s, longer than watchdog-timeout"],
      ["a timeout that stays too short", { timeout: "1" }, "", "is 1s, far shorter"],
      ["a timeout that cannot be set", { timeout: "30" }, "echo not supported >&2; exit 1", "failed: not supported"],
      ["an unknown timeout", {}, "", "CONFIG_WATCHDOG_SYSFS"],
      ["a driver that stops at any close", { timeout: "5", options: "0x8080" }, "", "would stop counting"],
    ] as const) {
      it(`refuses ${what}`, () => {
        given(attributes, wdctl);
        expect(newDaemon().feed(terms).error).to.include(error);
        expect(newDaemon().armedWith).to.equal(undefined);
      });
    }

    it("with nowayout, runs no wdctl, and says that it cannot disarm", () => {
      given({ timeout: "60", nowayout: "1", options: "0x8080" });
      expect(newDaemon().feed(terms).error).to.include("longer");
      given({ timeout: "4", nowayout: "1", options: "0x8080" });
      const daemon = newDaemon();
      expect(daemon.feed(terms)).to.eql(ARMED);
      daemon.disarm();
      expect(logged.at(-1)).to.include("cannot be disarmed").and.include("nowayout");
      expect(newDaemon().armedWith).to.eql(terms);
      expect(calls()).to.equal("");
    });
  });
});
