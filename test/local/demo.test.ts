import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect } from "chai";
import { Installation } from "../support/cluster.ts";

describe("systole local demo", () => {
  let installation;

  beforeEach(() => {
    installation = new Installation();
    installation.env.TMPDIR = installation.scratch;
  });
  afterEach(() => installation.stop());

  /** Everything that the demo starts inherits its TMPDIR. */
  function expectNothingLeft() {
    const inherited = (pid) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`TMPDIR=${installation.scratch}\0`);
      } catch {
        return false;
      }
    };
    expect(readdirSync("/proc").filter(inherited)).to.deep.equal([]);
    expect(readdirSync(installation.scratch)).to.deep.equal(["agents"]);
  }

  it("tells the whole failover in order, plainly in a pipe, and cleans up", async () => {
    const output = await installation.ok("local", "demo");
    const steps = [...output.matchAll(/^ +(\d+\.\d\d) s {2}(\w+) +(.*)$/gm)];
    expect(steps.map(([, , label]) => label).join(" ")).to.equal(
      "online locked serving write cut down lost fenced locked serving boot rejoined steady",
    );
    const times = steps.map(([, time]) => Number(time));
    expect(times).to.deep.equal(times.toSorted((a, b) => a - b));

    const [written, read] = [steps[3][3], steps[9][3]];
    expect(read).to.include(/"ticket \d+"/.exec(written)[0]);
    expect(read).not.to.include(/node\d/.exec(written)[0]);
    expect(output).not.to.include("\x1b");
    expectNothingLeft();
  });

  it("cleans up when it is interrupted", async () => {
    const demo = installation.spawn("local", "demo");
    createInterface(demo.stdout).on("line", (line) => line.includes("PUT") && demo.kill("SIGINT"));
    const [stderr, [code]] = await Promise.all([text(demo.stderr), once(demo, "exit")]);
    expect(code).to.equal(1);
    expect(stderr).to.include("Interrupted");
    expectNothingLeft();
  });

  it("fails, and cleans up, when the story does not hold", async () => {
    const { code, stdout } = await installation.run("local", "demo", "--timeout", "500ms");
    expect(code).to.equal(124);
    expect(stdout).not.to.include("All held");
    expectNothingLeft();
  });
});
