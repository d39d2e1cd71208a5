import { expect } from "chai";
import { readdirSync } from "node:fs";
import * as cluster from "../../src/cli/cluster-actions.ts";
import { SystoleCommand } from "../../src/cli/command.ts";
import { Context } from "../../src/cli/context.ts";
import { registerLocal } from "../../src/cli/local.ts";
import { Output } from "../../src/cli/output.ts";
import { registerReport } from "../../src/cli/report.ts";
import { Withheld } from "../../src/client/dry-run.ts";
import { powerOffNode } from "../../src/client/simulation/events.ts";
import { settle } from "../../src/client/simulation/forecast.ts";
import { forecastWish } from "../../src/client/simulation/wishes.ts";
import { statefulSet, stocked } from "../cib/inventory/samples.ts";
import { isDecision, label } from "../conformance/plan.mjs";
import { sceneWith } from "../support/cib.ts";
import { tempDir } from "../support/temp.ts";

describe("a dry run of what befalls a node", () => {
  const text = `primitive fence stonith:fence_local; location fence-home fence 9: n3
    primitive db ocf:heartbeat:Dummy; location home db 50: n1; location spare db 10: n2`;
  const rested = () => ({
    ...settle(sceneWith(text)).scene,
    voters: new Map(["n1", "n2", "n3"].map((n) => [n, true])),
  });
  const outlook = (scene, type, node = "n1") => forecastWish(scene, new Withheld({ type, node }));
  const steps = (scene, type) => {
    const { actions, later } = outlook(scene, type);
    return [actions, ...later].flat().filter(isDecision).map(label);
  };

  it("fences a node that is lost, and moves back to one that boots", () => {
    expect(steps(rested(), "loss")).to.eql(["fence on n1", "start db on n2"]);
    expect(steps(settle(powerOffNode(rested(), "n1")).scene, "boot")).to.eql(["stop db on n2", "start db on n1"]);
  });

  it("moves nothing for a restart", () => expect(steps(rested(), "restart")).to.eql([]));

  it("empties a node that leaves, and counts quorum without it", () => {
    expect(steps(rested(), "dismiss")).to.include.members(["stop db on n1", "start db on n2"]);
    const pair = { ...rested(), voters: new Map(["n1", "n2"].map((name) => [name, true])) };
    expect(outlook(pair, "dismiss").quorum).to.equal(true);
    expect(outlook(pair, "shutdown").quorum).to.equal(false);
  });
});

describe("a dry run of what befalls a set", () => {
  const withSet = (scene, change) => {
    const { inventory } = scene.configuration;
    const sets = inventory.sets.map((set) => ({ ...set, ...change }));
    return { ...scene.configuration, inventory: { ...inventory, sets } };
  };
  const steps = (change) => {
    const empty = sceneWith("property stonith-enabled=false");
    const { inventory } = stocked({ sets: [statefulSet("web", { replicas: 2 })] });
    const { scene } = settle({ ...empty, configuration: { ...empty.configuration, inventory } });
    const wish = { type: "edit", base: 1, configuration: withSet(scene, change) } as const;
    const { actions, later, settles } = forecastWish(scene, new Withheld(wish));
    expect(settles).to.equal(true);
    const decisions = [actions, ...later].flat().filter(({ action }) => action === "start" || action === "stop");
    return decisions.map(({ action, resource }) => `${action} ${resource}`);
  };

  it("stops the pods of one that is deleted or scaled down", () => {
    expect(steps({ deleting: true })).to.have.members(["stop web-0", "stop web-1"]);
    expect(steps({ replicas: 1 })).to.eql(["stop web-1"]);
  });

  it("replaces them from the top when the template changes", () => {
    const [{ template }] = stocked({ sets: [statefulSet("web")] }).inventory.sets;
    const changed = { template: { ...template, labels: { release: "2" } } };
    expect(steps(changed)).to.eql(["stop web-1", "start web-1", "stop web-0", "start web-0"]);
  });
});

describe("a dry run without a forecast", () => {
  const rehearse = (register, dir: string, ...words: string[]) => {
    const program = new SystoleCommand("systole").option("--dry-run").option("--dir <dir>");
    register(program);
    return program.parseAsync([...words, "--dry-run", "--dir", dir], { from: "user" });
  };
  const local = (word: string) => (dir: string) => rehearse(registerLocal, dir, "local", word);
  const COMMANDS = {
    "found a cluster": (dir) => cluster.init(new Context({ dir, dryRun: true, address: "127.0.0.1", start: false })),
    "of the token's cluster": (dir) => cluster.join(new Context({ dir, dryRun: true }), ["token"]),
    "make and start a local cluster": local("up"),
    "run the demo": local("demo"),
    "out.tar.gz": (dir) => rehearse(registerReport, dir, "report", `${dir}/out.tar.gz`),
  };
  const result = Object.getOwnPropertyDescriptor(Output.prototype, "result")!;
  const { title } = process;
  afterEach(() => {
    Object.defineProperty(Output.prototype, "result", result);
    process.title = title;
  });

  for (const [words, run] of Object.entries(COMMANDS)) {
    it(`says "${words}", and writes nothing`, async () => {
      const said = [];
      Output.prototype.result = (_, lines) => void said.push(...lines);
      const dir = tempDir();
      await run(dir);
      expect(said.join(" ")).to.include(words).and.to.include("nothing was changed");
      expect(readdirSync(dir)).to.eql([]);
    });
  }
});
