import { expect } from "chai";
import { coveredBy, requiredOf } from "../../../src/cib/inventory/budgets.ts";
import { lower } from "../../../src/cib/inventory/lower.ts";
import { Budget } from "../../../src/cib/inventory/workload-schema.ts";
import { budgetStatus } from "../../../src/formats/kubernetes/print-status.ts";
import { claim, Depot, is, pod, volume } from "../../scheduler/volumes/depot.ts";

const budget = (fields: object) => Budget.parse({ name: "budget", ...fields });

describe("a disruption budget", () => {
  const labels = { app: "db" };
  const pods = [pod("p", "c", {}, { labels }), pod("q"), pod("p", "", {}, { labels, namespace: "shop" })];
  const inventory = { pods, volumes: [volume("v", 1)], claims: [claim("c", 1)] };

  it("covers the pods of its namespace, and ordinary resources only if it names their labels", () => {
    const { configuration } = new Depot(inventory, "primitives a b x; group g a b; clone all g").commit();
    const cases: [object, string[]][] = [
      [{}, []],
      [{ selector: [] }, ["p", "q"]],
      [{ selector: is("app", "db") }, ["p"]],
      [{ selector: is("app", "db"), namespace: "shop" }, ["shop_p"]],
      [{ selector: is("systole/resource", "x", "a") }, ["a", "x"]],
      [{ selector: is("systole/group", "g") }, ["a", "b"]],
      [{ selector: is("systole/clone", "all") }, ["a", "b"]],
      [{ selector: is("systole/clone", "all"), namespace: "shop" }, []],
      [{ selector: [{ key: "systole/resource", operator: "Exists", values: [] }] }, ["a", "b", "x"]],
    ];
    for (const [fields, covered] of cases) {
      for (const form of [configuration, lower(configuration)])
        expect(coveredBy(form, budget(fields)), JSON.stringify(fields)).to.have.members(covered);
    }
  });

  it("rounds both kinds of percentage up", () => {
    const shares = [{}, { minAvailable: 9 }, { minAvailable: "50%" }, { maxUnavailable: "1%" }, { maxUnavailable: 9 }];
    expect(shares.map((share) => requiredOf(budget(share), 7))).to.eql([0, 9, 4, 6, 0]);
  });

  it("counts each instance of a clone in its status", () => {
    const instances = [
      { node: "n1", role: "Promoted" },
      { node: "n2", role: "Unpromoted" },
      { node: "n3", role: "Unpromoted", failed: true as const },
    ];
    const overview = { resources: [{ id: "db", clone: "c", wanted: 4, instances }] };
    const covering = budget({ selector: is("systole/clone", "c"), minAvailable: 1 });
    expect(budgetStatus(covering, { inventory: new Depot({}).inventory, overview })).to.eql({
      expectedPods: 4,
      currentHealthy: 2,
      desiredHealthy: 1,
      disruptionsAllowed: 1,
    });
  });
});
