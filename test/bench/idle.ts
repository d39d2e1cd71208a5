import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon } from "../support/cluster.ts";
import { AgentLog, agents } from "./agent-log.ts";
import type { Figure } from "./figures.ts";

const RESOURCES = 100;
/** One monitor interval, so that every window holds the same work wherever the monitors fall in it. */
const WINDOW_S = 60;
const WINDOWS = 3;
const WARM_UP_MS = 10_000;

export async function idle(): Promise<Figure[]> {
  const log = new AgentLog();
  const configuration = Array.from({ length: RESOURCES }, (_, i) => log.primitive(`service${i + 1}`)).join("\n");
  const daemon = await startDaemon({ agents, configuration });
  const bare = spawn(process.execPath, ["-e", "process.stdin.resume()"], { env: daemon.env });
  try {
    assert.equal(log.ended("start").length, RESOURCES);
    await sleep(WARM_UP_MS);
    log.clear();
    const [ours, floor] = await Promise.all([watch(daemon.daemonPid()), watch(bare.pid)]);
    const monitors = log.ended("monitor").length;
    assert(monitors >= RESOURCES * (WINDOWS - 1), `only ${monitors} monitors ran`);

    const subject = `an idle daemon with ${RESOURCES} resources`;
    return [
      {
        what: `Share of one core used by ${subject} (${monitors} monitors in ${WINDOWS * WINDOW_S} s)`,
        unit: "%",
        samples: ours.cpuPercents,
        floor: { what: "a Node process that does nothing", samples: floor.cpuPercents },
        target: { atMost: 1.5 },
      },
      {
        what: `Resident memory of ${subject}`,
        unit: "MB",
        samples: ours.residentMbs,
        floor: { what: "a Node process that does nothing", samples: floor.residentMbs },
        target: { atMost: 100 },
      },
    ];
  } finally {
    bare.kill();
    await daemon.stop();
  }
}

async function watch(pid: number) {
  const ticksPerS = Number(execFileSync("getconf", ["CLK_TCK"], { encoding: "utf8" }));
  const [cpuPercents, residentMbs]: number[][] = [[], []];
  for (let window = 0; window < WINDOWS; window++) {
    const [ticksBefore, beganAtMs] = [cpuTicks(pid), performance.now()];
    for (let second = 0; second < WINDOW_S; second++) {
      await sleep(1000);
      residentMbs.push(residentBytes(pid) / 1e6);
    }
    const elapsedS = (performance.now() - beganAtMs) / 1000;
    cpuPercents.push((100 * (cpuTicks(pid) - ticksBefore)) / ticksPerS / elapsedS);
  }
  return { cpuPercents, residentMbs };
}

/** User and system time of all its threads, and none of its children's: fields 14 and 15 in proc(5). */
function cpuTicks(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fromThirdField = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return Number(fromThirdField[14 - 3]) + Number(fromThirdField[15 - 3]);
}

function residentBytes(pid: number): number {
  return 1024 * Number(/^VmRSS:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
}
