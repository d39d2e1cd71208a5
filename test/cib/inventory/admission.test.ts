import { expect } from "chai";
import type { Configuration } from "../../../src/cib/configuration.ts";
import { admit } from "../../../src/cib/inventory/admission.ts";
import { abandonVolume, markDeleted, obstacleToReuse, reuseVolume } from "../../../src/cib/inventory/edits.ts";
import { phaseOf, volumeOf } from "../../../src/cib/inventory/lookup.ts";
import { provisionerOf, volumeFor } from "../../../src/cib/inventory/provisioners.ts";
import { emptyConfiguration } from "../../../src/cib/resources.ts";
import { aClaim, aPod, aSet, aVolume, holding, MADE } from "../../support/inventories.ts";

const NOTHING = emptyConfiguration();
const REFERENCE = { namespace: "default", name: "data", uid: "c1" };
const bound = (volume = {}, claim = {}) =>
  holding({
    volumes: [aVolume("disk", { uid: "v1", claimRef: REFERENCE, ...volume })],
    claims: [aClaim("data", { uid: "c1", volumeName: "disk", ...claim })],
  });
const released = (volume = {}) =>
  holding({ volumes: [aVolume("disk", { uid: "v1", claimRef: REFERENCE, released: true, ...volume })] });

let seeds = 0;

function edit(before: Configuration, after: Configuration) {
  const { configuration, problems } = admit(before, after, { seed: String(++seeds), now: seeds });
  const said = problems.map(({ severity, cause }) => `${severity}: ${cause}`).join("\n");
  return { configuration, said, ...configuration.inventory };
}

describe("admission", () => {
  it("leaves a configuration without an inventory as it is", () => {
    const after = emptyConfiguration();
    expect(edit(NOTHING, after).configuration).to.equal(after);
  });

  it("gives each new object a uid of its own, and keeps one that is given", () => {
    const wanted = holding({ claims: [aClaim("a"), aClaim("b", { uid: "given" }), aClaim("copy", { uid: "given" })] });
    const uids = [edit(NOTHING, wanted), edit(NOTHING, wanted)].flatMap(({ claims }) => claims.map(({ uid }) => uid));
    expect([uids[1], uids[4], new Set(uids).size]).to.eql(["given", "given", 5]);
  });

  it("changes nothing when the manifests of a bound pair come again", () => {
    const before = bound({ provisioned: "made" });
    const { configuration, said } = edit(before, holding({ volumes: [aVolume("disk")], claims: [aClaim("data")] }));
    expect(configuration.inventory).to.equal(before.inventory);
    expect(said).to.equal("");
  });

  it("gives the newest default class to the unbound claims that name none", () => {
    const classes = ["new", "old"].map((name, i) => ({ ...MADE, name, isDefault: true, createdAt: 9 - i }));
    const { volumes, claims } = bound().inventory;
    const wanted = holding({ classes, volumes, claims: [...claims, aClaim("a"), aClaim("b", { storageClass: "" })] });
    expect(edit(bound(), wanted).claims.map(({ storageClass }) => storageClass)).to.eql([undefined, "new", ""]);
  });

  it("lets a Pending claim be mended, and a bound one only grow into its volume", () => {
    const pending = holding({ claims: [aClaim("data", { request: "30Gi" })] });
    expect(edit(pending, holding({ claims: [aClaim("data")] })).claims[0].request).to.equal("1Gi");
    expect(edit(bound(), bound({ capacity: "2Gi" }, { request: "2Gi" })).said).to.equal("");
    expect(edit(bound(), bound({}, { request: "2Gi" })).said).to.match(/^error: .*cannot grow to 2Gi/);
    expect(edit(bound(), bound({}, { volumeName: "other" })).said).to.match(/^error: The volumeName/);
    expect(edit(bound(), bound({}, { storageClass: "fast" })).said).to.match(/^error: The storageClassName/);
  });

  it("lets a bound image be reached another way, but not be another image", () => {
    const source = (image: string) => ({ source: { type: "rbd", image, options: { mon: "mon.example" } } });
    expect(edit(bound(), bound(source("disk"))).said).to.equal("");
    expect(edit(bound(), bound(source("other"))).said).to.match(/^error: The source of PersistentVolume disk/);
  });

  it("refuses other claim templates for a set", () => {
    const sets = (more: object) => holding({ sets: [aSet("db", more)] });
    expect(edit(sets({}), sets({ replicas: 3 })).said).to.equal("");
    expect(edit(sets({}), sets({ claimTemplates: [] })).said).to.match(/^error: The volumeClaimTemplates/);
  });

  it("takes from no input that a volume was provisioned", () => {
    const wanted = released({ provisioned: "made", reclaimPolicy: "Delete" });
    expect(edit(NOTHING, wanted).volumes[0]).not.to.have.property("provisioned");
    expect(edit(released(), wanted).volumes[0]).not.to.have.property("provisioned");
  });

  it("refuses a namesake of what is still being deleted", () => {
    const before = markDeleted(bound(), "claims", "data");
    expect(edit(before, bound({}, { uid: undefined })).said).to.match(/^error: .* is still being deleted/);
    expect(edit(before, bound()).claims[0].deleting).to.equal(true);
  });

  it("gives the same result when it is asked about its own", () => {
    const before = holding({ ...bound().inventory, sets: [aSet("db", { uid: "s1", claimsWhenDeleted: "Delete" })] });
    const { configuration } = edit(before, holding({ pods: [aPod("web")] }));
    expect(edit(before, configuration).configuration).to.eql(configuration);
  });

  describe("of a replace or a rollback", () => {
    it("deletes what is omitted, but keeps a bound claim and its volume", () => {
      const before = holding({ ...bound().inventory, pods: [aPod("web", ["data"])] });
      const { volumes, claims, pods, said } = edit(before, NOTHING);
      expect([...volumes, ...claims, ...pods].map(({ deleting }) => deleting)).to.eql([undefined, undefined, true]);
      expect(said).to.match(/^warning: PersistentVolumeClaim data is kept/);
    });

    it("keeps the claims of an omitted set, whatever its policy", () => {
      const { sets } = edit(holding({ sets: [aSet("db", { claimsWhenDeleted: "Delete" })] }), NOTHING);
      expect(sets[0]).to.include({ deleting: true, claimsWhenDeleted: "Retain" });
    });

    it("keeps the pods and claims of a set that stays", () => {
      const own = { pods: [aPod("db-0", [], { owner: { set: "db", ordinal: 0 } })], claims: [aClaim("data-db-0")] };
      const before = holding({ sets: [aSet("db")], ...own });
      expect(edit(before, holding({ sets: [aSet("db")] })).configuration).to.eql(before);
    });

    it("does not repeat the deletion of a claim", () => {
      expect(edit(bound(), bound({}, { deleting: true })).claims[0].deleting).to.equal(undefined);
      const stored = bound();
      const marked = markDeleted(stored, "claims", "data");
      expect(edit(stored, marked).claims[0].deleting).to.equal(true);
      expect(edit(bound(), marked).claims[0].deleting, "made from another version").to.equal(undefined);
    });

    it("revives no binding", () => {
      const { configuration, volumes, claims } = edit(released(), bound());
      expect(volumeOf(configuration.inventory, claims[0])).to.equal(undefined);
      expect(phaseOf(configuration.inventory, volumes[0])).to.equal("Released");
    });

    it("has no retained data deleted", () => {
      const before = released({ provisioned: "made" });
      expect(edit(before, released({ reclaimPolicy: "Delete" })).volumes[0].reclaimPolicy).to.equal("Retain");
    });
  });
});

describe("a Released volume", () => {
  it("is handed on only on purpose", () => {
    const before = released();
    expect(edit(before, holding({ volumes: [aVolume("disk")] })).volumes[0].released).to.equal(true);
    const { configuration, volumes } = edit(before, reuseVolume(before, "disk", "shop/data"));
    expect(phaseOf(configuration.inventory, volumes[0])).to.equal("Available");
    expect(volumes[0].claimRef).to.eql({ namespace: "shop", name: "data" });
  });

  it("is not reused while its storage is being deleted, nor is a bound one", () => {
    expect(obstacleToReuse(released({ provisioned: "made", reclaimPolicy: "Delete" }), "disk")).to.match(/deleted/);
    expect(obstacleToReuse(bound(), "disk")).to.match(/bound to the claim data/);
  });
});

describe("an abandoned volume", () => {
  it("keeps its storage, and leaves a new claim behind", () => {
    const { inventory } = bound({ provisioned: "made", reclaimPolicy: "Delete" });
    const before = holding({ ...inventory, pods: [aPod("web", ["data"], { node: "node1" })] });
    const { volumes, claims, pods } = edit(before, abandonVolume(before, "disk"));
    expect([volumes[0].deleting, volumes[0].provisioned]).to.eql([true, undefined]);
    expect([claims[0].volumeName, pods[0].node]).to.eql([undefined, undefined]);
    expect(claims[0].uid).not.to.equal("c1");
  });
});

describe("provisioners", () => {
  const made = (storageClass: object, node?: string) => {
    const { classes, claims } = holding({ classes: [{ ...MADE, ...storageClass }], claims: [aClaim("a")] }).inventory;
    return volumeFor(classes[0], claims[0], { uid: "u", createdAt: 0, node });
  };

  it("are known by their usual names", () => {
    const names = ["rancher.io/local-path", "rook-ceph.rbd.csi.ceph.com", "ebs.csi.aws.com", "constructor"];
    expect(names.map((provisioner) => provisionerOf({ provisioner }))).to.eql([
      "directory",
      "rbd",
      undefined,
      undefined,
    ]);
  });

  it("tie a directory to its node, and make none without one unless it is shared", () => {
    const directory = { provisioner: "systole/directory", parameters: { path: "/srv/" } };
    expect(made(directory, "node2").source).to.eql({ type: "local", path: "/srv/pvc-u" });
    expect(made(directory, "node2").nodeAffinity[0][0].values).to.eql(["node2"]);
    expect(made(directory)).to.equal(undefined);
    expect(made({ ...directory, parameters: { shared: "true" } }).source.type).to.equal("shared");
  });

  it("read the parameters of Kubernetes' own for an image", () => {
    const parameters = { pool: "kube", monitors: "mon.example", userId: "kube", "csi.storage.k8s.io/fstype": "xfs" };
    expect(made({ parameters, annotations: { "systole/map": "nbd" } }).source).to.eql({
      type: "rbd",
      image: "pvc-u",
      pool: "kube",
      fsType: "xfs",
      options: { mon: "mon.example", user: "kube", map: "nbd" },
    });
  });
});
