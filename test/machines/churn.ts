// Workloads on real Ceph that are deleted and made again at once, through manifests and the built command.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Appender, Journal, manifestsOf, Workload } from "../support/appender.ts";
import { CephLab, FREE, type Image } from "../support/ceph.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { tempDir } from "../support/temp.ts";

export const KINDS = {
  pod: "a StatefulSet's pod, which comes back with its claim",
  provisioned: "a workload and its claim, of a class that provisions",
  static: "a workload and its claim, whose volume is then reused",
};
export type Kind = keyof typeof KINDS;

/** What is deleted, whether `delete` waits, and what is made, are taken in turn from these. */
const TURNS = [
  { form: "set", flags: ["--no-wait"] },
  { form: "set", flags: [] },
  { form: "pod", flags: ["--no-wait"] },
  { form: "pod", flags: [] },
  { form: "pod", flags: ["--no-wait"] },
  { form: "set", flags: [] },
] as const;

interface State {
  readonly writer: Appender;
  readonly claimUid: string;
  readonly volume: string;
}

/** One Ceph and one cluster, on which the kinds can be played side by side. */
export class ChurnLab {
  readonly ceph = new CephLab();
  readonly #spyLog = join(tempDir(), "claims");
  cluster: Cluster;

  async up(): Promise<void> {
    const PATH = [join(import.meta.dirname, "spies"), process.env.PATH].join(delimiter);
    await this.ceph.up();
    this.cluster = await startCluster({ env: { PATH, SPY_LOG: this.#spyLog } });
  }

  async down(): Promise<void> {
    await this.cluster?.stop();
    await this.ceph.down();
  }

  /** Throws at the first round that goes wrong. */
  async play(kind: Kind, rounds: number, onRound = (_round: number): void => undefined): Promise<void> {
    const churn = new Churn(this, kind);
    await churn.begin();
    for (let round = 1; round <= rounds; round++) {
      await churn.playRound(round).catch((error) => {
        throw new Error(`Round ${round} of "${kind}": ${error.message}`, { cause: error });
      });
      onRound(round);
    }
    await churn.end();
  }

  /** For each start of the lock of one of these images, the claims that it found at its first look. */
  claimsFoundOn(images: readonly string[]): string[][] {
    const found = new Map<string, string[]>();
    for (const line of readFileSync(this.#spyLog, "utf8").split("\n").slice(0, -1)) {
      const [name, generation, answer] = line.split(" ");
      if (!images.includes(`rbd/${name}`) || found.has(generation)) continue;
      found.set(
        generation,
        JSON.parse(answer).lockers.map(({ cookie }) => cookie),
      );
    }
    return [...found.values()];
  }
}

class Churn {
  readonly #workload: Workload;
  #form: "set" | "pod" = "set";
  #image?: Image;
  #state: State;

  constructor(
    private readonly lab: ChurnLab,
    private readonly kind: Kind,
  ) {
    this.#workload = new Workload(kind, lab.ceph.conf, new Journal(join(lab.cluster.scratch, `${kind}.journal`)));
  }

  async begin(): Promise<void> {
    const workload = this.#workload;
    if (this.kind !== "provisioned") this.#image = await this.lab.ceph.createImage({ name: workload.name });
    await this.#feed(["apply"], this.#image ? workload.staticVolume() : workload.provisioningClass());
    await this.#feed(["apply"], ...this.#objects());
    this.#state = await this.#nextState();
  }

  async playRound(round: number): Promise<void> {
    const { ok } = this.lab.cluster;
    const { name, pod, journal } = this.#workload;
    const { form, flags } = TURNS[(round - 1) % TURNS.length];
    const before = this.#state;
    if (this.kind === "pod") {
      await ok("delete", "pod", pod, ...flags);
    } else {
      await this.#delete(flags);
      this.#form = form;
      await this.#feed(["apply"], ...this.#objects());
      if (this.kind === "static") await ok("volume", "reuse", name);
    }

    const after = (this.#state = await this.#nextState());
    assert.equal(after.claimUid === before.claimUid, this.kind === "pod", "only a claim that is deleted is a new one");
    assert.equal(after.volume === before.volume, this.kind !== "provisioned", "only provisioning gives a new volume");
    assert.equal(after.writer.first > 0, this.kind !== "provisioned", "only a new volume is empty");
    const writers = journal.writers();
    assert.equal(writers.length, round + 1, "each round starts one writer");
    assert.deepEqual(journal.overlaps(), []);
    const found = this.lab.claimsFoundOn(writers.map(({ image }) => image));
    assert.deepEqual(found.flat(), [], "no start finds a claim on the image");
    assert.equal(found.length, writers.length, "no start of the lock is tried twice");
  }

  async end(): Promise<void> {
    const { ceph, cluster } = this.lab;
    await this.#delete([]);
    if (this.#image) {
      assert.deepEqual(await this.#workload.journal.losses(() => this.#image.content()), []);
    } else {
      // An earlier round's image may be the last to go, if its `delete` did not wait.
      await cluster.ok("wait");
      assert.deepEqual(
        (await ceph.images()).filter((name) => !Object.hasOwn(KINDS, name)),
        [],
        "no image is left",
      );
      assert.doesNotMatch(await cluster.ok("get", "pv", "-o", "name"), /pvc-/);
    }
  }

  /** If it waits, the image must be free or gone the moment that it returns. */
  async #delete(flags: readonly string[]): Promise<void> {
    const { name, claim } = this.#workload;
    if (this.#form === "set") await this.lab.cluster.ok("delete", `sts/${name}`, `pvc/${claim}`, ...flags);
    else await this.#feed(["delete", ...flags], ...this.#objects());
    if (flags.length > 0) return;
    if (this.#image) assert.deepEqual(await this.#image.holders(), FREE);
    else assert.ok(!(await this.lab.ceph.images()).includes(this.#state.volume), "the image goes with its claim");
  }

  async #nextState(): Promise<State> {
    const { name, claim: claimName, journal } = this.#workload;
    const writer = await journal.nextWriter(this.#state?.writer);
    assert.equal(writer.others, 0, "a writer finds no lock or watch of another");

    const { items } = JSON.parse(await this.lab.cluster.ok("get", "pv,pvc", "-o", "json"));
    const ofKind = (wanted: string) =>
      items.filter(({ kind, spec }) => kind === wanted && spec.storageClassName === name);
    const claims = ofKind("PersistentVolumeClaim");
    const bound = ofKind("PersistentVolume").filter(({ status }) => status.phase === "Bound");
    assert.deepEqual(
      claims.map(({ metadata }) => metadata.name),
      [claimName],
    );
    const [{ metadata, spec }] = claims;
    assert.deepEqual(
      bound.map((volume) => [volume.metadata.name, volume.spec.claimRef.uid, `rbd/${volume.spec.rbd.image}`]),
      [[spec.volumeName, metadata.uid, writer.image]],
      "one volume is bound, to this very claim, and it is the one that is written to",
    );
    return { writer, claimUid: metadata.uid, volume: spec.volumeName };
  }

  #objects(): object[] {
    return this.#form === "set" ? [this.#workload.statefulSet()] : this.#workload.claimAndPod();
  }

  async #feed(command: readonly string[], ...objects: object[]): Promise<void> {
    const { code, stdout, stderr } = await this.lab.cluster.pipe(manifestsOf(...objects), ...command, "-f", "-");
    assert.equal(code, 0, `"systole ${command.join(" ")}" failed:\n${stdout}${stderr}`);
  }
}
