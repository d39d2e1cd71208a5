import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { planOf, readScene } from "../../src/client/simulation/scene.ts";
import { SYSTOLE } from "../support/cluster.ts";
import { missingNeeds } from "../support/needs.ts";
import type { Figure } from "./figures.ts";

const NODES = 32;
const RESOURCES = 1000;
const LINKS = 5000;
const ROUNDS = 5;
const REPLANS = 41;
const GNU_TIME = "/usr/bin/time";

interface Cost {
  readonly elapsedMs: number;
  readonly peakMb: number;
}

export async function scheduler(): Promise<Figure[]> {
  assert.equal(missingNeeds("crm_simulate"), "", "Install pacemaker-cli-utils and time.");
  const dir = mkdtempSync(join(tmpdir(), "systole-bench-"));
  try {
    const [large, larger] = [RESOURCES, 10 * RESOURCES].map((count) => generate(dir, count));
    const rounds = Array.from({ length: ROUNDS }, () => ({
      ours: simulate(dir, large),
      theirs: measure(dir, "crm_simulate", "-Q", "-x", large, "-G", join(dir, "graph.xml")),
      tenfold: simulate(dir, larger),
    }));
    const of = (who: keyof (typeof rounds)[0], what: keyof Cost) => rounds.map((round) => round[who][what]);
    const theirs = (what: keyof Cost) => ({ what: "crm_simulate", samples: of("theirs", what) });
    const onefold = (what: keyof Cost) => ({ what: `${RESOURCES} resources`, samples: of("ours", what) });
    const whole = `"systole simulate", the whole process, with ${NODES} nodes and ${RESOURCES} resources`;
    return [
      {
        what: whole,
        unit: "ms",
        samples: of("ours", "elapsedMs"),
        peer: theirs("elapsedMs"),
        target: { timesPeer: 1 / 5 },
      },
      {
        what: "Its peak memory",
        unit: "MB",
        samples: of("ours", "peakMb"),
        peer: theirs("peakMb"),
        target: { timesPeer: 1 / 2 },
      },
      {
        what: "Planning again, as a controller does",
        unit: "ms",
        samples: await replan(large),
        peer: theirs("elapsedMs"),
        target: { timesPeer: 1 / 40 },
      },
      {
        what: "Ten times the resources",
        unit: "ms",
        samples: of("tenfold", "elapsedMs"),
        floor: onefold("elapsedMs"),
        target: { timesFloor: 15 },
      },
      {
        what: "Its peak memory",
        unit: "MB",
        samples: of("tenfold", "peakMb"),
        floor: onefold("peakMb"),
        target: { timesFloor: 10 },
      },
      chain(
        dir,
        "colocations",
        (first, then) => `<rsc_colocation id="c-${then}" rsc="${then}" with-rsc="${first}" score="INFINITY"/>`,
      ),
      chain(dir, "orders", (first, then) => `<rsc_order id="o-${then}" first="${first}" then="${then}"/>`),
    ];
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function generate(dir: string, resources: number): string {
  const file = join(dir, `${resources}.xml`);
  const generator = join(import.meta.dirname, "../conformance/generate.mjs");
  const output = openSync(file, "w");
  execFileSync(process.execPath, [generator, "--large", String(NODES), String(resources)], {
    stdio: ["ignore", output],
  });
  closeSync(output);
  return file;
}

/** Its output is left in the file `output`. */
function measure(dir: string, ...command: string[]): Cost {
  // Extra certificates slow the start of every Node process.
  const { NODE_EXTRA_CA_CERTS, ...env } = process.env;
  const [report, output] = [join(dir, "time"), openSync(join(dir, "output"), "w")];
  const beganAtMs = performance.now();
  execFileSync(GNU_TIME, ["--format=%M", `--output=${report}`, ...command], {
    env: { ...env, PATH: `${env.PATH}:/usr/sbin` },
    stdio: ["ignore", output],
  });
  const elapsedMs = performance.now() - beganAtMs;
  closeSync(output);
  return { elapsedMs, peakMb: Number(readFileSync(report, "utf8")) / 1024 };
}

function simulate(dir: string, file: string): Cost & { starts: number } {
  const cost = measure(dir, process.execPath, SYSTOLE, "simulate", "--xml-file", file, "--json");
  const { actions } = JSON.parse(readFileSync(join(dir, "output"), "utf8"));
  const starts = actions.filter(({ action }) => action === "start").length;
  assert(starts > 0, `Nothing is started in ${file}.`);
  return { ...cost, starts };
}

/** A controller keeps its configuration from one plan to the next, and gets a new status each time. */
async function replan(file: string): Promise<number[]> {
  const scene = await readScene(file);
  let previous = planOf(scene);
  return Array.from({ length: REPLANS }, () => {
    const nodes = scene.status.nodes.map((node) => ({
      ...node,
      instances: node.instances.map((record) => ({ ...record })),
    }));
    const beganAtMs = performance.now();
    previous = planOf({ ...scene, status: { ...scene.status, nodes } }, previous);
    return performance.now() - beganAtMs;
  });
}

function chain(dir: string, noun: string, link: (first: string, then: string) => string): Figure {
  const ids = Array.from({ length: LINKS + 1 }, (_, index) => `r${index}`);
  const each = (items: string[], xml: (item: string, index: number) => string) => items.map(xml).join("\n");
  const nodes = ["node1", "node2"];
  const file = join(dir, `${noun}.xml`);
  writeFileSync(
    file,
    `<cib have-quorum="1"><configuration>
      <crm_config><cluster_property_set id="options">
        <nvpair id="fencing" name="stonith-enabled" value="false"/>
      </cluster_property_set></crm_config>
      <nodes>${each(nodes, (name) => `<node id="${name}" uname="${name}"/>`)}</nodes>
      <resources>${each(ids.toReversed(), (id) => `<primitive id="${id}" class="ocf" provider="heartbeat" type="Dummy"/>`)}</resources>
      <constraints>${each(ids.slice(1), (id, index) => link(ids[index], id))}</constraints>
    </configuration><status>
      ${each(nodes, (name) => `<node_state id="${name}" uname="${name}" in_ccm="true" crmd="online" join="member" expected="member"/>`)}
    </status></cib>`,
  );
  const { elapsedMs, starts } = simulate(dir, file);
  assert.equal(starts, ids.length);
  return {
    what: `A chain of ${LINKS} ${noun}, all started with no stack overflow`,
    unit: "ms",
    samples: [elapsedMs],
    target: { atMost: 20_000 },
  };
}
