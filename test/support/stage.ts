// A local cluster of three that the tests of one file share, with witnesses for its agents.
import { expect } from "chai";
import type { Client, Underway } from "../../src/client/client.ts";
import { loadSources } from "../../src/client/load.ts";
import type { Overview } from "../../src/cluster/overview.ts";
import { startCluster, type Cluster } from "./cluster.ts";
import { until } from "./until.ts";
import { Witness } from "./witness.ts";

export const NODES = ["node1", "node2", "node3"];

/** For tests that lose a node. The others have time to spare, so that a busy machine gets nobody fenced. */
export const IMPATIENT = "property node-timeout=1500ms";

const BACKDROP = `
  primitive power stonith:fence_witness
  property node-timeout=60s quorum-timeout=60s
  rsc_defaults resource-stickiness=1`;

/** crm text for a witnessed resource, which prefers `home` if that is given. */
export function service(id: string, home?: string, rest = ""): string {
  const primitive = `primitive ${id} ocf:test:witness ${rest}\n`;
  return home === undefined ? primitive : `${primitive}location ${id}-home ${id} 100: ${home}\n`;
}

export const MONITORED = "op monitor interval=200ms";

export class Stage {
  cluster: Cluster;
  client: Client;
  witness: Witness;

  /** Loads crm text, and returns once it is stored. */
  async submit(text: string, mode: "update" | "replace" = "update") {
    return (await loadSources(this.client, mode, [{ name: "test", text }])).receipt;
  }

  async load(text: string): Promise<Overview> {
    return this.client.settle(await this.submit(text));
  }

  /** Loads, and leaves what that caused out of the story. */
  async given(text: string): Promise<void> {
    await this.load(text);
    this.witness.turnPage();
  }

  async finish(request: Promise<Underway>): Promise<Overview> {
    const underway = await request;
    return this.client.waitFor(underway.goal, underway);
  }

  /** The controller, and then the other two. */
  async roles(): Promise<string[]> {
    const { controller } = await this.client.freshStatus();
    return [controller, ...NODES.filter((node) => node !== controller)];
  }

  async resource(id: string) {
    return (await this.client.freshStatus()).resources.find((resource) => resource.id === id);
  }

  async stateOf(node: string) {
    return (await this.client.status()).nodes.find(({ name }) => name === node).state;
  }

  /** Kills the daemon alone. Its agents and services live on. */
  async killDaemon(node: string, signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    process.kill(this.cluster.daemonPid(node), signal);
    await until(`the daemon of ${node} to end`, () => this.cluster.daemonPid(node) === undefined);
  }

  /** Gives the next test three nodes that run nothing, and a store that can lose any of them. */
  async reset(): Promise<void> {
    this.witness.clearCues();
    if (NODES.some((node) => !this.cluster.daemonPid(node))) await this.cluster.ok("local", "up", "--no-wait");
    await this.client.settle(await this.submit(BACKDROP, "replace"));
    await this.cluster.store.primary();
    this.witness.turnPage();
  }
}

/** Call it inside a `describe`. After each test, the agents' log must show one owner and one operation at a time. */
export function useStage(): Stage {
  const stage = new Stage();
  let isSpoilt = true;

  beforeEach("set the stage", async () => {
    if (isSpoilt) {
      await stage.cluster?.stop();
      stage.cluster = await startCluster();
      stage.witness = new Witness(stage.cluster);
      stage.client = await stage.cluster.client({ timeoutMs: 40_000, reachTimeoutMs: 20_000 });
    }
    await stage.reset();
  });
  afterEach("check the agents' log", function () {
    isSpoilt = this.currentTest.state === "failed";
    if (!isSpoilt) expect(stage.witness.breaches()).to.eql([]);
  });
  after(() => stage.cluster?.stop());
  return stage;
}
