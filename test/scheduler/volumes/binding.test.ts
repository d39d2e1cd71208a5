import { expect } from "chai";
import { apart, claim, Depot, is, LATE, pod, volume } from "./depot.ts";

const atOnce = (inventory: object) => new Depot({ ...inventory, classes: [] });
const replicas = (spec: object, count = 3) =>
  Array.from({ length: count }, (_, ordinal) =>
    pod(`db-${ordinal}`, `c${ordinal}`, spec, { labels: { app: "db" }, owner: { set: "db", ordinal } }),
  );
const threeClaims = [0, 1, 2].map((n) => claim(`c${n}`, 30));
const threeDisks = [1, 2, 3].map((n) => volume(`v${n}`, 30, `n${n}`));

describe("binding at once", () => {
  it("takes the smallest volume that fits, and each only once", () => {
    const volumes = [volume("large", 50), volume("small", 5), volume("fit", 20)];
    const claims = [claim("a", 10), claim("b", 10), claim("c", 10)];
    expect(atOnce({ volumes, claims }).bindings()).to.eql({ a: "fit", b: "large" });
  });

  for (const [change, words] of [
    [{ capacity: "20Gi" }, "v has 20Gi against 30Gi"],
    [{ storageClass: "slow" }, "v is of class slow"],
    [{ volumeMode: "Block" }, "volume mode Block"],
    [{ accessModes: ["ReadOnlyMany"] }, "does not offer ReadWriteOnce"],
    [{ labels: {} }, "tier=gold"],
    [{ deleting: true }, "is being deleted"],
    [{ claimRef: { namespace: "default", name: "other" } }, "reserved for other"],
    [{ claimRef: { namespace: "default", name: "c", uid: "old" } }, "systole volume reuse v c"],
  ] as const) {
    it(`refuses a volume, and says "${words}"`, () => {
      const claims = [claim("c", 30, { selector: is("tier", "gold") })];
      const depot = atOnce({ volumes: [volume("v", 30, "", { labels: { tier: "gold" } })], claims });
      expect(depot.bindings()).to.eql({ c: "v" });
      expect(depot.change("volumes", "v", change).bindings()).to.eql({});
      expect(depot.explain("pvc/c")).to.include(words);
    });
  }

  it("serves volumeName and claimRef first, without waiting for a consumer", () => {
    const volumes = [volume("small", 1), volume("kept", 9, "", { claimRef: { namespace: "default", name: "c" } })];
    const claims = [claim("a", 1), claim("b", 1, { volumeName: "small" }), claim("c", 1)];
    expect(atOnce({ volumes, claims }).bindings()).to.eql({ b: "small", c: "kept" });
    expect(new Depot({ volumes, claims }).bindings()).to.eql({ b: "small", c: "kept" });
  });

  it("prefers, of equal volumes, one that the consumer can reach", () => {
    const depot = atOnce({ volumes: threeDisks, claims: [claim("c", 1)], pods: [pod("p", "c", { nodeName: "n2" })] });
    expect(depot.bindings()).to.eql({ c: "v2" });
  });
});

describe("late binding", () => {
  it("binds as many replicas as nodes are labelled, and names the label", () => {
    const pods = replicas({ ...apart("db"), nodeSelector: { search: "true" } });
    const depot = new Depot({ volumes: threeDisks, claims: threeClaims, pods });
    expect(depot.bindings()).to.eql({});
    expect(depot.explain("c0")).to.include("the label search=true is missing on n1, n2 and n3");
    depot.label("n1", { search: "true" }).label("n3", { search: "true" }).rest();
    expect(depot.explain("pvc/c2")).to.include("db-2 on n1: no free volume suits the claim c2 on n1");
    expect(depot.explain("pvc/c2"), "anti-affinity would keep it from a new volume").not.to.include("configure volume");
    expect(depot.explain("pvc/c2")).to.include("systole node label n2 search=true");
    depot.label("n2", { search: "true" }).rest();
    expect(pods.map(({ name }) => depot.where(name))).to.eql([["n1"], ["n3"], ["n2"]]);
    expect(depot.label("n2", {}).rest()).to.eql([]);
    depot.mark("n1", { state: "lost" }).rest();
    expect(depot.reason("db-0")).to.equal(
      "cannot run anywhere: n1 is offline; it waits for n1, where its volume v1 is",
    );
  });

  it("binds all of a consumer's claims or none, exchanging volumes among them", () => {
    const volumes = [volume("gold", 1, "n2", { labels: { tier: "gold" } }), volume("plain", 2, "n2"), threeDisks[0]];
    const claims = [claim("any", 1), claim("picky", 1, { selector: is("tier", "gold") })];
    const depot = new Depot({ volumes, claims, pods: [pod("p", "any picky")] });
    expect(depot.bindings()).to.eql({ any: "plain", picky: "gold" });
    expect(depot.mark("n2", { state: "offline" }).bindings()).to.eql({});
  });

  it("goes to the node with the smallest volume, and provisions only where there is none", () => {
    const classes = [{ ...LATE, provisioner: "systole/directory" }];
    const volumes = [volume("large", 9, "n1"), volume("small", 2, "n3")];
    const depot = new Depot({ classes, volumes, claims: [claim("c", 1)], pods: [pod("p", "c")] });
    expect(depot.bindings()).to.eql({ c: "small" });
    depot.change("claims", "c", { request: "10Gi" }).mark("n1", { state: "offline" });
    expect(depot.bindings()).to.eql({ c: { class: "late", node: "n2" } });
    expect(depot.commit().actions().join()).to.match(/^start volume_pvc-\S+\.create n2$/);
    expect(depot.reason("p")).to.include("has yet to be made");
  });

  it("keeps the node of a bound replica that does not run", () => {
    const volumes = [volume("v1", 30, "n1"), volume("spare", 30, "n1")];
    const claims = [claim("c0", 30), claim("c1", 30, { volumeName: "v1" })];
    const depot = new Depot({ volumes, claims, pods: replicas(apart("db"), 2) });
    depot.change("pods", "db-1", { meta: { "target-role": "Stopped" } });
    expect(depot.commit().bindings()).to.eql({});
    expect(depot.reason("db-0")).to.include("anti-affinity keeps it from db-1");
  });

  it("counts requests against declared capacity, else against the machine, and host ports", () => {
    const pods = ["a", "b", "c"].map((name) => pod(name, "", { requests: { cpu: "1500m" } }));
    const depot = new Depot({ pods }, "node n1 utilization cpu=1", 2);
    for (const node of ["n1", "n2"]) depot.mark(node, { machine: { cores: 3, memoryBytes: 2 ** 30 } });
    expect(depot.seats()).to.eql({ a: "n2", b: "n2" });
    expect(depot.explain("pod/c")).to.include("systole node utilization n1 set cpu 2");
    const container = { name: "main", ports: [{ port: 80, hostPort: 80, protocol: "TCP" }] };
    const crowd = new Depot({ pods: ["a", "b"].map((name) => pod(name, "", { container })) }, "", 1);
    expect(crowd.reason("b")).to.include("a has port 80/TCP on n1");
  });

  it("joins a pod that has its turn later", () => {
    const podAffinity = [{ selector: is("app", "db"), topologyKey: "kubernetes.io/hostname" }];
    const pods = [pod("web", "", { podAffinity, nodeName: "n3" }), pod("db", "", {}, { labels: { app: "db" } })];
    expect(new Depot({ pods }).seats()).to.eql({ web: "n3", db: "n3" });
  });

  it("leads a group to the volume of its last member", () => {
    const text = "primitives ip; primitive db ocf:systole:dummy meta claims=c; group g ip db";
    const depot = new Depot({ volumes: [threeDisks[2]], claims: [claim("c", 1)] }, text);
    expect(depot.rest()).to.have.members(["start ip n3", "start volume_v3.lock n3", "start db n3"]);
  });

  it("seats 32 replicas whose only way is the reverse of their turns", () => {
    const numbers = Array.from({ length: 32 }, (_, index) => index + 1);
    const volumes = numbers.map((n) => volume(`v${n}`, 99, `n${n}`, { labels: { rank: `${n}` } }));
    const below = (n: number) => [{ key: "rank", operator: "Lt", values: [`${34 - n}`] }];
    const claims = numbers.map((n) => claim(`c${n - 1}`, 1, { selector: below(n) }));
    const depot = new Depot({ volumes, claims, pods: replicas(apart("db"), 32) }, "", 32);
    expect(depot.bindings()).to.eql(Object.fromEntries(numbers.map((n) => [`c${n - 1}`, `v${33 - n}`])));
  });
});
