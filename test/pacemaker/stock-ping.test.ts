import { expect } from "chai";
import { addressOf } from "../machines/lab.ts";
import { useSite } from "./site.ts";

const ADDRESS = "10.200.0.102";

describe("the stock ping agent and a location rule", function () {
  const site = useSite(this, "ping");
  const pingd = async (node: string) => (await site.systole("node", "status-attr", node, "show", "pingd")).trim();
  const heldBy = (what: string, isRight: (holders: string[]) => boolean) =>
    site.until(what, async () => isRight(await site.holdersOf(ADDRESS)));
  /** The gateway falls silent for these machines alone. They still reach each other. */
  const loseUplink = (...nodes: string[]) =>
    site.sh("bridge", `nft add rule ip gateway input ip saddr { ${nodes.map(addressOf).join(", ")} } drop`);

  it("start the service at home", async () => {
    await site.sh(
      "bridge",
      "nft 'add table ip gateway; add chain ip gateway input { type filter hook input priority 0; }'",
    );
    await site.loadExample("uplink.crm");
    await heldBy("node1 to have the address", (holders) => holders.join() === "node1");
  });

  it("move it off a node that has lost its uplink, and say why", async () => {
    await loseUplink("node1");
    await heldBy("another node to have the address", (holders) => holders.length === 1 && holders[0] !== "node1");
    expect(await pingd("node1")).to.match(/\b0$/);
    expect(await site.systole("explain", "site")).to.include("site-needs-uplink");
  });

  it("stop it when no node has one", async () => {
    await loseUplink("node2", "node3");
    await heldBy("no node to have the address", (holders) => holders.length === 0);
  });

  it("bring it home with the uplink, with nothing failed or fenced", async () => {
    await site.sh("bridge", "nft flush chain ip gateway input");
    await heldBy("node1 to have the address", (holders) => holders.join() === "node1");
    expect((await site.cluster.status()).resources.flatMap(({ failures }) => failures)).to.eql([]);
    expect(site.cluster.lab.record.whole.entries({ kind: "fencing" })).to.eql([]);
  });

  it("stop it when the agent is stopped and takes its attribute away", async () => {
    await site.systole("resource", "stop", "uplink-clone");
    await heldBy("no node to have the address", (holders) => holders.length === 0);
  });
});
