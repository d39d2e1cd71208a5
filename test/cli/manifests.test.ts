import { expect } from "chai";
import { startManifestCluster } from "../support/manifests.ts";
import { until } from "../support/until.ts";

describe("the example manifests, on real nodes", () => {
  let cluster;
  before(async () => (cluster = await startManifestCluster()));
  after(() => cluster?.stop());

  const apply = (file) => cluster.ok("apply", "-f", file, "--wait");

  it("refuses a mistaken quantity, and stores nothing", async () => {
    const { code, stderr } = await cluster.run("apply", "-f", cluster.input("mistake-quantity.yaml"));
    expect(code).to.be.oneOf([65, 78]);
    expect(stderr).to.match(/mistake-quantity.yaml:22:.*30GB.*30Gi?/);
    expect(await cluster.phases("pv,pvc")).to.eql({});
  });

  it("keeps the binding of an exported list", async () => {
    const file = cluster.input("kubectl-list.yaml");
    expect(await apply(file)).to.include("persistentvolumeclaim/archive created\n");
    expect(await cluster.phases("pv,pvc")).to.eql({
      "archive-large": "Bound",
      "archive-small": "Available",
      archive: "Bound",
    });
    expect(await cluster.ok("get", "pvc", "-n=records")).to.match(/^archive +Bound +archive-large +50Gi +RWO/m);
    const exported = cluster.save("exported.yaml", await cluster.ok("get", "pv,pvc", "-A", "-o", "yaml"));
    for (const again of [file, exported]) expect(await apply(again)).to.match(/^(\S+ unchanged\n){3}$/);
    await cluster.ok("delete", "-f", file);
    expect(await cluster.phases("pv,pvc")).to.eql({});
  });

  it("says why a claim is too large, and binds it once it is mended", async () => {
    await apply(cluster.input("claim-too-large.yaml"));
    const description = await cluster.ok("describe", "pvc", "metrics");
    expect(description).to.match(/Status: +Pending/);
    expect(description).to.match(/metrics-disk.*20Gi.*30Gi/);
    expect(description).to.match(/backup-disk.*slow/);
    expect(await cluster.ok("status")).to.match(/pvc\/metrics +\S/);
    const mended = cluster.input("claim-too-large.yaml", (text) => text.replace("30Gi", "20Gi"));
    expect(await apply(mended)).to.include("persistentvolumeclaim/metrics configured\n");
    expect((await cluster.get("pvc/metrics")).spec.volumeName).to.equal("metrics-disk");
    await cluster.ok("delete", "-f", mended);
  });

  it("hands a released volume on only when told to", async () => {
    const file = cluster.input("released-volume.yaml");
    await apply(file);
    expect(await cluster.phases("pv,pvc")).to.eql({ "uploads-disk": "Released", uploads: "Pending" });
    expect(await cluster.ok("explain", "uploads")).to.match(/earlier claim.*systole volume reuse uploads-disk/s);
    await cluster.ok("volume", "reuse", "uploads-disk", "--wait");
    expect(await cluster.phases("pv,pvc")).to.eql({ "uploads-disk": "Bound", uploads: "Bound" });
    await cluster.ok("delete", "-f", file);

    await apply(cluster.input("released-volume.yaml", (text) => text.replace(/ +uid:.*\nstatus:\n.*\n/, "")));
    expect(await cluster.phases("pv,pvc")).to.eql({ "uploads-disk": "Bound", uploads: "Bound" });
    await cluster.ok("delete", "-f", file);
  });

  it("runs a set that has a budget", async () => {
    const file = cluster.input("budget-never-allows.yaml");
    await apply(file);
    expect(await cluster.ok("get", "all,pdb")).to.match(
      /pod\/broker-0 +1\/1 +Running.*broker +1\/1.*broker-budget +1/s,
    );
    await cluster.ok("delete", "-f", file);
    expect((await cluster.get("all,pdb")).items).to.eql([]);
  });

  it("binds local volumes as their nodes are labelled, and waits for a node that dies", async () => {
    const { code, stderr } = await cluster.run("apply", "-f", cluster.input("search-local-volumes.yaml"), "--wait");
    expect(code).to.equal(0);
    expect(stderr.match(/\bService\b/g)).to.have.length(1);
    const all = async (kind) => Object.values(await cluster.phases(kind)).sort();
    expect(await all("pv,pvc")).to.eql([...Array(3).fill("Available"), ...Array(3).fill("Pending")]);
    expect(await cluster.ok("explain", "persistentvolumeclaim/data-search-0")).to.include("search-logging=true");

    for (const node of ["node1", "node2"]) await cluster.ok("node", "label", node, "search-logging=true", "--wait");
    expect(await all("pvc")).to.eql(["Bound", "Bound", "Pending"]);

    await cluster.ok("node", "label", "node3", "search-logging=true", "--wait");
    const [pods, claims] = [(await cluster.get("pods")).items, (await cluster.get("pvc")).items];
    expect(pods.map(({ status }) => status.phase)).to.eql(Array(3).fill("Running"));
    const nodes = pods.map(({ spec }) => spec.nodeName);
    expect(claims.map(({ spec }) => spec.volumeName.replace("search-pv-", "node"))).to.eql(nodes);
    expect([...nodes].sort()).to.eql(["node1", "node2", "node3"]);
    expect(await cluster.ok("status"))
      .to.match(/search-0 .*Started .*volume search-pv-\d/)
      .and.not.include(".lock");

    const { controller } = await cluster.status();
    const victim = nodes.findLastIndex((node) => node !== controller);
    await cluster.ok("local", "kill", nodes[victim]);
    await until("the fence", async () => (await cluster.locate(`search-${victim}`)) === undefined);
    expect(await cluster.ok("explain", `search-${victim}`)).to.match(new RegExp(`^.*${nodes[victim]}`));

    await cluster.ok("volume", "abandon", claims[victim].spec.volumeName);
    expect(await all("pv,pvc")).to.eql([...Array(4).fill("Bound"), "Pending"]);
  });
});
