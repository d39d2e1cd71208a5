import { expect } from "chai";
import fc from "fast-check";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Configuration } from "../../src/cib/configuration.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { printJson } from "../../src/formats/json.ts";
import { readItem } from "../../src/formats/read-item.ts";
import { readSource } from "../../src/formats/read.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { readCib } from "../../src/formats/xml/read.ts";
import { printStatus } from "../../src/formats/xml/status-print.ts";
import { readStatus } from "../../src/formats/xml/status.ts";
import { needs } from "../support/needs.ts";

const SAMPLE = readFileSync(join(import.meta.dirname, "../inputs/inventory.crm"), "utf8");

function attempt(text: string) {
  const draft = readSource({ name: "text", text });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  return { draft, configuration, problems: [...draft.problems, ...problems].map(formatProblem) };
}

function read(text: string) {
  const { configuration, problems } = attempt(text);
  expect(problems, text).to.deep.equal([]);
  return configuration;
}

describe("the inventory in crm text", () => {
  it("reads each option into the model", () => {
    const { nodes, inventory } = read(SAMPLE);
    expect(nodes[0].labels).to.deep.equal({ disk: "ssd", "topology.kubernetes.io/zone": "a" });
    expect(inventory.classes[0]).to.deep.include({ isDefault: true, parameters: { pool: "fast" } });
    const [disk, image] = inventory.volumes;
    expect(disk).to.deep.include({
      source: { type: "local", path: "/srv/disk 1", create: true },
      capacity: "30Gi",
      accessModes: ["ReadWriteOnce"],
      nodeAffinity: [[{ key: "kubernetes.io/hostname", operator: "In", values: ["node1"] }]],
      claimRef: { namespace: "shop", name: "data", uid: "u-1" },
      createdAt: Date.UTC(2030, 0, 31, 12),
    });
    expect(image.source).to.deep.equal({
      type: "rbd",
      pool: "fast",
      image: "logs",
      fsType: "xfs",
      options: { user: "logs" },
    });
    expect(image.nodeAffinity).to.deep.equal([
      [
        { key: "zone", operator: "In", values: ["a", "b"] },
        { key: "spot", operator: "DoesNotExist", values: [] },
      ],
      [{ key: "rack", operator: "Gt", values: ["7"] }],
    ]);
    expect(inventory.claims.map(({ storageClass }) => storageClass)).to.deep.equal(["", undefined]);
    expect(inventory.pods[0].spec.container.env).to.deep.equal([{ name: "GREETING", value: "it's a=b" }]);
  });

  it("prints what was written", () => {
    expect(printCrm(read(SAMPLE))).to.equal(SAMPLE);
  });

  it("leaves out the pods of a set, which XML keeps", () => {
    const configuration = read(SAMPLE);
    const { pods } = configuration.inventory;
    const owned = { ...pods[0], name: "db-0", owner: { set: "db", ordinal: 0 } };
    const whole = { ...configuration, inventory: { ...configuration.inventory, pods: [...pods, owned] } };
    expect(printCrm(whole)).to.equal(SAMPLE);
    expect(read(printCib(whole))).to.deep.equal(whole);
  });

  it("tells a member named volume from a statement, after a comment", () => {
    const members = "primitive web Dummy\nprimitive volume Dummy\nprimitive ip Dummy\n";
    expect(read(`${members}group site ip \\\n# disk \\\n  volume web`).resources[0].members).to.have.length(3);
    expect(read(`${members}group site ip \\\n# disk\nvolume v local=/v size=1Gi`).inventory.volumes).to.have.length(1);
  });

  for (const [text, complaint] of [
    ["volume v size=1Gi", /1:8: "v" is incomplete. Add local=PATH/],
    ["volume local=/v size=1Gi", /1:8: Expected a name/],
    ["volume v local=/v rbd=a/b size=1Gi", /1:19: "rbd=…" and "local=…" cannot both be given/],
    ["volume v local=/v size=1Gi fstype=xfs", /1:28: fstype goes only with block= or rbd=/],
    ["volume v local=/v size=1Gi reclaim=Retian", /reclaim takes Retain or Delete. Did you mean "Retain"/],
    ["volume v local=/v size=1Gi node-labels='a=b |'", /node-labels takes a selector/],
    ["claim c size=1Gi selector='zone in (a'", /selector takes a selector/],
    ["claim c sise=1Gi", /1:9: .* Did you mean "size="/],
    ["claim c size=1Gi\nclaim default/c size=2Gi", /2:7: "c" is already defined on line 1/],
    ["claim c size=1Gi labels __proto__=x", /"__proto__" cannot be used/],
    [
      `pod p '{"spec": {"container": {"name": "p", "imagee": "x"}}}'`,
      /spec.container has no field "imagee". Did you mean "image"/,
    ],
    [`pod p '{"password": hunter2}'`, /^(?!.*hunter2).*1:7: This is not valid JSON/],
  ] as const) {
    it(`refuses ${JSON.stringify(text)}`, () => {
      expect(attempt(text).problems.join("\n")).to.match(complaint);
    });
  }
});

describe("the inventory in every format", () => {
  const formats = { crm: printCrm, XML: printCib, JSON: printJson };
  const odd = fc.constantFrom(
    "",
    " ",
    "a,b",
    "a|b",
    "a/b",
    "x=y",
    "'",
    '"',
    "\\",
    "{",
    "#",
    "\n",
    "\0",
    "\uffff",
    "“",
    "labels",
  );
  const text = fc.oneof(
    fc.stringMatching(/^[a-z]{1,3}$/),
    fc.array(odd, { maxLength: 2 }).map((parts) => parts.join("")),
  );
  const few = (each, minLength = 0) => fc.array(each, { minLength, maxLength: 2 });
  const some = (required, optional) =>
    fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });
  const labels = fc.dictionary(text, text, { maxKeys: 2, noNullPrototype: true });
  const key = fc.oneof(text, fc.constant("kubernetes.io/hostname"));
  const operator = fc.constantFrom("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt");
  const selector = few(some({ key, operator, values: few(text) }, {}));
  const yes = fc.constant(true);
  const name = fc.constantFrom("a", "7", "rule", "params");
  const metadata = {
    uid: text,
    createdAt: fc.double({ noNaN: true, min: 1, max: 1e16 }).map(Math.round),
    labels,
    annotations: labels,
    deleting: yes,
  };
  const namespaced = { ...metadata, namespace: fc.constantFrom("default", "shop") };
  const accessModes = few(fc.constantFrom("ReadWriteOnce", "ReadOnlyMany"), 1);
  const source = fc.oneof(
    some({ type: fc.constantFrom("local", "shared"), path: text }, { create: yes }),
    some({ type: fc.constant("block"), path: text }, { fsType: text }),
    some({ type: fc.constant("rbd"), image: text }, { pool: text, options: labels }),
  );
  const spec = some(
    { container: some({ name: text }, { command: few(text), args: fc.array(text, { size: "medium" }) }) },
    { nodeSelector: labels },
  );
  const sections = {
    classes: some(
      { name, provisioner: text },
      { ...metadata, parameters: labels, allowedNodes: few(selector, 1), isDefault: yes },
    ),
    volumes: some(
      { name, capacity: text, accessModes, source },
      {
        ...metadata,
        storageClass: text,
        mountOptions: few(text),
        nodeAffinity: few(selector, 1),
        released: yes,
        claimRef: some({ namespace: text, name: text }, { uid: text }),
      },
    ),
    claims: some(
      { name, request: text, accessModes },
      { ...namespaced, storageClass: text, selector, volumeName: text },
    ),
    sets: some({ name, selector, template: some({ spec }, { labels }) }, { ...namespaced, replicas: fc.nat(3) }),
    pods: some({ name, spec }, { ...namespaced, meta: labels, node: text, hasStarted: yes }),
    budgets: some({ name }, { ...namespaced, selector, minAvailable: fc.constantFrom(1, "50%") }),
  };
  const inventory = some(
    Object.fromEntries(Object.entries(sections).map(([section, item]) => [section, fc.tuple(item)])),
    {},
  );

  for (const [format, print] of Object.entries(formats)) {
    it(`comes back from ${format}, whatever its values hold`, () => {
      const check = (drawn) => {
        const configuration = Configuration.parse({ inventory: drawn });
        expect(read(print(configuration))).to.deep.equal(configuration);
      };
      fc.assert(fc.property(inventory, check), { seed: 6, numRuns: 150 });
      expect(read(print(read(SAMPLE)))).to.deep.equal(read(SAMPLE));
    });

    it(`finds a problem's subject in ${format}`, () => {
      const printed = print(read(SAMPLE));
      const { line } = attempt(printed).draft.locate({ id: "PersistentVolumeClaim shop/data", word: "20Gi" });
      expect(printed.split("\n")[line - 1]).to.include("20Gi");
    });
  }
});

describe("the inventory in XML", () => {
  const xml = () => printCib(read(SAMPLE));

  it("leaves no ids of its own pairs to be kept", () => {
    expect(xml()).to.include("systole.label:").and.include("systole.Pod:");
    expect(readCib({ name: "f", text: xml() }).xmlIds()).to.equal(undefined);
  });

  it("is valid for Pacemaker, with a constraint on a pod", function () {
    needs(this, "crm_simulate");
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    const verify = (input: string) => spawnSync("crm_verify", ["-V", "--xml-pipe"], { input, encoding: "utf8", env });
    const unfenced = `${SAMPLE}property stonith-enabled=false\n`;
    expect(verify(printCib(read(unfenced.replace(/^location.*/m, "")))).status).to.equal(0);
    const { stderr } = verify(printCib(read(unfenced)));
    expect(stderr)
      .to.include("Ignoring constraint 'web-home'")
      .and.not.to.match(/validity|schema|IDREF/i);
  });

  it("keeps an attribute that Pacemaker has put among the labels", () => {
    const added = xml().replace(
      /<instance_attributes id="nodes-node1-labels">/,
      '$&<nvpair id="s" name="standby" value="on"/>',
    );
    const [{ attributes, labels }] = read(added).nodes;
    expect(attributes.at(-1).values).to.deep.equal({ standby: "on" });
    expect(labels).to.deep.equal(read(SAMPLE).nodes[0].labels);
  });

  it("refuses an object that is damaged", () => {
    expect(attempt(xml().replace("&quot;capacity", "capacity")).problems.join()).to.match(
      /disk-1" is not a JSON object/,
    );
    expect(attempt(xml().replace("systole.Pod:", "systole.Job:")).problems.join()).to.match(/is of no known kind/);
  });

  it("brings the size of each machine along with the status", () => {
    const machine = { cores: 4, memoryBytes: 2 ** 36 };
    const node = { name: "node1", state: "online", leaving: false, attributes: {}, instances: [], machine };
    const status = { quorum: true, nodes: [node], formerDependencies: [] };
    const cib = readCib({ name: "cib", text: printStatus(read(SAMPLE), status) }, readItem);
    expect(readStatus(cib.status.text, cib.configuration, cib.header, 0).nodes[0]).to.deep.include({
      machine,
      attributes: {},
    });
    expect(printStatus(emptyConfiguration(), status)).not.to.include("#cores");
  });
});
