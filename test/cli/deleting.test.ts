import { expect } from "chai";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startManifestCluster } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const CLASS = `
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: scratch }
provisioner: systole/directory
parameters: { path: /srv/volumes/made }
volumeBindingMode: WaitForFirstConsumer
`;

const CLAIM_SPEC =
  "{ storageClassName: scratch, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Mi } } }";
const CONTAINERS = "[{ name: c, image: localhost/none, volumeMounts: [{ name: data, mountPath: /data }] }]";

const POD = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: notes }
spec: ${CLAIM_SPEC}
---
apiVersion: v1
kind: Pod
metadata: { name: writer }
spec:
  containers: ${CONTAINERS}
  volumes: [{ name: data, persistentVolumeClaim: { claimName: notes } }]
`;

const VOLUME = `
apiVersion: v1
kind: PersistentVolume
metadata: { name: kept }
spec: { capacity: { storage: 1Mi }, accessModes: [ReadWriteOnce], hostPath: { path: /srv/volumes/kept } }
`;

const SET = `
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  selector: { matchLabels: { app: db } }
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete }
  template: { metadata: { labels: { app: db } }, spec: { containers: ${CONTAINERS} } }
  volumeClaimTemplates: [{ metadata: { name: data }, spec: ${CLAIM_SPEC} }]
`;

describe("deleting, on a real node", () => {
  let cluster;
  let pod;
  const made = () => readdirSync(join(cluster.volumes, "made")).filter((name) => /^pvc-[\da-f-]+$/.test(name));

  before(async () => {
    cluster = await startManifestCluster(1);
    pod = cluster.save("pod.yaml", POD);
    await cluster.ok("apply", "-f", cluster.save("class.yaml", CLASS), "-f", pod, "--wait");
  });
  after(() => cluster?.stop());

  it("changes nothing in a dry run, or if one name is wrong", async () => {
    const { version } = await cluster.status();
    expect(await cluster.ok("delete", "-f", pod, "--dry-run=client")).to.include("nothing was changed");
    expect(await cluster.run("delete", "pod", "writer", "reader")).to.include({ code: 105 });
    expect(await cluster.run("delete", "pvc")).to.include({ code: 64 });
    expect(await cluster.ok("delete", "pod", "reader", "--ignore-not-found")).to.equal("");
    expect(await cluster.status()).to.include({ version });
  });

  it("says in a dry run that a claim would outlast its deletion, and who keeps it", async () => {
    const alone = await cluster.ok("delete", "pvc", "notes", "--dry-run");
    expect(alone).to.match(/Deleted, but not removed\n +claim notes +in use by writer\n/);
    expect(await cluster.ok("delete", "-f", pod, "--dry-run")).not.to.include("not removed");
  });

  it("waits out namesakes that are being deleted, and gives the new claim a new volume", async () => {
    const [old] = made();
    writeFileSync(cluster.hold, "");
    await cluster.ok("delete", "-f", pod, "--wait=false");
    const child = cluster.spawn("apply", "-f", pod, "--wait", "--verbose");
    let told = "";
    child.stderr.on("data", (data) => (told += data));
    const ended = Promise.all([text(child.stdout), once(child, "exit")]);
    await until("apply to wait", () => told.includes("removal of pod writer"));
    rmSync(cluster.hold);
    expect(await ended).to.eql(["persistentvolumeclaim/notes created\npod/writer created\n", [0, null]]);
    expect(made()).to.have.length(1).and.not.include(old);
  });

  it("fails at once on a claim that is in use, and finishes when its pod goes", async () => {
    const { code, stderr } = await cluster.run("delete", "pvc", "notes");
    expect(code).to.equal(1);
    expect(stderr).to.match(/stored, but not carried out.*writer/);
    expect(await cluster.ok("get", "pvc,pods")).to.match(/notes +Terminating.*writer +1\/1 +Running/s);
    expect(await cluster.run("apply", "-f", pod)).to.include({ code: 1 });
    await cluster.ok("delete", "pod", "writer");
    expect(made()).to.eql([]);
  });

  it("brings a set's pod back with its claim, and returns only when the set's storage is gone", async () => {
    await cluster.ok("apply", "-f", cluster.save("set.yaml", SET), "-n", "shop");
    await cluster.ok("scale", "sts/db", "-n", "shop", "--replicas=2", "--wait");
    const uids = async () =>
      (await cluster.get("pod/db-0", "pvc/data-db-0", "-n", "shop")).items.map((i) => i.metadata.uid);
    const before = await uids();
    expect(await cluster.ok("delete", "pod", "db-0", "-n", "shop")).to.equal('pod "db-0" deleted\n');
    expect((await uids()).map((uid, index) => uid === before[index])).to.eql([false, true]);

    const directories = made().map((name) => join(cluster.volumes, "made", name));
    expect(directories).to.have.length(2);
    expect(await cluster.ok("delete", "sts", "--all", "-A")).to.match(/(deleted, with its data\n.*){2}/s);
    expect(directories.filter(existsSync)).to.eql([]);
    expect(await cluster.phases("pods,pvc,pv")).to.eql({});
  });

  it("reuses a volume whose claim is still being deleted, once that has gone", async () => {
    const kept = cluster.save("kept.yaml", POD.replace("scratch", '""'));
    await cluster.ok("apply", "-f", cluster.save("volume.yaml", VOLUME), "-f", kept, "--wait");
    writeFileSync(cluster.hold, "");
    await cluster.ok("delete", "-f", kept, "--no-wait");
    const child = cluster.spawn("volume", "reuse", "kept", "--verbose");
    let told = "";
    child.stderr.on("data", (data) => (told += data));
    const ended = once(child, "close");
    await until("reuse to wait", () => told.includes("removal of claim notes") || child.exitCode !== null);
    rmSync(cluster.hold);
    expect(await ended, told).to.eql([0, null]);
    expect(await cluster.phases("pods,pvc,pv")).to.eql({ kept: "Available" });
    await cluster.ok("delete", "pv", "kept");
  });

  it("fails with the reason if storage cannot be deleted, and lets the volume be given up", async () => {
    await cluster.ok("apply", "-f", pod, "--wait");
    const [volume] = made();
    rmSync(join(cluster.volumes, "made", `.${volume}.systole-volume`));
    const { code, stderr } = await cluster.run("delete", "-f", pod);
    expect(code).to.equal(1);
    expect(stderr).to.include("was not made for this volume");
    expect(await cluster.phases("pods,pvc,pv")).to.eql({ [volume]: "Failed" });
    await cluster.ok("volume", "abandon", volume);
    expect([await cluster.phases("pv"), made()]).to.eql([{}, [volume]]);
  });
});
