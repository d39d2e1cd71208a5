// Our `crm` on a live cluster of three, beside crmsh on a file, which spares it Pacemaker's daemons.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startCluster } from "../support/cluster.ts";
import type { Figure } from "./figures.ts";

const CRMSH = "/usr/sbin/crm";
const SHOWN = { resources: 200, rounds: 11 };
const LOADED = { resources: 1000, rounds: 5 };
const BASE = "property stonith-enabled=false maintenance-mode=true\n";

/** Every resource has parameters and operations, and every second one a colocation and an order. */
function crmText(resources: number): string {
  const statements = Array.from({ length: resources }, (_, i) => [
    `primitive r${i} ocf:heartbeat:Dummy params fake=${i} meta target-role=Started \\`,
    "  op monitor interval=30s timeout=20s op start interval=0 timeout=20s op stop interval=0 timeout=20s",
    ...(i % 2 === 0 ? [] : [`colocation c${i} inf: r${i} r${i - 1}`, `order o${i} Mandatory: r${i - 1} r${i}`]),
  ]);
  return `${BASE}${statements.flat().join("\n")}\n`;
}

export async function crm(): Promise<Figure[]> {
  assert(existsSync(CRMSH), "This benchmark needs Debian's crmsh.");
  const cluster = await startCluster({ configuration: BASE });
  try {
    const [cib, text] = [join(cluster.scratch, "cib.xml"), join(cluster.scratch, "load.crm")];
    const timer = (program: string, env: object) => (args: string[]) => {
      const beganAtMs = performance.now();
      const output = execFileSync(program, args, { env: { ...cluster.env, ...env }, encoding: "utf8", stdio: "pipe" });
      return { output, tookMs: performance.now() - beganAtMs };
    };
    const ours = timer(join((await cluster.ok("compat", "path")).trim(), "crm"), {});
    const theirs = timer(CRMSH, { CIB_file: cib, HOME: cluster.scratch });
    const show = (run: typeof ours, resources: number) => {
      const { output, tookMs } = run(["configure", "show"]);
      assert.equal(output.match(/^primitive r\d/gm)?.length, resources);
      return tookMs;
    };
    const loadAfresh = async (resources: number) => {
      writeFileSync(text, crmText(resources));
      writeFileSync(cib, execFileSync("/usr/sbin/cibadmin", ["--empty"], { env: { CIB_file: cib } }));
      assert.equal((await cluster.pipe(BASE, "configure", "load", "replace", "-", "--wait")).code, 0);
      const times = [theirs, ours].map((run) => run(["configure", "load", "update", text]).tookMs);
      await cluster.ok("wait");
      for (const run of [theirs, ours]) show(run, resources);
      return times;
    };

    await loadAfresh(SHOWN.resources);
    const shows = Array.from({ length: SHOWN.rounds }, () => [theirs, ours].map((run) => show(run, SHOWN.resources)));
    const loads: number[][] = [];
    for (let round = 0; round < LOADED.rounds; round++) loads.push(await loadAfresh(LOADED.resources));
    return [
      figureOf(`"crm configure show" of ${SHOWN.resources} resources`, shows, 3),
      figureOf(`"crm configure load update" of ${LOADED.resources} resources`, loads, 8),
    ];
  } finally {
    await cluster.stop();
  }
}

function figureOf(what: string, rounds: number[][], timesFaster: number): Figure {
  return {
    what: `${what}, the whole process`,
    unit: "ms",
    samples: rounds.map(([, ours]) => ours),
    peer: { what: "crmsh, on a file", samples: rounds.map(([theirs]) => theirs) },
    target: { timesPeer: 1 / timesFaster },
  };
}
