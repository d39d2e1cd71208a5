import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { startCluster, SYSTOLE } from "../support/cluster.ts";
import { AgentLog, agents } from "./agent-log.ts";
import type { Figure } from "./figures.ts";

const RESOURCES = 20;
const ROUNDS = 41;

export async function status(): Promise<Figure[]> {
  const log = new AgentLog();
  const configuration = Array.from({ length: RESOURCES }, (_, i) => log.primitive(`service${i + 1}`)).join("\n");
  const cluster = await startCluster({ agents, configuration });
  try {
    // Extra certificates slow every Node process by the same amount, which would flatter the ratio.
    const { NODE_EXTRA_CA_CERTS, ...env } = cluster.env;
    const timeNode = (...args: string[]) => {
      const beganAtMs = performance.now();
      const output = execFileSync(process.execPath, args, { env, encoding: "utf8" });
      return { output, tookMs: performance.now() - beganAtMs };
    };
    assert.match(timeNode(SYSTOLE, "status").output, new RegExp(`service${RESOURCES}\\b`));

    const rounds = Array.from({ length: ROUNDS }, () => [timeNode("-e", "0"), timeNode(SYSTOLE, "status")]);
    return [
      {
        what: `"systole status", the whole process, with 3 nodes and ${RESOURCES} resources`,
        unit: "ms",
        samples: rounds.map(([, command]) => command.tookMs),
        floor: { what: "node -e 0", samples: rounds.map(([bare]) => bare.tookMs) },
        target: { timesFloor: 4 },
      },
    ];
  } finally {
    await cluster.stop();
  }
}
