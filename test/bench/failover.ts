import { execFileSync } from "node:child_process";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { FENCE_LOCAL } from "../support/sandbox.ts";
import { AgentLog, agents, TIMED_AGENT } from "./agent-log.ts";
import type { Figure } from "./figures.ts";
import { PHASES_MS, prepareVictim, SERVICE, timeOutage } from "./outage.ts";

const NODE_TIMEOUT_MS = 3000;

/** What systole adds to the wait and the agents. The store's primary is kept out of it: `loss` measures that. */
export async function failover(): Promise<Figure[]> {
  const log = new AgentLog();
  const configuration = `property node-timeout=${NODE_TIMEOUT_MS}ms\n${log.primitive(SERVICE)}`;
  const cluster = await startCluster({ agents, configuration });
  try {
    const figures: Figure[] = [];
    for (const controller of [false, true]) {
      const [samples, floors]: number[][] = [[], []];
      for (const phaseMs of PHASES_MS) {
        const victim = await prepareVictim(cluster, { controller, primary: false });
        const pids = [cluster.daemonPid(victim)];
        samples.push(await timeOutage(cluster, log, { victim, pids, signal: "SIGKILL", phaseMs }));
        floors.push(NODE_TIMEOUT_MS + (await runAgentsDirectly(cluster, log, victim)));
        await cluster.ok("local", "boot", victim);
      }
      figures.push({
        what: `Failover, from the kill to the new start; the owner is ${controller ? "" : "not "}the controller`,
        unit: "ms",
        samples,
        floor: { what: "node-timeout + fence agent + start agent", samples: floors },
        target: { timesFloor: 1.05 },
      });
    }
    return figures;
  } finally {
    await cluster.stop();
  }
}

/** The same two programs that the cluster ran, against the same dead node. */
async function runAgentsDirectly(cluster: Cluster, log: AgentLog, victim: string): Promise<number> {
  log.clear();
  const beganAtMs = Date.now();
  execFileSync(FENCE_LOCAL, { input: `dir=${cluster.dir}\nplug=${victim}\naction=reboot\n` });
  execFileSync(TIMED_AGENT, ["start"], { env: { ...log.directEnv, OCF_RESOURCE_INSTANCE: SERVICE } });
  return (await log.started(SERVICE)).atMs - beganAtMs;
}
