// What `systole local down` does once the power is off. A node that is merely killed leaves its volumes to a successor,
// but after `down` none comes, and its owner records and mounts would keep every other cluster out.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Definition } from "../cib/definition.ts";
import { agentName } from "../cib/resources.ts";
import type { Deadline } from "../client/deadline.ts";
import { Journal } from "../daemon/journal.ts";
import { AgentRunner } from "../runtime/runner.ts";
import { readAddress } from "../store/address.ts";
import type { LocalCluster } from "./layout.ts";
import { exclusively } from "./lock.ts";
import type { Machine } from "./machine.ts";

const MOUNT_AGENTS = ["ocf:systole:mount"];
const LOCK_AGENTS = ["ocf:systole:pv", "ocf:systole:rbd"];
/** No service is left to wait for, and a Ceph that does not answer must not hold the command up. */
const STOP_TIMEOUT_MS = 20_000;

/** Stops the mounts and then the locks that each node had, in its name. Gives a line for each that stays. */
export async function releaseVolumes(cluster: LocalCluster, deadline: Deadline): Promise<string[]> {
  return exclusively(cluster.dir, deadline, async () => {
    const dark = cluster.machines.filter((machine) => machine.power() !== "on");
    const stopAll = async (agents: readonly string[]): Promise<string[]> =>
      (await Promise.all(dark.map((machine) => stopOn(machine, agents)))).flat();
    const mounted = await stopAll(MOUNT_AGENTS);
    // Another cluster must not get a device whose filesystem is still mounted.
    if (mounted.length > 0) return [...mounted, "The cluster's volumes stay locked, as one is still mounted."];
    return stopAll(LOCK_AGENTS);
  });
}

async function stopOn({ name, dir }: Machine, agents: readonly string[]): Promise<string[]> {
  const runDir = join(dir, "run");
  if (!existsSync(runDir)) return [];
  const troubles: string[] = [];
  const note = (line: string): void => void troubles.push(line);
  const journal = new Journal(runDir, { warn: () => undefined, error: note });
  const held = journal.read().filter(({ definition }) => agents.includes(agentName(definition.agent)));
  const address = held.length > 0 ? readAddress(dir) : undefined;
  if (!address) return [];
  const runner = new AgentRunner({
    ...{ node: name, cluster: address.cluster, stateDir: join(dir, "agents"), runDir },
    ...{ rscTmp: join(runDir, "resource-agents"), varRun: join(runDir, "var") },
  });
  const stop = async (resource: Definition): Promise<void> => {
    const operation = { ...resource.operations.stop, timeoutMs: STOP_TIMEOUT_MS };
    const { rc, exitReason = `its agent exited with ${rc}` } = await runner.run({ resource, operation });
    if (rc === 0) journal.write(resource.id, undefined);
    else note(`${resource.id} was not released on ${name}: ${exitReason}. "systole local down" tries again.`);
  };
  // One mount may lie within another, and then has the longer path.
  const depthOf = ({ parameters }: Definition): number => parameters.directory?.length ?? 0;
  const resources = held.map(({ definition }) => definition).sort((one, other) => depthOf(other) - depthOf(one));
  if (agents === MOUNT_AGENTS) for (const resource of resources) await stop(resource);
  else await Promise.all(resources.map(stop));
  return troubles;
}
