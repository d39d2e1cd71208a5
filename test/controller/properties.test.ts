import { expect } from "chai";
import fc from "fast-check";
import { Rehearsal, SCORES } from "../support/rehearsal.ts";

const NODES = ["a", "b", "c"];
const text = (home: string, standby?: string) => `
  primitive db ocf:test:any op monitor interval=10s role=Promoted op monitor interval=11s
  primitive fs ocf:test:any
  primitive vm ocf:test:any meta allow-migrate=true op monitor interval=10s
  clone dbs db meta promotable=true notify=true interleave=true
  clone fss fs meta notify=true interleave=true ordered=true
  order fs-first Mandatory: fss dbs
  location lead dbs role=Promoted 100: ${home}
  location home vm 100: ${home}
  property start-failure-is-fatal=false
  ${standby ? `node ${standby} attributes standby=on` : ""}`;

const node = fc.constantFrom(...NODES);
const failing = [
  "start db",
  "promote db",
  "demote db",
  "monitor db",
  "pre-stop fs",
  "migrate_to vm",
  "migrate_from vm",
];
const trouble = fc.oneof(
  fc.record({ kind: fc.constant("move"), node, standby: fc.option(node, { nil: undefined }) }),
  fc.record({ kind: fc.constant("fail"), node, what: fc.constantFrom(...failing) }),
  fc.record({ kind: fc.constantFrom("lose", "elect", "restart", "wait"), node }),
);

function inflict(cluster: Rehearsal, { kind, node, standby, what }): void {
  const isWhole = [...cluster.machines.values()].every(({ state }) => state === "online");
  if (kind === "move") cluster.load(text(node, standby));
  if (kind === "fail") cluster.faults.set(`${what} on ${node}`, 1);
  if (kind === "lose" && isWhole) cluster.lose(node);
  if (kind === "elect") cluster.changeController();
  if (kind === "restart" && cluster.machines.get(node).state === "online") cluster.restartDaemon(node);
  if (kind === "wait") cluster.wait(20_000);
}

describe("promotion, migration and notifications, when troubles strike in the middle of them,", () => {
  it("keep one owner, and come to rest with everything running", () => {
    const troubles = fc.array(fc.tuple(fc.nat(12), trouble), { maxLength: 8 });
    const property = fc.property(troubles, (drawn) => {
      const cluster = new Rehearsal(text("a"), SCORES);
      const checkOwners = () => {
        expect(cluster.where("db")).to.not.match(/\*.*\*/);
        expect(cluster.where("vm").length, "vm runs twice").to.be.at.most(1);
      };
      cluster.settle(checkOwners);
      for (const [turns, each] of drawn) {
        inflict(cluster, each as never);
        for (let turn = 0; turn < turns; turn++) {
          cluster.step();
          checkOwners();
        }
      }
      cluster.settle(checkOwners);
      for (const [name, { state }] of cluster.machines) if (state === "lost") cluster.fence(name);
      cluster.faults.clear();
      cluster.wait(20_000).settle(checkOwners);
      expect(cluster.look().plan.actions).to.eql([]);
      expect(cluster.where("db")).to.include("*");
      expect(cluster.where("vm")).to.have.length(1);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
});
