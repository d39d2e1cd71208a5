import { expect } from "chai";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readAddress } from "../../src/store/address.ts";
import { until } from "../support/until.ts";
import { prepareKeepers, type Keepers, type Machine } from "./keepers.ts";

describe("the replicated store, as members come and go", () => {
  let keepers: Keepers;
  let store: ReturnType<Keepers["connect"]>;
  let [a, b, c, d]: Machine[] = [];

  const knowsOnly = (members: Machine[], quorum: number) =>
    until("the Sentinels to know the keepers, and nobody else", async () => {
      for (const member of members) {
        const { fields } = (await member.view()).monitored;
        const counts = ["quorum", "num-other-sentinels", "num-slaves"].map((field) => Number(fields.get(field)));
        expect(counts).to.deep.equal([quorum, members.length - 1, members.length - 1]);
        expect(readAddress(member.dir).url.match(/\d{5}/g).map(Number)).to.deep.equal(
          members.map(({ site }) => site.sentinelPort),
        );
      }
      return true;
    });

  before(async () => {
    keepers = await prepareKeepers(4, 1);
    [a, b, c, d] = keepers.machines;
    await a.start();
    store = keepers.connect(a);
    await store.call("SET", "history", "kept");
  });

  afterEach(async () => expect(await store.call("GET", "history")).to.equal("kept"));
  after(() => keepers.close());

  it("stays on loopback until there is an applicant, and then opens under a live connection", async () => {
    expect(readAddress(a.dir).url).to.match(/^redis:\/\/.*@127\.0\.0\.1/);
    expect(a.server("sentinel")).to.equal(undefined);
    a.show({ ...a.ledger, applicants: [{ name: b.name, life: 1, site: b.site, ticket: "ticket" }] });
    await a.keeper.opened();
    expect(await keepers.connect(b).call("GET", "history")).to.equal("kept");
  });

  it("runs on the first three of four members", async () => {
    keepers.setMembers([a, b, c, d]);
    await Promise.all([b, c, d].map((machine) => machine.start()));
    await keepers.settled([a, b, c]);
    await knowsOnly([a, b, c], 2);
    expect(d.servers).to.be.empty;
    expect(await keepers.connect(d).call("GET", "history")).to.equal("kept");
  });

  it("leaves its servers to the next daemon, which adopts them as they are", async () => {
    const [earlier, pids] = [b.keeper, b.servers.map(({ pid }) => pid)];
    await b.start();
    expect(b.log.slice(-2).join()).to.match(/Adopted.*Adopted/);
    expect(b.servers.map(({ pid }) => pid)).to.deep.equal(pids);
    await Promise.all([earlier.stop(), b.stop()]);
    await b.start();
  });

  it("forgets a keeper that was removed while it ran, and fails over among the new ones", async () => {
    keepers.setMembers([a, b, d], [a, b, d]);
    await until("the removed Sentinel to make itself known again", async () => {
      return (await a.view()).monitored.fields.get("num-other-sentinels") === "3";
    });
    await c.crash();
    await knowsOnly([a, b, d], 2);
    const primary = await keepers.settled([a, b, d]);
    await primary.crash();
    await store.call("SET", "after", "failover");
    await primary.start();
  });

  it("shrinks to two and to one, with the primary's node leaving each time", async () => {
    let members = [a, b, d];
    while (members.length > 1) {
      const leaver = await keepers.settled(members);
      members = members.filter((member) => member !== leaver);
      keepers.setMembers(members);
      await until("the leaver to erase its copy", () => !existsSync(join(leaver.dir, "redis")));
      expect(leaver.servers).to.be.empty;
      await knowsOnly(members, members.length);
    }
    expect(await keepers.settled(members)).to.equal(members[0]);
  });
});
