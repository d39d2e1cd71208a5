import { expect } from "chai";
import { createRequire } from "node:module";
import type * as Api from "../../src/library/api.d.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";

const MANIFEST = `
apiVersion: v1
kind: PersistentVolume
metadata: { name: spare }
spec: { capacity: { storage: 1Gi }, accessModes: [ReadWriteOnce], hostPath: { path: /srv/spare } }`;

describe("the built library, on a cluster", function () {
  this.timeout(180_000);
  let local: Cluster;
  let library: typeof Api;
  let cluster: Api.Cluster;
  const failureOf = (call: Promise<unknown>) =>
    call.then(
      () => expect.fail("It succeeded."),
      (error) => error,
    );
  const idsNow = async () => (await cluster.configuration()).resources.map(({ id }) => id);

  before(async () => {
    local = await startCluster({ configuration: "property node-timeout=10s" });
    library = createRequire(import.meta.url)("systole");
    cluster = await library.connect({ dir: local.dir });
  });
  after(async () => {
    cluster?.close();
    await local?.stop();
  });

  it("edits, waits, and tells what happened and why", async () => {
    const edit = await cluster.edit("primitive db ocf:systole:dummy params delay=300ms");
    expect(edit).to.eql({
      version: edit.version,
      change: `v${edit.version}`,
      changes: ["added primitive db"],
      warnings: [],
    });
    const { resources } = await cluster.wait({ resource: "db", state: "started" });
    const [{ node }] = resources.find(({ id }) => id === "db").instances;
    expect((await cluster.explain("db"))[0].summary).to.include(`db runs on ${node}`);
    await cluster.wait();
    expect((await cluster.history("db")).map(({ action }) => action)).to.include("start");
    const { actions } = await cluster.simulate({ nodeFail: [node] });
    expect(actions.find(({ action }) => action === "fence")).to.include({ node });
  });

  it("fails a wait at once when it cannot end well", async () => {
    expect(await failureOf(cluster.wait({ resource: "db", state: "stopped" }))).to.include({ kind: "failed" });
    expect(await failureOf(cluster.wait({ resource: "bd", state: "started" }))).to.include({ kind: "no-such-object" });
  });

  it("takes manifests and XML, and a function that changes nothing leaves all of it as it is", async () => {
    await cluster.edit(MANIFEST);
    await cluster.edit('<primitive id="x" class="ocf" provider="systole" type="dummy"/>');
    const before = await cluster.configuration();
    expect(before.inventory.volumes.map(({ name }) => name)).to.eql(["spare"]);
    expect(await idsNow()).to.include("x");
    expect((await cluster.edit((configuration) => configuration)).changes).to.eql([]);
    expect(await cluster.configuration()).to.eql(before);
  });

  it("loses none of several edits at once, even of functions that change their argument", async () => {
    const names = ["t1", "t2", "t3", "t4", "t5"];
    const tagging = (id: string) => (configuration: Api.Configuration) => {
      configuration.tags.push({ id, members: ["db"] });
      return configuration;
    };
    await Promise.all(names.map((id) => cluster.edit(tagging(id))));
    expect((await cluster.configuration()).tags.map(({ id }) => id)).to.have.members(names);
  });

  const REFUSED = {
    "an async function": [async (configuration) => configuration, "usage"],
    "a function that returns nothing": [() => undefined, "usage"],
    "a function that returns a part": [({ tags }) => ({ tags: tags.slice(0, 0) }), "usage"],
    "a result of the wrong shape": [(configuration) => ({ ...configuration, resources: [{ id: "a" }] }), "invalid"],
    "a result that makes no sense": [(whole) => ({ ...whole, tags: [{ id: "t", members: ["none"] }] }), "invalid"],
    "a text with a mistake": ["primitive ok ocf:systole:dummy\nprimitiv b", "unreadable"],
    "a configuration for a text": [{ resources: [] }, "usage"],
  };
  for (const [what, [change, kind]] of Object.entries(REFUSED)) {
    it(`refuses ${what}, and changes nothing`, async () => {
      const before = await cluster.configuration();
      expect(await failureOf(cluster.edit(change)))
        .to.be.instanceOf(library.SystoleError)
        .and.include({ kind });
      expect(await cluster.configuration()).to.eql(before);
    });
  }

  it("replaces the whole configuration, but not with nothing", async () => {
    expect(await failureOf(cluster.edit("", { replace: true }))).to.include({ kind: "unreadable" });
    await cluster.edit("primitive only ocf:systole:dummy\nproperty node-timeout=10s", { replace: true });
    expect(await idsNow()).to.have.members(["local-power", "only"]);
  });

  it("on closing, finishes an edit, fails a wait, and refuses more", async () => {
    const other = await library.connect({ dir: local.dir });
    const [edit, wait] = [other.edit("primitive last ocf:systole:dummy"), failureOf(other.wait())];
    other.close();
    expect((await edit).changes).to.eql(["added primitive last"]);
    expect((await wait).message).to.include("Interrupted");
    expect(await failureOf(other.status())).to.include({ kind: "usage" });
  });

  it("outlasts the loss of the node that it talks through", async () => {
    await cluster.wait();
    await local.ok("local", "kill", "node1");
    const { nodes } = await cluster.wait();
    expect(nodes.find(({ name }) => name === "node1").state).to.equal("offline");
    expect((await cluster.edit("primitive later ocf:systole:dummy")).changes).to.eql(["added primitive later"]);
  });
});
