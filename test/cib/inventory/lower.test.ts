import { expect } from "chai";
import { checkAgainstMetadata } from "../../../src/cib/agent-checks.ts";
import type { Configuration, Primitive } from "../../../src/cib/configuration.ts";
import { dependenciesOf } from "../../../src/cib/dependencies.ts";
import { describeChanges } from "../../../src/cib/diff.ts";
import { mergeUpdate, removeObjects, setMeta, setTargetRole } from "../../../src/cib/edits.ts";
import { consumersOf } from "../../../src/cib/inventory/consumers.ts";
import { lower } from "../../../src/cib/inventory/lower.ts";
import { configurationAt } from "../../../src/cib/moment.ts";
import { findResource, primitivesOf } from "../../../src/cib/resources.ts";
import { redact } from "../../../src/cib/secrets.ts";
import { parametersOf, resourceSettings } from "../../../src/cib/settings.ts";
import { targetsOf } from "../../../src/client/targets.ts";
import { readMetadata } from "../../../src/runtime/catalog.ts";
import { configuration, group, outline, primitive, sets } from "../build.ts";
import { bound, claim, type Lists, on, pod, stocked, volume } from "./samples.ts";

const db = primitive("db", { meta: { claims: "data" } });
const used = (lists: Lists) => stocked(lists, { resources: [db] });
const derived = (stored: Configuration, id: string) => findResource(lower(stored), id) as Primitive;
const parameters = (stored: Configuration, id: string) => parametersOf(derived(stored, id), []);
const settings = (stored: Configuration, id: string) => resourceSettings(lower(stored), derived(stored, id), []);
const image = (options = {}) => ({ source: { type: "rbd", image: "db", options } });
const device = { source: { type: "block", path: "/dev/vdb" } };
const withData = { volumes: [{ type: "claim", name: "d", claim: "data" }] };
const released = { claimRef: { namespace: "default", name: "old", uid: "gone" }, released: true };

describe("lowering", () => {
  const raw = { volumeMode: "Block" };
  const many = { accessModes: ["ReadWriteMany"] };
  const cases: Record<string, [Lists, string]> = {
    "a directory is only locked": [bound(), "db lock"],
    "a directory with a mount point is bound there": [bound({}, { mountPoint: "/srv/db" }), "db lock mount"],
    "a directory for many nodes needs nothing": [bound(many, many), "db"],
    "an image is locked even if its claim is for many": [bound(image(), many), "db lock mount"],
    "an image that is not mapped is not mounted": [bound(image({ map: "none" })), "db lock"],
    "a raw device is not mounted": [bound({ ...device, ...raw }, raw), "db lock"],
    "a namesake of the bound claim gets nothing": [bound({}, { uid: "new" }), "db"],
    "an ordered volume is made first": [bound({ provisioned: "ordered" }), "db create"],
    "what the cluster made is deleted": [
      bound({ ...released, provisioned: "made", reclaimPolicy: "Delete" }),
      "db delete",
    ],
    "what it made is kept under Retain": [bound({ ...released, provisioned: "made" }), "db"],
    "what it did not make is never deleted": [bound({ ...released, reclaimPolicy: "Delete" }), "db"],
  };
  for (const [name, [lists, expected]] of Object.entries(cases)) {
    it(name, () => {
      expect(outline(lower(used(lists))).replaceAll("volume_disk.", "")).to.equal(expected);
    });
  }

  it("leaves alone what it has nothing to add to, its own result included", () => {
    const plain = configuration({ resources: [db] });
    const unused = stocked(bound());
    const stored = used({ ...bound(device), pods: [pod("web", {}, withData)] });
    const copy = structuredClone(lower(stored));
    for (const each of [plain, unused, lower(stored), copy]) expect(lower(each)).to.equal(each);
    expect(configurationAt(stored, 0).configuration).to.equal(lower(stored));
    expect(consumersOf(lower(stored))).to.eql(consumersOf(stored));
  });

  it("orders the lock, the mount and each member of a group that claims the volume", () => {
    const resources = [group("g", ["a", "b"], { meta: { claims: "default/data, other/logs" } })];
    const stored = stocked(bound(device), { resources });
    expect(consumersOf(stored)[1]).to.eql({ id: "b", claims: ["data", "other/logs"] });
    expect(dependenciesOf(lower(stored)).map(({ first, then }) => `${first} ${then}`)).to.have.members([
      "a b",
      "volume_disk.lock volume_disk.mount",
      "volume_disk.mount a",
      "volume_disk.mount b",
    ]);
    expect(parameters(stored, "b")).to.eql({ systole_volumes: "disk" });
  });

  it("calls a device local only if it is tied to one host", () => {
    const isLocal = (affinity: object) => parameters(used(bound({ ...device, ...affinity })), "volume_disk.lock").local;
    expect([on("n1"), on("n1", "n2"), {}].map(isLocal)).to.eql(["true", undefined, undefined]);
  });

  it("keeps rsc_defaults from stopping or migrating a volume's parts", () => {
    const resourceDefaults = sets({
      "target-role": "Stopped",
      "multiple-active": "stop_only",
      "allow-migrate": "true",
    });
    const lock = settings(stocked(bound(), { resources: [db], resourceDefaults }), "volume_disk.lock");
    expect(lock).to.include({ targetRole: "Started", multipleActive: "stop_start", allowMigrate: false });
  });

  it("gives each agent only parameters that it lists, and all that it needs", async () => {
    const probe = { check: { type: "http", port: 80, path: "/" } };
    const container = {
      ...{ command: ["a"], args: ["b"], env: [{ name: "A", value: "1" }], workingDir: "/", user: "1" },
      ...{ readiness: probe, liveness: probe, mounts: [{ volume: "d", path: "/d" }] },
      ports: [{ port: 80, hostPort: 8080, protocol: "TCP" }],
    };
    const annotations = { "systole/agent": "ocf:systole:process" };
    const pods = [pod("web", container, withData), pod("host", container, withData, { annotations })];
    const made = { source: { type: "shared", path: "/srv/d", create: true } };
    const inventories = [
      { ...bound({ ...image({ user: "me", map: "nbd" }), mountOptions: ["noatime"] }), pods },
      bound({ ...device, ...on("n1") }),
      bound(made, { mountPoint: "/srv/db" }),
      bound({ ...image({ map: "none", mon: "m" }), provisioned: "ordered" }),
    ];
    const all = inventories.flatMap((lists) => primitivesOf(lower(used(lists))).slice(1));
    const agents = new Map(all.map(({ primitive: { agent } }) => [agent.type, agent]));
    const metadata = new Map([...agents].map(([type, agent]) => [type, readMetadata(agent)]));
    expect([...agents.keys()]).to.have.members(["rbd", "mount", "pod", "process", "pv", "provision"]);
    for (const { primitive: each } of all) {
      const problems = checkAgainstMetadata(each, [], (await metadata.get(each.agent.type))!);
      expect(problems.filter(({ subject }) => !subject?.word?.startsWith("systole_"))).to.eql([]);
    }
  });
});

describe("a pod's resource", () => {
  const env = [
    { name: "POD", field: "metadata.name" },
    { name: "EARLY", value: "$(LATE)" },
    { name: "LATE", value: "$(POD).x $$(POD) $&" },
  ];

  it("has its references expanded as Kubernetes does", () => {
    const { pod_env, pod_args } = parameters(
      stocked({ pods: [pod("web", { env, args: ["$(LATE) $(NO) $$"] })] }),
      "web",
    );
    expect(JSON.parse(pod_env!)).to.eql(["POD=web", "EARLY=$(LATE)", "LATE=web.x $(POD) $&"]);
    expect(JSON.parse(pod_args!)).to.eql(["web.x $(POD) $& $(NO) $"]);
  });

  it("mounts each volume from where it is on the node", () => {
    const volumes = [
      { type: "claim", name: "d", claim: "data", readOnly: true },
      { type: "emptyDir", name: "tmp" },
    ];
    const mounts = [
      { volume: "d", path: "/data", subPath: "sub" },
      { volume: "tmp", path: "/tmp" },
    ];
    const stored = stocked({ ...bound(image()), pods: [pod("web", { mounts }, { volumes })] });
    expect(JSON.parse(parameters(stored, "web").pod_mounts!)).to.eql([
      ["path", parameters(stored, "volume_disk.mount").directory, "sub", "/data", "ro"],
      ["empty", "tmp", "", "/tmp", "rw"],
    ]);
  });

  it("runs through the annotation's agent, whose parameters keep a shell's own dollars", () => {
    const annotations = {
      "systole/agent": "ocf:systole:process",
      "systole/param.command": "echo $$ $(basename $(POD)) $(volume.d)",
    };
    const lists = { ...bound(image({ map: "none" })), pods: [pod("web", { env }, withData, { annotations })] };
    expect(derived(stocked(lists), "web").agent.type).to.equal("process");
    expect(parameters(stocked(lists), "web").command).to.equal("echo $$ $(basename web) rbd/db");
  });

  it("is stopped once the pod is deleted, whatever its meta says", () => {
    const meta = { "target-role": "Started", "is-managed": "false" };
    const stored = stocked({ pods: [pod("web", {}, {}, { meta, deleting: true })] });
    expect(settings(stored, "web")).to.include({ targetRole: "Stopped", managed: true });
  });

  it("is edited through the pod, while a volume's parts cannot be", () => {
    const stored = used({ ...bound(), pods: [pod("web", {}, {}, { namespace: "shop" })] });
    expect(targetsOf(stored, ["shop_web"]).map(({ id }) => id)).to.eql(["shop_web"]);
    expect(() => targetsOf(stored, ["volume_disk.lock"])).to.throw(/part of the volume disk/);
    const stopped = setTargetRole(stored, "shop_web", "Stopped");
    expect(settings(stopped, "shop_web").targetRole).to.equal("Stopped");
    expect(describeChanges(stored, stopped)).to.eql(["pod shop/web: target-role=Stopped"]);
    expect(setMeta(stopped, "shop_web", "target-role", undefined)).to.eql(stored);
  });

  it("has its secret variables hidden in an agent's output and in lists of changes", () => {
    const secret = [{ name: "DB_PASSWORD", value: 'open "sesame" now' }];
    const stored = stocked({ pods: [pod("web", { env: secret })] });
    expect(redact('denied: open "sesame" now', parameters(stored, "web"))).to.equal("denied: ******");
    expect(describeChanges(stocked({ pods: [pod("web")] }), stored)).to.eql(["pod web: changed spec"]);
  });
});

describe("edits of a configuration with an inventory", () => {
  it("merge by kind, namespace and name", () => {
    const base = stocked({ volumes: [volume("a")], claims: [claim("a")] });
    const update = stocked({ claims: [claim("a", { namespace: "other" }), claim("a", { request: "2Gi" })] });
    expect(describeChanges(base, mergeUpdate(base, update))).to.eql([
      "claim a: changed request",
      "added claim other/a",
    ]);
    expect(mergeUpdate(base, configuration()).inventory).to.equal(base.inventory);
    expect(mergeUpdate(configuration(), configuration())).not.to.have.property("inventory");
  });

  it("leave the members of a deleted group their claims", () => {
    const stored = stocked(bound(), { resources: [group("g", ["a"], { meta: { claims: "data" } })] });
    expect(parameters(removeObjects(stored, ["g"]).configuration, "a")).to.eql({ systole_volumes: "disk" });
  });

  it("tell a binding, and a new claim from an old one of its name", () => {
    const unbound = stocked({ volumes: [volume("disk")], claims: [claim("data")] });
    expect(describeChanges(unbound, stocked(bound()))).to.eql([
      "volume disk: given to data",
      "claim data: bound to disk",
    ]);
    const renewed = stocked({ volumes: [volume("disk")], claims: [claim("data", { uid: "new" })] });
    expect(describeChanges(unbound, renewed)).to.eql(["removed claim data", "added claim data"]);
  });
});
