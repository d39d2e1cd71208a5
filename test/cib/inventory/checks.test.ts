import { expect } from "chai";
import type { Configuration } from "../../../src/cib/configuration.ts";
import { formatProblem } from "../../../src/cib/problem.ts";
import { validate } from "../../../src/cib/validate.ts";
import { clone, configuration, location, order, primitive, sets } from "../build.ts";
import { bound, claim, on, pod, statefulSet, stocked, volume } from "./samples.ts";

const user = primitive("db", { meta: { claims: "data" } });
const unfenced = { properties: sets({ "stonith-enabled": "false" }) };
const path = (type: string, rest: object = {}) => ({ source: { type, path: "/srv/same" }, ...rest });
const image = (options = {}) => ({ source: { type: "rbd", image: "db", options } });
const two = (a: object, b: object, rest = {}) => stocked({ volumes: [volume("a", a), volume("b", b)] }, rest);
const zone = (name: string) => ({ nodeAffinity: [[{ key: name, operator: "Exists" }]] });
const labelled = (name: string, labels: Record<string, string>) => ({ name, attributes: [], utilization: [], labels });
const annotated = (annotations: object) => stocked({ pods: [pod("web", {}, {}, { annotations })] });
const doubling = Array.from({ length: 60 }, (_, n) => ({ name: `V${n}`, value: `x$(V${n - 1})$(V${n - 1})` }));
const web = { sets: [statefulSet("web", { replicas: 2 })] };

const REFUSED: Record<string, [Configuration, RegExp]> = {
  "a quantity": [stocked({ claims: [claim("a", { request: "30GB" })] }), /"30GB".*Did you mean "30G" or "30Gi"/],
  "a name": [stocked({ volumes: [volume("a b", { uid: "a" })] }), /"a b" cannot be used as a name/],
  "a name too long for an id": [stocked({ volumes: [volume("a".repeat(115), { uid: "a" })] }), /limit of 114/],
  "a uid that leaves its directory": [stocked({ volumes: [volume("a", { uid: "../x" })] }), /cannot be a uid/],
  "one claim twice": [stocked({ claims: [claim("a"), claim("a")] }), /Claim a is defined more than once/],
  "a path that leads up": [stocked({ claims: [claim("a", { mountPoint: "/srv/../etc" })] }), /as a path/],
  "a mount over the root": [stocked({ claims: [claim("a", { mountPoint: "//." })] }), /root directory/],
  "a local volume on no node": [stocked({ volumes: [volume("a", path("local"))] }), /which node/],
  "a shared device without fencing": [
    stocked({ volumes: [volume("a", path("block", on("n1", "n2")))] }, unfenced),
    /only fencing keeps it to one writer/,
  ],
  "one path, spelled twice": [two(path("shared"), { source: { type: "shared", path: "/srv//same/" } }), /same path/],
  "one path on one host": [two(path("local", on("n1", "n2")), path("local", on("n2"))), /same path as the volume a/],
  "one path on a node with both labels": [
    two(path("local", zone("x")), path("local", zone("y")), { nodes: [labelled("n1", { x: "", y: "" })] }),
    /same path/,
  ],
  "one image": [two({ ...image(), ...on("n1") }, { ...image({ user: "b" }), ...on("n2") }), /same image/],
  "a binding across volume modes": [stocked(bound(image(), { volumeMode: "Block" })), /volumeMode Block/],
  "a class that would provision nonsense": [
    stocked({ classes: [{ name: "c", provisioner: "systole/rbd", parameters: { map: "ndb" } }] }),
    /StorageClass c: "ndb".*"nbd"/,
  ],
  "claims in a clone": [stocked(bound(), { resources: [clone("c", user)] }), /db is in the clone c/],
  "claims by default": [configuration({ resourceDefaults: sets({ claims: "data" }) }), /cannot have a default/],
  "the cluster's parameter": [
    configuration({ resources: [primitive("db", { params: { systole_volumes: "a" } })] }),
    /cluster's to set/,
  ],
  "the id of a pod to come": [
    stocked(web, { resources: [primitive("web-1")] }),
    /StatefulSet web needs the id "web-1"/,
  ],
  "the name of a set's pod": [stocked({ ...web, pods: [pod("web-0")] }), /name of a pod of StatefulSet web/],
  "the id of a part": [stocked(bound(), { resources: [primitive("volume_x.lock")] }), /kept for the parts/],
  "a constraint on a part": [
    stocked(bound(), { resources: [user], constraints: [location("l", "volume_disk.lock")] }),
    /no resource "volume_disk.lock"/,
  ],
  "a cycle among pods to come": [
    stocked(web, { constraints: [order("o", "web-0", "web-1"), order("p", "web-1", "web-0")] }),
    /closes a cycle/,
  ],
  "a billion replicas": [stocked({ sets: [statefulSet("web", { replicas: 1e9 })] }), /1000000000 pods.*limit is 5000/],
  "a selector that misses its template": [
    stocked({ sets: [statefulSet("web", { selector: [{ key: "app", operator: "In", values: ["web"] }] })] }),
    /selects "app=web"/,
  ],
  "a mount of no volume": [
    stocked({ pods: [pod("web", { mounts: [{ volume: "d", path: "/d" }] })] }),
    /no such volume/,
  ],
  "an environment that explodes": [stocked({ pods: [pod("web", { env: doubling })] }), /Pod web.*pod_env is larger/],
  "an agent outside its directory": [annotated({ "systole/agent": "ocf:x:../../sh" }), /Pod web.*not an agent's name/],
  "an agent's name that does not read": [annotated({ "systole/agent": "a::b" }), /not an agent's name/],
  "a start timeout": [annotated({ "systole/start-timeout": "soon" }), /Pod web: "soon"/],
  "both halves of a budget": [stocked({ budgets: [{ name: "b", minAvailable: 1, maxUnavailable: 1 }] }), /has both/],
  "a node's label": [configuration({ nodes: [labelled("n1", { disk: "very fast" })] }), /value of the label disk/],
  "another node's host name": [
    configuration({ nodes: [labelled("n1", {}), labelled("n2", { "kubernetes.io/hostname": "n1" })] }),
    /n2: another node has/,
  ],
};

const many = { accessModes: ["ReadWriteMany"] };
const ACCEPTED: Record<string, Configuration> = {
  "a bound claim with a consumer": stocked(bound(image()), { resources: [user] }),
  "one path on two hosts": two(path("local", on("n1")), path("local", on("n2"))),
  "one path for many, twice": two(path("shared", many), path("shared", many)),
  "the path of a volume that is being deleted": two(path("shared", { deleting: true }), path("shared")),
  "one host's device without fencing": stocked({ volumes: [volume("a", path("block", on("n1")))] }, unfenced),
  "a constraint on a pod to come": stocked(web, { constraints: [location("l", "web-1")] }),
  "a class that provisions": stocked({ classes: [{ name: "c", provisioner: "systole/directory" }] }),
};

describe("the validation of an inventory", () => {
  for (const [name, [given, message]] of Object.entries(REFUSED)) {
    it(`refuses ${name}`, () => {
      const errors = validate(given).filter(({ severity }) => severity === "error");
      expect(errors.map(formatProblem)[0]).to.match(message);
    });
  }

  for (const [name, given] of Object.entries(ACCEPTED)) {
    it(`accepts ${name}`, () => {
      expect(validate(given).map(formatProblem)).to.eql([]);
    });
  }

  it("says which object and which word a problem is about", () => {
    const [problem] = validate(stocked({ claims: [claim("a", { namespace: "shop", request: "30GB" })] }));
    expect(problem?.subject).to.eql({ id: "PersistentVolumeClaim shop/a", word: "30GB" });
  });

  it("warns of a mount of an image that is not mapped, before its claim is bound", () => {
    const volumes = [{ name: "v", type: "claim", claim: "data" }];
    const pods = [pod("web", { mounts: [{ volume: "v", path: "/data" }] }, { volumes })];
    const problems = (map) =>
      validate(stocked({ volumes: [volume("a", image({ map }))], claims: [claim("data")], pods })).map(formatProblem);
    expect(problems("none").join()).to.match(/^warning: Pod web: .* not mounted, .*"\/data"/);
    expect(problems("krbd")).to.eql([]);
  });

  it("only warns of what the cluster's own edits can bring about", () => {
    const mounted = { mountPoint: "/srv/db" };
    const given = stocked({ claims: [claim("date", mounted), claim("logs", mounted)] }, { resources: [user] });
    expect(validate(given).map(formatProblem)).to.eql([
      'warning: db: there is no claim "data". Did you mean "date"?',
      "warning: PersistentVolumeClaim logs has the same mount point as date. Keep their consumers on different nodes.",
    ]);
  });
});
