import { expect } from "chai";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startManifestCluster } from "../support/manifests.ts";

const MANIFEST = `
apiVersion: v1
kind: PersistentVolume
metadata: { name: disk }
spec: { capacity: { storage: 1Gi }, accessModes: [ReadWriteOnce], hostPath: { path: /srv/volumes/disk } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations: { systole/agent: "ocf:systole:process" }
spec:
  volumes: [{ name: d, persistentVolumeClaim: { claimName: data } }]
  containers:
    - name: main
      env: [{ name: NODE, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }]
      command: [sh, -c, "echo $(NODE) > /srv/volumes/disk/where; exec sleep 600"]
`;

describe("a pod, as a resource", () => {
  it("is followed, moved, stopped and restarted like any other, and its volume goes with it", async () => {
    const cluster = await startManifestCluster();
    try {
      const { ok, locate } = cluster;
      const places = () => Promise.all(["web", "address"].map(locate));
      await ok("apply", "--wait", "-f", cluster.save("pod.yaml", MANIFEST));
      await cluster.load("primitive address ocf:systole:dummy\ncolocation together inf: address web");
      const target = (await locate("web")) === "node1" ? "node2" : "node1";
      expect(await ok("resource", "move", "web", target, "--dry-run")).to.include("volume_disk.lock");

      await ok("resource", "move", "web", target);
      await ok("resource", "restart", "web");
      await ok("wait");
      expect(await places()).to.eql([target, target]);
      expect(readFileSync(join(cluster.volumes, "disk/where"), "utf8")).to.equal(`${target}\n`);
      for (const shown of [[], ["xml", "--status"]]) {
        expect((await ok("configure", "show", ...shown)).split("<status")[0]).not.to.include("volume_disk");
      }

      await ok("resource", "stop", "web");
      expect(await places()).to.eql([undefined, undefined]);
      expect(() => readFileSync(join(cluster.volumes, ".disk.systole-owner"))).to.throw("ENOENT");
    } finally {
      await cluster.stop();
    }
  });
});
