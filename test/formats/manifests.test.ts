import { expect } from "chai";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { parse, parseAllDocuments, stringify } from "yaml";
import { admit } from "../../src/cib/inventory/admission.ts";
import { inventoryOf } from "../../src/cib/inventory/lookup.ts";
import { SECTIONS } from "../../src/cib/inventory/names.ts";
import { podFor } from "../../src/cib/inventory/sets.ts";
import { mergeUpdate } from "../../src/cib/merge.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { validate } from "../../src/cib/validate.ts";
import { located } from "../../src/client/problems.ts";
import { manifestOf, printYaml } from "../../src/formats/kubernetes/print.ts";
import { readManifestFiles, readManifests } from "../../src/formats/kubernetes/read.ts";
import { holdsManifests, readSource } from "../../src/formats/read.ts";

const SEED = 6;
const input = (name: string) => readFileSync(new URL(`../inputs/${name}.yaml`, import.meta.url), "utf8");

function read(text: string) {
  const draft = readSource({ name: "f", text });
  const { configuration } = draft.resolve(emptyConfiguration());
  return { draft, configuration, messages: draft.problems.map(formatProblem), inventory: inventoryOf(configuration) };
}

const manifest = (kind: string, spec: object, metadata = {}) =>
  stringify({ apiVersion: "v1", kind, metadata: { name: "it", ...metadata }, spec });
const volume = (spec: object, metadata = {}) =>
  manifest("PersistentVolume", { capacity: { storage: "1Gi" }, accessModes: ["ReadWriteOnce"], ...spec }, metadata);
const pod = (container = {}, spec = {}, metadata = {}) =>
  manifest("Pod", { containers: [{ name: "main", image: "i", ...container }], ...spec }, metadata);

const ON_NODE1 = {
  nodeAffinity: {
    required: { nodeSelectorTerms: [{ matchFields: [{ key: "metadata.name", operator: "In", values: ["node1"] }] }] },
  },
};

describe("reading manifests", () => {
  it("takes Helm's output, and lists once what it does not act on", () => {
    const { inventory, messages } = read(input("search-local-volumes"));
    expect(inventory.volumes.map(({ source }) => source.type)).to.deep.equal(["local", "local", "local"]);
    expect(inventory.sets[0]).to.deep.include({ replicas: 3, podManagement: "Parallel" });
    expect(inventory.sets[0].template.spec).to.deep.include({
      graceSeconds: 120,
      nodeAffinity: [[{ key: "search-logging", operator: "In", values: ["true"] }]],
      lacks: [],
    });
    expect(messages).to.have.length(1);
    expect(messages[0]).to.match(/^f:86:1: warning: Not acted on: Service; .*revisionHistoryLimit.*fsGroup\.$/);
    expect(messages[0]).not.to.match(/tolerations|creationTimestamp/);
  });

  it("has one warning for several files", () => {
    const sources = ["kind: Service\n", pod({ tty: true }), "kind: Service\n"].map((text) => ({ name: "f", text }));
    expect(readManifestFiles(sources).flatMap(({ problems }) => problems.map(formatProblem))).to.deep.equal([
      "f:1:1: warning: Not acted on: Service; in a Pod, spec.containers[].tty.",
    ]);
  });

  it("names the object whose annotation it does not act on", () => {
    const text = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: none,
      metadata: {name: fast, annotations: {systole/agent: x}}}`;
    expect(read(`---\n${text}`).messages.join()).to.contain(
      "in the StorageClass fast, metadata.annotations.systole/agent.",
    );
  });

  it("takes kubectl's list, with its uids and without a word on its bookkeeping", () => {
    const { inventory, messages } = read(input("kubectl-list"));
    expect(messages).to.deep.equal([]);
    expect(inventory.volumes[0].claimRef).to.deep.equal({
      namespace: "records",
      name: "archive",
      uid: inventory.claims[0].uid,
    });
    expect(inventory.volumes[0].annotations).to.deep.equal({});
  });

  it("keeps a volume Released, unless its claimRef was taken out", () => {
    const text = input("released-volume");
    expect(read(text).inventory.volumes[0].released).to.equal(true);
    expect(read(text.replace(/ {2}claimRef:.*?(?=status)/s, "")).inventory.volumes[0].released).to.equal(undefined);
  });

  it("acts on every field that it knows", () => {
    const { inventory, messages, configuration } = read(input("every-field"));
    expect(messages).to.deep.equal([]);
    expect(validate(configuration).map(formatProblem).join("\n")).to.match(/^warning: .*map=none.*$/);
    expect(inventory.classes[0]).to.deep.include({ isDefault: true, annotations: { "systole/map": "nbd" } });
    expect(inventory.volumes[0].source).to.deep.equal({
      type: "rbd",
      image: "ledger",
      pool: "fast",
      fsType: "xfs",
      options: {
        map: "none",
        cephconf: "/etc/ceph/other.conf",
        mon: "198.51.100.1:6789,198.51.100.2:6789",
        user: "shop",
        keyring: "/etc/ceph/shop.keyring",
      },
    });
    expect(inventory.claims[0]).to.include({ storageClass: "", mountPoint: "/srv/ledger", namespace: "shop" });
    const { container } = inventory.pods[0].spec;
    expect(container).to.deep.include({ user: "1000:100", args: ['echo "it\'s $(WHO)"\nexec sleep 1d\n'] });
    expect(container.ports[0]).to.include({ port: 8080, hostPort: 8080 });
    expect(container.readiness).to.deep.include({
      check: { type: "http", port: 8080, path: "/ready" },
      timeoutSeconds: 1,
    });
    expect(inventory.sets[0]).to.include({ firstOrdinal: 1, partition: 2, claimsWhenDeleted: "Delete" });
  });

  it("gives the namespace that is asked for to objects that name none, and refuses another", () => {
    const source = { name: "f", text: `${pod()}---\n${volume({ hostPath: { path: "/a" } })}` };
    expect(readManifests(source, { namespace: "shop" }).named.map(({ key }) => key)).to.deep.equal(["shop/it", "it"]);
    const other = readManifests({ name: "f", text: pod({}, {}, { namespace: "a" }) }, { namespace: "b" });
    expect(other.problems[0].cause).to.contain('"a", but the command names "b"');
  });

  const csi = (volumeHandle: string, attributes: object) => ({
    csi: { driver: "rook-ceph.rbd.csi.ceph.com", volumeHandle, volumeAttributes: { pool: "p", ...attributes } },
  });
  const UUID = "b0285c97-a0ce-11eb-8c66-0242ac110002";
  for (const [spec, source] of [
    [{ hostPath: { path: "/a" } }, { type: "shared" }],
    [{ hostPath: { path: "/a" }, ...ON_NODE1 }, { type: "local" }],
    [{ hostPath: { path: "/dev/mapper/san" } }, { type: "block" }],
    [
      { local: { path: "/dev/sdb", fsType: "xfs" }, ...ON_NODE1 },
      { type: "block", fsType: "xfs" },
    ],
    [{ local: { path: "/dev/shm/a" }, ...ON_NODE1 }, { type: "local" }],
    [{ rbd: { image: "i", keyring: "/etc/ceph/keyring", secretRef: { name: "s" } } }, { pool: "rbd", options: {} }],
    [csi("mine", { staticVolume: "true", mounter: "rbd-nbd" }), { image: "mine", options: { map: "nbd" } }],
    [csi("h", { imageName: "named", radosNamespace: "n" }), { image: "named", options: { namespace: "n" } }],
    [csi(`0001-0009-rook-ceph-0000000000000002-${UUID}`, {}), { image: `csi-vol-${UUID}` }],
  ]) {
    it(`finds the source ${JSON.stringify(source)}`, () => {
      expect(read(volume(spec)).inventory.volumes[0].source).to.deep.include(source);
    });
  }

  const mounting = { volumeMounts: [{ name: "v", mountPath: "/v" }] };
  const variable = (valueFrom: object) => ({ env: [{ name: "A", valueFrom }] });
  for (const [lack, text] of [
    ["the Secret db", pod(variable({ secretKeyRef: { name: "db", key: "k" } }))],
    ["the ConfigMap c", pod({ envFrom: [{ configMapRef: { name: "c" } }] })],
    ["the variable A from status.podIP", pod(variable({ fieldRef: { fieldPath: "status.podIP" } }))],
    ["the Secret tls", pod(mounting, { volumes: [{ name: "v", secret: { secretName: "tls" } }] })],
    ["the nfs volume v", pod(mounting, { volumes: [{ name: "v", nfs: { server: "s", path: "/" } }] })],
    ["the init container prepare", pod({}, { initContainers: [{ name: "prepare", image: "i" }] })],
    ["the further container b", pod({}, { containers: [{ name: "a", image: "i" }, { name: "b" }] })],
    ["a gRPC readiness probe", pod({ readinessProbe: { grpc: { port: 1 } } })],
    ["the resource example.com/gpu", pod({ resources: { limits: { "example.com/gpu": 1 } } })],
  ]) {
    it(`notes that a pod lacks ${lack}`, () => {
      const { inventory, configuration } = read(text);
      expect(inventory.pods[0].spec.lacks).to.deep.equal([lack]);
      expect(validate(configuration)).to.deep.equal([]);
    });
  }

  it("lets a pod do without what is optional, and without the token that Kubernetes adds", () => {
    const name = "kube-api-access-x7k2p";
    const container = {
      ...variable({ secretKeyRef: { name: "db", key: "k", optional: true } }),
      volumeMounts: [{ name, mountPath: "/token" }],
    };
    const { inventory, messages } = read(pod(container, { volumes: [{ name, projected: { sources: [] } }] }));
    expect(inventory.pods[0].spec).to.deep.include({ lacks: [], volumes: [] });
    expect(messages.join()).to.match(/secretKeyRef.*projected/);
  });

  it("adds up requests as Kubernetes does", () => {
    const asking = (name: string, resources: object) => ({ name, image: "i", resources });
    const containers = [asking("a", { requests: { cpu: "250m", memory: "1Mi" } }), asking("b", { limits: { cpu: 1 } })];
    const initContainers = [asking("c", { requests: { cpu: 1, memory: "1Gi" } })];
    const { requests } = read(pod({}, { containers, initContainers })).inventory.pods[0].spec;
    expect(requests).to.deep.equal({ cpu: "1250m", memory: "1Gi" });
  });

  it("leaves out pods that are not to be kept running, and other projects' kinds", () => {
    const { inventory, messages } = read(
      [
        pod({}, {}, { annotations: { "helm.sh/hook": "test" } }),
        pod({}, {}, { ownerReferences: [{ kind: "Job", controller: true }] }),
        "apiVersion: apps.example.com/v1\nkind: StatefulSet\n",
      ].join("---\n"),
    );
    expect(inventory.pods).to.deep.equal([]);
    expect(messages[0]).to.contain("Pod of a Helm hook; Pod of a Job; StatefulSet of apps.example.com/v1.");
  });

  it("names the parameters of a class that it does not act on", () => {
    const text = input("every-field").replace("pool: fast,", "pool: fast, clusterID: c,");
    expect(read(text).messages[0]).to.contain("Not acted on: in a StorageClass, parameters.clusterID.");
  });
});

describe("spellings of a manifest", () => {
  const text = input("every-field");
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  const json = (value: unknown) => JSON.stringify(value, undefined, "\t");
  const sorted = objects.map((object) => stringify(object, { sortMapEntries: true, compat: "yaml-1.1" }));
  for (const [name, spelling] of Object.entries({
    "CRLF and a byte order mark": `\ufeff${text.replaceAll("\n", "\r\n")}`,
    "joined files with a mark each": text.replaceAll("---\n", "---\n\ufeff"),
    "a directive and end markers": `%YAML 1.1\n---\n${text.replaceAll("---\n", "...\n--- # next\n")}...\n`,
    "sorted keys": sorted.join("---\n"),
    "YAML 1.1's words, and no quotes": text.replaceAll(": true", ": yes").replace(/"(no|0644|7|5)"/g, "$1"),
    "a JSON list": json({ kind: "List", items: objects, apiVersion: "v1" }),
    "a JSON array": json(objects),
    "JSON objects in a row": objects.map(json).join("\n"),
    "JSON documents": objects.map(json).join("\n---\n"),
    "flow style": stringify({ apiVersion: "v1", kind: "List", items: objects }, { collectionStyle: "flow" }),
  })) {
    it(`reads ${name}`, () => {
      expect(read(spelling).messages).to.deep.equal([]);
      expect(read(spelling).inventory).to.deep.equal(read(text).inventory);
    });
  }

  it("reads anchors, merges and a list that names its items' kind", () => {
    const { inventory, messages } = read(`
kind: PersistentVolumeList
apiVersion: v1
items:
- metadata: {name: a, labels: &labels {version: 2.10, since: 2024-01-01, at: 1:30}}
  spec: &spec {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}
- metadata: {name: b, labels: *labels}
  spec: {hostPath: {path: /b}, <<: [*spec, {capacity: {storage: 9Gi}}]}`);
    expect(messages).to.deep.equal([]);
    expect(inventory.volumes[1]).to.deep.include({
      labels: { version: "2.10", since: "2024-01-01", at: "1:30" },
      capacity: "1Gi",
      source: { type: "shared", path: "/b" },
    });
  });

  it("takes the last of a repeated label, and says so", () => {
    const { inventory, messages } = read(pod().replace("name: it", "name: it\n  labels: {a: b, a: c}"));
    expect(inventory.pods[0].labels).to.deep.equal({ a: "c" });
    expect(messages).to.deep.equal(['f:5:18: warning: "a" is given twice. The last counts.']);
  });

  it("is told from crm text and from systole's JSON", () => {
    const others = ['{"properties": [{"values": {"apiVersion": "1"}}]}', "node 1: a", "primitive a ocf:a:b", ""];
    expect(others.filter((text) => holdsManifests({ name: "f", text }))).to.deep.equal([]);
  });
});

describe("mistakes in a manifest", () => {
  const hostPath = { path: "/a" };
  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");
  for (const [text, expected] of [
    [input("mistake-quantity"), /^f:22:16: .*"30GB".*"30G".*"30Gi"/],
    [volume({ hostPath, storageClasName: "a" }), /^f:12:3: .*Did you mean "storageClassName"/],
    [volume({ hostpath: hostPath }), /^f:10:3: .*Did you mean "hostPath"/],
    [volume({ hostPath, accessModes: ["RWO"] }), /^f:9:7: .*"RWO". Use ReadWriteOnce, /],
    [volume({ hostPath, accessModes: "ReadWriteOnce" }), /must be a list/],
    [volume({ local: hostPath }), /needs spec.nodeAffinity/],
    [volume({ hostPath, rbd: { image: "i" } }), /has one source/],
    [volume({ nfs: { server: "s" } }), /spec.nfs is not supported/],
    [volume({ csi: { driver: "cephfs.csi.ceph.com" } }), /"cephfs.csi.ceph.com", which is not supported/],
    [volume({ csi: { driver: "rbd.csi.ceph.com", volumeAttributes: { encrypted: "true" } } }), /encrypted is not/],
    [volume({ hostPath, nodeAffinity: { required: { nodeSelectorTerms: [{}] } } }), /no node matches/],
    ["apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {selector: {a: b}}", /matchLabels/],
    [pod().replace("Pod", "pod"), /^f:2:7: .*Did you mean "Pod"/],
    [pod().replace("v1", "v2"), /^f:1:13: .*A Pod has "v1"/],
    [pod() + pod(), /^f:9:1: "apiVersion" is given twice.*"---"/],
    [`${pod()}---\n${pod({ image: "other" })}`, /^f:10:1: Pod it is defined otherwise on line 1/],
    [pod().replace("name: it", "name: {{ .Release.Name }}"), /^f:4:.*helm template/],
    [pod().replace("  name", "\tname"), /^f:4:1: .*Tabs/],
    [pod().replace("  name", "\u00a0\u00a0name"), /^f:4:1: .*no-break/],
    [`\`\`\`yaml\n${pod()}\`\`\`\n`, /^f:1:1: .*Markdown/],
    [pod({ args: ["caf\ufffd"] }), /not valid UTF-8/],
    [pod().replace("name: it", "name: it\n  labels: {__proto__: a}"), /__proto__/],
    [pod({ readinessProbe: { tcpSocket: { port: "web" } } }), /no port has that name/],
    [pod({ ports: [{ containerPort: 70000 }] }), /from 1 to 65535/],
    ['{"apiVersion": "v1", "kind": "Pod"', /not valid YAML or JSON/],
    ["---\n# nothing\n", /holds no manifest/],
    [`a0: &a0 lol\n${bomb}`, /aliases written out/],
    ["a: &a {<<: *a}", /no anchor that ends before it/],
    [`a: ${"[".repeat(100_000)}`, /nested more than 64/],
    [`a: ${"b".repeat(9 * 1024 * 1024)}`, /limit of 8 MiB/],
  ] as const) {
    it(`says ${expected.source}`, () => {
      const { draft, messages } = read(text);
      expect(messages).to.have.length(1);
      expect(messages[0]).to.match(expected);
      expect(draft.problems[0].severity).to.equal("error");
    });
  }

  it("never repeats a secret", () => {
    for (const value of [
      '"hunter2',
      "*hunter2",
      "!hunter2 a",
      "|hunter2",
      '"a" hunter2',
      "a: hunter2",
      "[hunter2]",
      "&hunter2[",
      "!a!hunter2",
    ]) {
      const { messages } = read(pod({ env: [{ name: "PASSWORD", value: "X" }] }).replace("X", value));
      expect(messages.join(), value).not.to.contain("hunter2");
    }
  });

  it("locates what validation finds", () => {
    const { draft, configuration } = read(`${pod()}---\n${volume({ hostPath: { path: "relative" } })}`);
    expect(formatProblem(located(validate(configuration)[0], [draft]))).to.match(/^f:20:11: .*"relative"/);
  });

  it("reports any damage, and never throws", () => {
    const documents = input("every-field").split("---\n");
    const splice = fc.tuple(
      fc.nat(),
      fc.nat(30),
      fc.constantFrom("", " ", "\n", "~", "[]", "{}", "- ", ": ", "*a", "-1", "? "),
    );
    const property = fc.property(fc.constantFrom(...documents), fc.array(splice, { maxLength: 3 }), (text, splices) => {
      for (const [at, length, put] of splices)
        text = text.slice(0, at % text.length) + put + text.slice((at % text.length) + length);
      for (const { at } of readManifests({ name: "f", text }).problems) expect(at?.line).to.be.above(0);
    });
    fc.assert(property, { seed: SEED, numRuns: 300 });
  });
});

describe("printing manifests", () => {
  const printAll = (inventory) =>
    SECTIONS.flatMap((section) => inventory[section].map((item) => manifestOf(section, item, { inventory })));

  for (const name of [
    "every-field",
    "search-local-volumes",
    "kubectl-list",
    "released-volume",
    "budget-never-allows",
  ]) {
    it(`${name} reads back the same`, () => {
      const { inventory } = read(input(name));
      const list = { apiVersion: "v1", kind: "List", items: printAll(inventory) };
      for (const text of [printYaml(list), JSON.stringify(list)]) {
        expect(read(text).messages).to.deep.equal([]);
        expect(read(text).inventory).to.deep.equal(inventory);
      }
    });
  }

  it("changes nothing when it is applied again", () => {
    const admitted = admit(emptyConfiguration(), read(input("every-field")).configuration, { seed: "a", now: 1234 });
    const { pods, sets } = inventoryOf(admitted.configuration);
    const placed = [...pods, podFor(sets[0], 1)].map((pod) => ({ ...pod, node: "node2", hasStarted: true as const }));
    const stored = { ...admitted.configuration, inventory: { ...inventoryOf(admitted.configuration), pods: placed } };
    const update = read(printAll(stored.inventory).map(printYaml).join("---\n")).configuration;
    expect(admit(stored, mergeUpdate(stored, update), { seed: "b", now: 5678 })).to.deep.equal({
      configuration: stored,
      problems: [],
    });
  });

  it("keeps any text, for systole and for a reader of YAML 1.1", () => {
    const tricky = fc.constantFrom(
      "no",
      "~",
      "null",
      "0644",
      "1e3",
      "1:30",
      "<<",
      "2024-01-01",
      "",
      " a\n",
      "a\r\nb",
      "#",
    );
    const words = fc.array(fc.oneof(tricky, fc.string(), fc.string({ unit: fc.constantFrom(..." \n\t:-é\ufeff") })), {
      minLength: 1,
    });
    const [plain] = read(pod()).inventory.pods;
    const property = fc.property(words, (args) => {
      const item = { ...plain, spec: { ...plain.spec, container: { ...plain.spec.container, args } } };
      const text = printYaml(manifestOf("pods", item, { inventory: read(pod()).inventory }));
      expect(read(text).inventory.pods[0].spec.container.args).to.deep.equal(args);
      expect(parse(text, { version: "1.1" }).spec.containers[0].args).to.deep.equal(args);
    });
    fc.assert(property, { seed: SEED, numRuns: 100 });
  });

  it("shows a pod's node and what it lacks, and reading that back does not pin it", () => {
    const { inventory } = read(pod({}, { initContainers: [{ name: "prepare" }] }));
    const printed = manifestOf("pods", { ...inventory.pods[0], node: "node2" }, { inventory });
    expect(printed).to.nested.include({ "spec.nodeName": "node2", "status.phase": "Pending" });
    expect(read(printYaml(printed)).inventory).to.deep.equal(inventory);
  });

  it("tells the phases of volumes and claims", () => {
    const phases = (name: string) => printAll(read(input(name)).inventory).map(({ status }) => status.phase);
    expect(phases("kubectl-list")).to.deep.equal(["Bound", "Available", "Bound"]);
    expect(phases("released-volume")).to.deep.equal(["Released", "Pending"]);
    const { inventory } = read(input("released-volume"));
    const notes = [{ section: "volumes", key: "uploads-disk", reason: "it is locked", outlook: "failed" }] as const;
    const printed = manifestOf("volumes", inventory.volumes[0], { inventory, overview: { resources: [], notes } });
    expect(printed).to.deep.include({ status: { phase: "Failed", message: "it is locked" } });
  });

  it("counts only the pods that are known to run", () => {
    const given = read(input("every-field")).inventory;
    const inventory = { ...given, pods: [1, 2].map((ordinal) => podFor(given.sets[0], ordinal)) };
    const resources = [
      { pod: "db-1", instances: [{ node: "node1", role: "Started" }] },
      { pod: "db-2", instances: [{ node: "node2", role: "Started", lost: true as const }] },
    ];
    const statuses = (section) =>
      inventory[section].map((item) => manifestOf(section, item, { inventory, overview: { resources } })["status"]);
    expect(statuses("pods").map(({ phase }) => phase)).to.deep.equal(["Running", "Unknown"]);
    expect(statuses("sets")[0]).to.include({ replicas: 2, readyReplicas: 1 });
    expect(statuses("budgets")).to.deep.equal([
      { expectedPods: 2, currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0 },
    ]);
  });
});
