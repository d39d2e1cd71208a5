import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Primitive } from "../../src/cib/configuration.ts";
import { lower } from "../../src/cib/inventory/lower.ts";
import type { Client } from "../../src/client/client.ts";
import { deleteItems } from "../../src/client/removal.ts";
import { type Appender, Journal, manifestsOf, Workload } from "../support/appender.ts";
import { CephLab, FREE, type Image } from "../support/ceph.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { missingNeeds } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import type { Figure } from "./figures.ts";

const AGENTS = join(import.meta.dirname, "../../agents");
const NAME = "disk";
const LOCK = `volume_${NAME}.lock`;
const ROUNDS = 9;
const QUIET_MS = 500;

const execute = promisify(execFile);

export async function release(): Promise<Figure[]> {
  assert.equal(missingNeeds("ceph"), "", "This benchmark needs Ceph.");
  const ceph = new CephLab();
  let cluster: Cluster | undefined;
  try {
    await ceph.up();
    cluster = await startCluster();
    const rig = new Rig(cluster, await cluster.client(), await ceph.createImage({ name: NAME }), ceph.conf);
    const [wishes, commands, direct]: number[][] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      wishes.push(await rig.timeInCluster(() => rig.sendDeletion()));
      direct.push(await rig.timeDirectly());
      commands.push(await rig.timeInCluster(() => cluster.ok("delete", "pod", rig.workload.pod)));
    }
    const floor = { what: "the same stop agents run directly", samples: direct };
    const shared = { unit: "ms", floor, target: { timesFloor: 1.5 } } as const;
    return [
      { what: "From sending a pod's deletion to its free RBD image", samples: wishes, ...shared },
      { what: 'The same, from spawning "systole delete"', samples: commands, ...shared },
    ];
  } finally {
    await cluster?.stop();
    await ceph.down();
  }
}

class Rig {
  readonly workload: Workload;
  readonly #directDir = tempDir();
  /** The lock and the pod, as the cluster last ran them. */
  #primitives: Primitive[];
  #writer?: Appender;

  constructor(
    private readonly cluster: Cluster,
    private readonly client: Client,
    private readonly image: Image,
    cephconf: string,
  ) {
    // A writer that closes the image leaves nothing to sweep, so the floor is the lowest that there is.
    this.workload = new Workload(NAME, cephconf, new Journal(join(cluster.scratch, "journal")), "--tidy");
  }

  sendDeletion(): Promise<unknown> {
    return deleteItems(this.client, {
      type: "named",
      references: [{ section: "pods", key: this.workload.pod }],
    });
  }

  async timeInCluster(remove: () => Promise<unknown>): Promise<number> {
    const { cluster, client, workload } = this;
    const manifests = manifestsOf(workload.staticVolume(), ...workload.claimAndPod());
    const applied = await cluster.pipe(manifests, "apply", "--wait", "-f", "-");
    assert.equal(applied.code, 0, applied.stderr);
    const { resources } = lower((await client.storedConfiguration()).configuration);
    this.#primitives = [LOCK, workload.pod].map((wanted) => resources.find(({ id }) => id === wanted) as Primitive);

    const elapsedMs = await this.#timeRelease(({ node }) => join(cluster.dir, node, "agents"), remove);
    await cluster.ok("wait");
    return elapsedMs;
  }

  async timeDirectly(): Promise<number> {
    for (const primitive of this.#primitives) await this.#runAgent(primitive, "start");
    const stop = async () => {
      for (const primitive of this.#primitives.toReversed()) await this.#runAgent(primitive, "stop");
    };
    return this.#timeRelease(() => this.#directDir, stop);
  }

  /** The clock stops when the rbd agent removes its marker, which is the last step of its stop. */
  async #timeRelease(stateDirOf: (writer: Appender) => string, begin: () => Promise<unknown>): Promise<number> {
    this.#writer = await this.workload.journal.nextWriter(this.#writer);
    const marker = join(stateDirOf(this.#writer), `systole-rbd-${LOCK}`);
    await sleep(QUIET_MS);
    const watcher = watch(marker);
    const freed = new Promise<number>((resolve) => {
      watcher.on("change", () => existsSync(marker) || resolve(performance.now()));
    });
    const beganAtMs = performance.now();
    const [freedAtMs] = await Promise.all([freed, begin()]).finally(() => watcher.close());
    assert.deepEqual(await this.image.holders(), FREE);
    return freedAtMs - beganAtMs;
  }

  #runAgent({ id, agent, parameters }: Primitive, action: string): Promise<unknown> {
    const values = parameters.flatMap((set) => Object.entries(set.values));
    const env = {
      ...this.cluster.env,
      ...Object.fromEntries(values.map(([name, value]) => [`OCF_RESKEY_${name}`, value])),
      OCF_RESOURCE_INSTANCE: id,
      OCF_RESKEY_CRM_meta_on_node: "direct",
      OCF_RESKEY_CRM_meta_timeout: "60000",
      HA_RSCTMP: this.#directDir,
      SYSTOLE_STATE_DIR: this.#directDir,
    };
    return execute(join(AGENTS, agent.type), [action], { env });
  }
}
