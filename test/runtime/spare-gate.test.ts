import { expect } from "chai";
import fc from "fast-check";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { canSupply, wordFor } from "../../src/runtime/gate.ts";
import { OutputPipes } from "../../src/runtime/output-pipes.ts";
import { SpareGate } from "../../src/runtime/spare-gate.ts";
import { createRig, isAlive, type Rig } from "../support/agent-rig.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";

const OK = { ending: "exited", rc: 0 };
const SHELLS = ["/bin/sh", "/bin/bash"];

const variablesIn = (environ: string) => Object.fromEntries(environ.split("\0").map((line) => line.split(/=(.*)/s, 2)));

describe("the word to a gate", () => {
  const tell = (shell: string, input: string, cwd?: string) =>
    spawnSync(shell, ["-s"], { input, cwd, env: {}, encoding: "utf8" });

  it("hands on any value as it is", () => {
    const unit = fc.oneof(fc.constantFrom(..."'\"\\$`;{}#~*!\n\r\t "), fc.string({ unit: "binary", maxLength: 2 }));
    const values = fc.array(fc.string({ unit }), { minLength: 10, maxLength: 10 });
    const isKept = (given: string[]) => {
      const env = Object.fromEntries(given.map((value, index) => [`V${index}`, value.replaceAll("\0", "")]));
      const word = wordFor({ file: "/bin/cat", args: ["/proc/self/environ"], env }, {});
      for (const shell of SHELLS) expect(variablesIn(tell(shell, word).stdout)).to.include(env);
    };
    fc.assert(fc.property(values, isKept), { seed: 1, numRuns: 40 });
  });

  it("runs nothing when it is cut short", () => {
    const dir = tempDir();
    const word = wordFor({ file: "/bin/mkdir", args: ["made"], env: { A: "b c" } }, {}).trimEnd();
    for (const shell of SHELLS)
      for (let end = word.indexOf("made"); end < word.length; end++) tell(shell, word.slice(0, end), dir);
    expect(readdirSync(dir)).to.eql([]);
    tell("/bin/sh", word, dir);
    expect(readdirSync(dir)).to.eql(["made"]);
  });

  it("cannot take a variable away, nor bring one that a shell or the kernel would not pass", () => {
    const wishes = [{ A: "1", B: "2" }, { B: "2" }, { A: "1", "a-b": "" }, { A: "\0" }, { A: "x".repeat(200_000) }];
    expect(wishes.map((wanted) => canSupply({ A: "0" }, wanted))).to.eql([true, false, false, false, false]);
  });
});

describe("the spare gate", () => {
  const REPORT = 'echo $$ > "$RIG/pid"; cat /proc/$$/environ > "$RIG/env"';
  let rig: Rig;
  beforeEach(() => (rig = createRig()));

  function ownChild(): number {
    const isOurs = (pid: string) => readFileSync(`/proc/${pid}/environ`, "utf8").includes(`RIG=${rig.dir}\0`);
    return Number(readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").match(/\d+/g)?.findLast(isOurs));
  }

  /** Runs actions until one has left a spare, and gives its pid. */
  function spare(): Promise<number> {
    return until("a spare", async () => {
      await rig.runScript("sleep 0.05", "start", { parameters: { earlier: "1" } });
      return ownChild();
    });
  }

  it("becomes the next agent, with that call's variables alone, and is heard", async () => {
    const text = "a b\n$(touch x) 'ü\"";
    const script = `${REPORT}; echo ocf-exit-reason:no >&2; exit 1`;
    // On a busy machine a spare may be gone before its turn.
    const result = await until("a spare to become an agent", async () => {
      const pid = await spare();
      const ended = await rig.runScript(script, "stop", { parameters: { text } });
      return (await rig.pidIn("pid")) === pid && ended;
    });
    expect(result).to.include({ rc: 1, exitReason: "no" });
    expect(variablesIn(rig.read("env")))
      .to.include({ OCF_RESKEY_text: text })
      .and.not.have.property("OCF_RESKEY_earlier");
  });

  it("is passed over for a parameter that it would drop", async () => {
    await spare();
    await rig.runScript(`#!/bin/bash\n${REPORT}`, "stop", { parameters: { "max-size": "3" } });
    expect(variablesIn(rig.read("env"))).to.include({ "OCF_RESKEY_max-size": "3" });
  });

  it("is not handed out once it is dead, though the daemon has yet to hear of that", async () => {
    const env = { PATH: process.env.PATH, RIG: rig.dir };
    const spares = new SpareGate(env, new OutputPipes(join(rig.dir, "pipes"), env));
    const pid = await until("a spare", async () => {
      spares.take(env)?.child.stdin.end();
      await sleep(50);
      return ownChild();
    });
    process.kill(pid, "SIGKILL");
    while (isAlive(pid));
    expect(spares.take(env)).to.equal(undefined);
  });

  it("goes when nothing needs it", async () => {
    const pid = await spare();
    await until("it to go", () => !isAlive(pid));
    expect(await rig.runScript("true", "stop")).to.eql(OK);
  });
});
