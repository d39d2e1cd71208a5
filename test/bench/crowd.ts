// Clusters with many resources, for the benchmarks that ask what their number costs.
import assert from "node:assert/strict";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { type AgentLog, agents } from "./agent-log.ts";

export const [FEW, MANY] = [10, 1000];
/** While all nodes probe everything on the cores of one machine. */
const PATIENT_TIMEOUTS = "property node-timeout=60s quorum-timeout=120s";

/** Its resources have started, and it is back on the default timeouts. */
export async function startCrowd(log: AgentLog, nodes: number, resources: number): Promise<Cluster> {
  const cluster = await startCluster({ nodes, agents, configuration: PATIENT_TIMEOUTS });
  try {
    await cluster.load(Array.from({ length: resources }, (_, i) => log.primitive(`service${i + 1}`)).join("\n"));
    await cluster.load("property node-timeout=3s quorum-timeout=15s");
    assert.equal(log.ended("start").length, resources);
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}
