import { expect } from "chai";
import { concernsOf, verdictOf } from "../../src/dashboard/model/attention.ts";
import { holdingsOf } from "../../src/dashboard/model/locks.ts";
import { failure, node, resource, status } from "./samples.ts";

describe("what needs attention on the dashboard", () => {
  it("is nothing while a resource is stopped on purpose", () => {
    const calm = status({ resources: [resource("db", { instances: [], disabled: true })] });
    expect(verdictOf(calm, concernsOf(calm))).to.deep.equal({ label: "All is well", tone: "good" });
  });

  it("is the worst first, and a lost node rather than each resource on it", () => {
    const troubled = status({
      warnings: ["fencing is off"],
      nodes: [node("node1", { state: "offline" }), node("node2", { state: "lost", holds: ["web"] })],
      resources: [
        resource("web", { instances: [{ node: "node2", role: "Started", lost: true }] }),
        resource("mail", { failures: [failure("node1")] }),
        resource("db", { instances: [], reason: "cannot run anywhere", failures: [failure("node1")] }),
      ],
    });
    const concerns = concernsOf(troubled);
    const titles = ["node2 is lost", "db is down", "node1 is offline", "mail failed earlier", "Warning"];
    expect(concerns.map(({ title }) => title)).to.deep.equal(titles);
    expect(verdictOf(troubled, concerns)).to.deep.equal({ label: "5 things need attention", tone: "bad" });
  });

  it("is a stranger's lock before the cluster's own, which has one line for all its kinds", () => {
    const own = { volume: "a", holder: "node1", standing: "held", since: new Date(0).toISOString() };
    const locks = [own, own, { volume: "b", holder: "host7", standing: "foreign", why: "not ours" }];
    const unread = [
      { id: "a", why: "node3 is down" },
      { id: "d", node: "node3", why: "it is offline" },
    ];
    expect(
      holdingsOf({ locks, free: ["c"], unread }, 180_000).map(({ volume, text }) => `${volume} ${text}`),
    ).to.deep.equal([
      "b foreign lock of host7: not ours",
      "d not read on node3: it is offline",
      "a held by node1 for 3 min",
      "c free",
    ]);
  });
});
