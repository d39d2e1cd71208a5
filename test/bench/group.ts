import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { setTargetRole } from "../../src/cib/edits.ts";
import type { Client } from "../../src/client/client.ts";
import { startCluster } from "../support/cluster.ts";
import { AgentLog, agents, TIMED_AGENT } from "./agent-log.ts";
import type { Figure } from "./figures.ts";

const MEMBERS = Array.from({ length: 20 }, (_, i) => `member${i + 1}`);
const DELAY_S = "0.05";
const ROUNDS = 7;
const QUIET_MS = 300;

const SHELL_LOOP = `
  echo "\${EPOCHREALTIME/[.,]/}"
  for id; do OCF_RESOURCE_INSTANCE=$id "$0" start; done`;

export async function group(): Promise<Figure[]> {
  const log = new AgentLog();
  const configuration = [
    ...MEMBERS.map((id) => log.primitive(id, `delay=${DELAY_S}`)),
    `group chain ${MEMBERS.join(" ")} meta target-role=Stopped`,
  ].join("\n");
  const cluster = await startCluster({ agents, configuration });
  try {
    const client = await cluster.client();
    const [samples, loops]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      await sleep(QUIET_MS);
      loops.push(await timeStarts(log, () => startInShellLoop(log)));
      samples.push(await timeStarts(log, () => wishStarted(client)));
      await client.settle(await client.edit((current) => setTargetRole(current, "chain", "Stopped")));
    }
    return [
      {
        what: `Starting a probed group of ${MEMBERS.length} whose agents take 50 ms each`,
        unit: "ms",
        samples,
        floor: { what: "the same agents in a shell loop", samples: loops },
        target: { timesFloor: 1.3 },
      },
    ];
  } finally {
    await cluster.stop();
  }
}

/** `begin` sets the starts going, and gives the time from which they count. */
async function timeStarts(log: AgentLog, begin: () => number | Promise<number>): Promise<number> {
  log.clear();
  const beganAtMs = await begin();
  const { atMs } = await log.started(MEMBERS.at(-1));
  assert.deepEqual(
    log.ended("start").map(({ resource }) => resource),
    MEMBERS,
  );
  return atMs - beganAtMs;
}

function startInShellLoop(log: AgentLog): number {
  const env = { ...log.directEnv, OCF_RESKEY_delay: DELAY_S };
  return Number(execFileSync("bash", ["-c", SHELL_LOOP, TIMED_AGENT, ...MEMBERS], { env, encoding: "utf8" })) / 1000;
}

/** Counts from before the wish is sent: by the time its receipt is back, the first agent may be running. */
async function wishStarted(client: Client): Promise<number> {
  let sentAtMs = NaN;
  await client.edit((current) => {
    sentAtMs = Date.now();
    return setTargetRole(current, "chain", "Started");
  });
  return sentAtMs;
}
