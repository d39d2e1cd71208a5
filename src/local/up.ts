// `systole local up`: founds a local cluster, or starts what is not running of one, and loads files into it.
import { existsSync } from "node:fs";
import { connect } from "../client/client.ts";
import { SystoleError } from "../client/errors.ts";
import { settled } from "../client/goals.ts";
import { loadSources } from "../client/load.ts";
import { preflight, type Source } from "../client/preflight.ts";
import { membersOf } from "./ballots.ts";
import { boot, type Booted, type Patience } from "./boot.ts";
import { foundIfNew } from "./founding.ts";
import { DEFAULT_NODES, LocalCluster } from "./layout.ts";
import { exclusively } from "./lock.ts";
import { quote } from "../system/quote.ts";

export interface UpOptions extends Patience {
  readonly dir: string;
  /** Default: as many as the cluster has, else what makes three machines. */
  readonly nodes?: number;
  /** Default: as the cluster has it, else none. */
  readonly witness?: boolean;
  readonly sources: readonly Source[];
  readonly force?: boolean;
  /** False to return once the files are stored. */
  readonly settle?: boolean;
  readonly onWarning?: (line: string) => void;
}

export interface Up {
  readonly cluster: LocalCluster;
  readonly booted: readonly Booted[];
}

/** If it fails before the files are stored, a cluster that it founded is removed, and one that was down is down again. */
export async function up(options: UpOptions): Promise<Up> {
  const { dir, nodes, witness = false, deadline, signal, onProgress } = options;
  return exclusively(dir, deadline, async () => {
    const existing = LocalCluster.find(dir);
    await check(options, existing);
    const withDirectory = !existsSync(dir);
    const cluster = existing ?? LocalCluster.create(dir, { nodes: nodes ?? DEFAULT_NODES - Number(witness), witness });
    const wasDown = cluster.machines.every((machine) => machine.power() !== "on");

    let booted: Booted[];
    try {
      booted = await start(cluster, options);
      await load(cluster, options);
    } catch (error) {
      if (wasDown) await cluster.powerOff();
      // Only the logs can explain a timeout.
      if (!existing && !deadline.passed) cluster.erase({ withDirectory });
      throw error;
    }

    if (options.settle === false) return { cluster, booted };
    const client = await connect({ dir: cluster.dir, onProgress });
    try {
      await client.waitFor(settled, await client.request({ type: "sync" }, deadline), signal);
    } finally {
      client.close();
    }
    return { cluster, booted };
  });
}

async function check(
  { dir, nodes, witness, sources, force }: UpOptions,
  existing: LocalCluster | undefined,
): Promise<void> {
  if (/\p{Cc}/u.test(dir)) {
    throw new SystoleError("usage", `The path ${JSON.stringify(dir)} holds a control character. Choose another.`);
  }
  const size = existing?.size;
  if (size && ((nodes ?? size.nodes) !== size.nodes || (witness ?? size.witness) !== size.witness)) {
    const flags = `--nodes ${size.nodes}${size.witness ? " --witness" : ""}`;
    const remedy = "Leave out --nodes and --witness, or choose another directory with --dir.";
    throw new SystoleError("exists", `The local cluster in ${dir} was made with ${flags}. ${remedy}`);
  }
  if (sources.length === 0) return;
  if (existing) await preflight(sources, "unknown");
  else await preflight([fenceDevice(dir), ...sources], "empty", { force });
}

async function start(cluster: LocalCluster, patience: Patience): Promise<Booted[]> {
  await foundIfNew(cluster);
  for (const machine of cluster.machines) if (machine.main()?.paused) await machine.thaw();
  return boot(cluster, membersOf(cluster), patience);
}

async function load(
  cluster: LocalCluster,
  { sources, force, deadline, onProgress, onWarning }: UpOptions,
): Promise<void> {
  const all = cluster.configured ? sources : [fenceDevice(cluster.dir), ...sources];
  if (all.length === 0) return;
  const client = await connect({ dir: cluster.dir, timeoutMs: deadline.remainingMs, onProgress });
  try {
    const { warnings } = await loadSources(client, "update", all, { force });
    cluster.markConfigured();
    for (const warning of warnings) onWarning?.(warning);
  } finally {
    client.close();
  }
}

/**
 * It has no recurring monitor: a script on this machine is not a device that can be unplugged. Its priority has it
 * placed last, so that it does not push the user's first resource off the first node.
 */
function fenceDevice(dir: string): Source {
  const text = `primitive local-power stonith:fence_local params dir=${quote(dir)} meta priority=-1\n`;
  return { name: "the fence device", text };
}
