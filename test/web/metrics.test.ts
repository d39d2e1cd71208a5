import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failovers } from "../../src/web/metrics/failovers.ts";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";

describe("a failover's time", () => {
  const at = (seconds: number) => new Date(seconds * 1000).toISOString();
  const start = (seconds, change, failure?) => ({
    type: "operation",
    action: "start",
    at: at(seconds),
    ok: !failure,
    change,
    failure,
  });
  function timesOf(...entries) {
    const failovers = new Failovers();
    for (const entry of entries) failovers.note(entry);
    return entries.flatMap((entry) => failovers.endedBy(entry) ?? []);
  }

  it("runs from a node's last heartbeat, through a start that fails", () => {
    const verdict = { type: "member", state: "condemned", why: "", at: at(13), silentMs: 3000, change: "loss" };
    expect(timesOf(verdict, start(14, "loss", "f"), start(16, "f"))).to.eql([
      { cause: "node", action: "start", seconds: 6 },
    ]);
  });

  it("is not taken of an edit or a shutdown", () => {
    const shutdown = { type: "member", state: "down", why: "it shut down", at: at(1), change: "left" };
    expect(timesOf(shutdown, start(2, "left"), start(3, "v2"))).to.eql([]);
  });
});

describe("the examples for Prometheus", () => {
  for (const args of [
    "check config prometheus.yml",
    "check rules --lint-fatal rules.yml",
    "test rules rules.test.yml",
  ]) {
    it(`pass promtool ${args}`, function () {
      needs(this, "promtool");
      const cwd = tempDir();
      cpSync(new URL("../../cib/prometheus", import.meta.url), cwd, { recursive: true });
      cpSync(new URL("rules.test.yml", import.meta.url), join(cwd, "rules.test.yml"));
      writeFileSync(join(cwd, "systole.token"), "token\n");
      const { status, stdout, stderr } = spawnSync("promtool", args.split(" "), { cwd, encoding: "utf8" });
      expect(status, stdout + stderr).to.equal(0);
    });
  }
});
