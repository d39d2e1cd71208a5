import { startCluster, type Cluster } from "../support/cluster.ts";
import { AgentLog, agents } from "./agent-log.ts";
import type { Figure } from "./figures.ts";
import { PHASES_MS, prepareVictim, SERVICE, timeOutage, type Blow } from "./outage.ts";

/** With its defaults and three nodes, Corosync waits for the token (3650 ms) and then for consensus (4380 ms). */
const COROSYNC = { what: "Corosync's defaults, only to declare the loss", samples: [3650 + 4380] };
const FAULTS = { killed: "SIGKILL", frozen: "SIGSTOP" } as const;

/** The loss of a whole machine, with its copy of the store and its Sentinel, under default settings. */
export async function loss(): Promise<Figure[]> {
  const log = new AgentLog();
  const cluster = await startCluster({ agents, configuration: log.primitive(SERVICE) });
  try {
    const figures: Figure[] = [];
    for (const [fault, signal] of Object.entries(FAULTS)) {
      const [neither, both]: number[][] = [[], []];
      for (const phaseMs of PHASES_MS) {
        neither.push(await loseOwner(cluster, log, false, { signal, phaseMs }));
        both.push(await loseOwner(cluster, log, true, { signal, phaseMs }));
      }
      const plain = `Whole failover from a ${fault} machine that held neither the store's primary nor the controller`;
      const central = `Whole failover from a ${fault} machine that held both`;
      figures.push(
        { what: plain, unit: "ms", samples: neither, peer: COROSYNC, target: { timesPeer: 0.5 } },
        { what: central, unit: "ms", samples: both, peer: COROSYNC, target: { timesPeer: 0.5 } },
        {
          what: "The same, beside the machine that held neither",
          unit: "ms",
          samples: both,
          peer: { what: "when it held neither", samples: neither },
          target: { timesPeer: 1.35 },
        },
      );
    }
    return figures;
  } finally {
    await cluster.stop();
  }
}

async function loseOwner(cluster: Cluster, log: AgentLog, holdsBoth: boolean, how: Pick<Blow, "signal" | "phaseMs">) {
  const victim = await prepareVictim(cluster, { controller: holdsBoth, primary: holdsBoth });
  const tookMs = await timeOutage(cluster, log, { ...how, victim, pids: await cluster.processes(victim) });
  await cluster.ok("local", "boot", victim);
  return tookMs;
}
