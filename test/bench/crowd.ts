// Clusters with many resources, for the benchmarks that ask what their number costs.
import assert from "node:assert/strict";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { type AgentLog, agents } from "./agent-log.ts";

export const [FEW, MANY] = [10, 1000];
const PROBING_AT_ONCE = 4;
const PATIENT_TIMEOUTS = "property node-timeout=60s quorum-timeout=120s";
const DEFAULT_TIMEOUTS = "property node-timeout=3s quorum-timeout=15s";

const holdOn = (node: string) => `hold-${node}`;

/**
 * Its resources have started, evenly spread, and it is back on the default timeouts.
 * The nodes take turns at probing. They share this machine's cores, and all at once they would starve their own store.
 */
export async function startCrowd(log: AgentLog, nodes: number, resources: number): Promise<Cluster> {
  const cluster = await startCluster({ nodes, agents, configuration: PATIENT_TIMEOUTS });
  try {
    const names = Array.from({ length: nodes }, (_, i) => `node${i + 1}`);
    const primitives = Array.from({ length: resources }, (_, i) => log.primitive(`service${i + 1}`));
    const holds = names.map((name) => `location ${holdOn(name)} /^service/ resource-discovery=never -inf: ${name}`);
    await cluster.load(["rsc_defaults target-role=Stopped", ...primitives, ...holds].join("\n"));
    for (let next = 0; next < nodes; next += PROBING_AT_ONCE) {
      await cluster.ok("configure", "delete", ...names.slice(next, next + PROBING_AT_ONCE).map(holdOn));
      await cluster.ok("wait");
    }
    assert.equal(log.ended("monitor").length, nodes * resources, "not every node has probed everything");
    await cluster.load("rsc_defaults target-role=Started");
    await cluster.load(DEFAULT_TIMEOUTS);
    assert.equal(log.ended("start").length, resources);
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}
