// Manifests whose pod is labs/appender.py on an RBD image, and what its journal shows. Nothing here asks systole.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { LABS } from "./ceph.ts";
import { until } from "./until.ts";

const RECORD_BYTES = 128;
const SIZE = "4Mi";

export interface Appender {
  /** `NODE/CLIENT`. */
  readonly name: string;
  readonly node: string;
  /** `POOL/NAME`. */
  readonly image: string;
  /** How many records the image had when it came. */
  readonly first: number;
  /** How many locks and watches of other clients it found. */
  readonly others: number;
  readonly openedAt: number;
  readonly acks: { readonly record: number; readonly beganAt: number }[];
}

export class Journal {
  constructor(readonly file: string) {
    appendFileSync(file, "");
  }

  /** In the order in which they opened their images. */
  writers(): Appender[] {
    const writers = new Map<string, Appender>();
    for (const line of readFileSync(this.file, "utf8").split("\n").slice(0, -1)) {
      const [kind, name, ...words] = line.split(" ");
      const numbers = words.map(Number);
      if (kind === "ack") {
        writers.get(name).acks.push({ record: numbers[0], beganAt: numbers[1] });
      } else {
        const [, first, others, openedAt] = numbers;
        writers.set(name, { name, node: name.split("/")[0], image: words[0], first, others, openedAt, acks: [] });
      }
    }
    return [...writers.values()];
  }

  /** The latest writer, once it is not `predecessor` and has had a record stored. */
  nextWriter(predecessor?: Appender, timeoutMs = 60_000): Promise<Appender> {
    const check = () => {
      const latest = this.writers().at(-1);
      return latest?.name !== predecessor?.name && latest.acks.length > 0 && latest;
    };
    return until(`a writer${predecessor ? ` after ${predecessor.name}` : ""}`, check, timeoutMs);
  }

  /** Each writer that stored a record after the next one had come. One that was stored before may be reported after. */
  overlaps(): string[] {
    const writers = this.writers();
    return writers.flatMap(({ name, image, acks }, index) => {
      const next = writers.slice(index + 1).find((later) => later.image === image);
      const late = next && acks.find(({ record, beganAt }) => record >= next.first || beganAt > next.openedAt);
      return late ? `${name} stored record ${late.record} of ${image} after ${next.name} had come` : [];
    });
  }

  /** The records that were acknowledged before `read` gave the content of their one image, and are not in it. */
  async losses(read: () => Promise<string>): Promise<string[]> {
    const writers = this.writers();
    const content = await read();
    return writers.flatMap(({ name, acks }) =>
      acks
        .filter(({ record }) => !content.startsWith(`${name} ${record}\n`, record * RECORD_BYTES))
        .map(({ record }) => `record ${record} of ${name}`),
    );
  }
}

export function manifestsOf(...objects: object[]): string {
  return objects.map((object) => stringify(object)).join("---\n");
}

/** Either form of the workload has the pod `NAME-0` and the claim `data-NAME-0`, of the class `NAME`. */
export class Workload {
  readonly pod: string;
  readonly claim: string;

  constructor(
    readonly name: string,
    private readonly cephconf: string,
    readonly journal: Journal,
    private readonly flags = "",
  ) {
    this.pod = `${name}-0`;
    this.claim = `data-${this.pod}`;
  }

  provisioningClass() {
    return {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: this.name },
      provisioner: "systole/rbd",
      parameters: { map: "none", user: "systole", cephconf: this.cephconf, ceph_timeout: "30" },
      reclaimPolicy: "Delete",
    };
  }

  /** The volume and its image have the workload's name. */
  staticVolume() {
    const annotations = { "systole/map": "none", "systole/cephconf": this.cephconf, "systole/ceph_timeout": "30" };
    const rbd = { pool: "rbd", image: this.name, user: "systole" };
    return {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: this.name, annotations },
      spec: { capacity: { storage: SIZE }, accessModes: ["ReadWriteOnce"], storageClassName: this.name, rbd },
    };
  }

  statefulSet() {
    const labels = { app: this.name };
    return {
      apiVersion: "apps/v1",
      kind: "StatefulSet",
      metadata: { name: this.name },
      spec: {
        replicas: 1,
        selector: { matchLabels: labels },
        template: { metadata: { labels, annotations: this.#annotations() }, spec: this.#podSpec() },
        volumeClaimTemplates: [{ metadata: { name: "data" }, spec: this.#claimSpec() }],
      },
    };
  }

  claimAndPod() {
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: this.claim } }];
    const metadata = { name: this.pod, annotations: this.#annotations() };
    return [
      { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: this.claim }, spec: this.#claimSpec() },
      { apiVersion: "v1", kind: "Pod", metadata, spec: { ...this.#podSpec(), volumes } },
    ];
  }

  #claimSpec() {
    return { accessModes: ["ReadWriteOnce"], storageClassName: this.name, resources: { requests: { storage: SIZE } } };
  }

  #podSpec() {
    return {
      containers: [{ name: "main", env: [{ name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }] }],
    };
  }

  #annotations() {
    const words = `'${this.cephconf}' $(volume.data) $NODE '${this.journal.file}' ${this.flags}`;
    return {
      "systole/agent": "ocf:systole:process",
      "systole/param.command": `exec '${join(LABS, "appender.py")}' ${words}`,
      "systole/param.logfile": `${this.journal.file}.log`,
    };
  }
}
