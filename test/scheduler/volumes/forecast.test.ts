import { expect } from "chai";
import { forecast } from "../../../src/client/simulation/forecast.ts";
import { Depot, pod, volume } from "./depot.ts";

describe("a forecast with claims", () => {
  it("makes a set's pods, binds their claims and starts them in order", () => {
    const claimTemplates = [{ name: "data", request: "1Gi", accessModes: ["ReadWriteOnce"], storageClass: "late" }];
    const sets = [{ name: "db", replicas: 2, selector: [], template: { spec: pod("db").spec }, claimTemplates }];
    const depot = new Depot({ sets, volumes: [volume("v2", 1, "n2"), volume("v3", 1, "n3")] });
    const { configuration, now } = depot;
    const { bindings, actions, later, settles } = forecast({
      configuration,
      status: depot.status(),
      now,
      warnings: [],
    });
    expect(bindings).to.eql([
      { claim: "data-db-0", volume: "v2" },
      { claim: "data-db-1", volume: "v3" },
    ]);
    const starts = [actions, ...later].flat().filter(({ action }) => action === "start");
    expect(starts.map(({ resource }) => resource)).to.eql(["volume_v2.lock", "db-0", "volume_v3.lock", "db-1"]);
    expect(settles).to.equal(true);
  });
});
