// It waits out the 10 s after which a keeper deposes a primary that is no keeper.
import { expect } from "chai";
import { until } from "../support/until.ts";
import { prepareKeepers, type Keepers } from "../servers/keepers.ts";

describe("the replicated store, when two of three keepers leave at once", () => {
  let keepers: Keepers;

  before(async () => {
    keepers = await prepareKeepers(3);
    await Promise.all(keepers.machines.map((machine) => machine.start()));
  });

  after(() => keepers.close());

  it("passes to the last one, though that has not heard of the second removal and has no majority", async () => {
    const primary = await keepers.settled();
    const [leaver, last] = keepers.machines.filter((machine) => machine !== primary);
    await keepers.connect(primary).call("SET", "history", "kept");
    await until("the write to spread", async () => (await last.copy()).offset >= (await primary.copy()).offset);

    keepers.setMembers([last], [leaver]);
    await until("the leaver to stop its servers", () => leaver.servers.length === 0);
    await primary.crash();
    keepers.setMembers([leaver, last], [last]);

    expect(await keepers.settled([last])).to.equal(last);
    await keepers.connect(leaver).call("SET", "ledger", "without the leaver");
    expect(await keepers.connect(last).call("MGET", "history", "ledger")).to.deep.equal(["kept", "without the leaver"]);
  });
});
