import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "chai";
import { needs } from "../support/needs.ts";
import { type ClusterOptions, type LabCluster, NODES, openCluster } from "./cluster.ts";
import type { Fault } from "./faults.ts";
import { describeRound, failuresOf, playRound, type Result, type Round } from "./round.ts";

/** One cluster for the tests of a suite, which follow one another on it. A test that fails leaves its logs behind. */
export function sharedCluster(suite: Mocha.Suite, options?: ClusterOptions) {
  let cluster: LabCluster | undefined;
  const keepLogs = () => {
    const dir = mkdtempSync(join(tmpdir(), "systole-faults-"));
    cluster.keepLogs(dir);
    console.error(`The record and the logs are in ${dir}`);
  };

  suite.timeout(180_000).bail(true);
  suite.beforeAll(async function () {
    needs(this, "root", "namespaces", "resource-agents");
    cluster = await openCluster(options);
    await cluster.form().catch((error) => {
      keepLogs();
      throw error;
    });
  });
  suite.afterEach(function () {
    if (this.currentTest.state === "failed") keepLogs();
  });
  suite.afterAll(() => cluster?.lab.close());

  async function survive(fault: Fault, second?: Round["second"]): Promise<Result> {
    const result = await playRound(cluster, { fault, second });
    expect(failuresOf(result).join("\n"), describeRound({ fault, second })).to.equal("");
    return result;
  }

  /** On a new cluster, whose founder holds both the store's primary and the controller. */
  async function loseEachInTurn(loss: (node: string) => Fault): Promise<void> {
    expect([await cluster.primary(), (await cluster.status()).controller]).to.deep.equal([NODES[0], NODES[0]]);
    for (const node of NODES) {
      const { fences, failoverMs } = await survive(loss(node));
      expect(fences, `fences of ${node}`).to.be.above(0);
      expect(failoverMs, `the time until the address of ${node} answered again`).to.be.above(0);
    }
  }

  return { cluster: () => cluster, survive, loseEachInTurn };
}
