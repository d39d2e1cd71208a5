import { expect } from "chai";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../support/until.ts";
import { prepareKeepers, type Keepers, type Machine } from "./keepers.ts";

describe("the replicated store, when machines fail", () => {
  let keepers: Keepers;
  let store: ReturnType<Keepers["connect"]>;
  let primary: Machine;
  let others: Machine[];

  before(async () => {
    keepers = await prepareKeepers(3);
    await Promise.all(keepers.machines.map((machine) => machine.start()));
    store = keepers.connect(keepers.machines[0]);
    await store.call("SET", "history", "kept");
  });

  beforeEach(async () => {
    await Promise.all(keepers.machines.filter(({ keeper }) => !keeper).map((machine) => machine.start()));
    primary = await keepers.settled();
    others = keepers.machines.filter((machine) => machine !== primary);
    await until("every copy to be filled", async () =>
      (await Promise.all(others.map((one) => one.copy()))).every(({ priority }) => priority === 100),
    );
  });

  afterEach(async () => expect(await store.call("GET", "history")).to.equal("kept"));
  after(() => keepers.close());

  it("leaves a frozen primary, which follows the new one when it wakes", async () => {
    primary.signal("SIGSTOP");
    await store.call("SET", "meanwhile", "written");
    const successor = await keepers.settled(others);
    primary.signal("SIGCONT");
    expect(await keepers.settled()).to.equal(successor);
    expect(primary.log.at(-1)).to.include(`follows 127.0.0.1:${successor.site.storePort}`);
    expect(await store.call("GET", "meanwhile")).to.equal("written");
  });

  it("keeps a primary that restarts with damaged files from emptying the others", async () => {
    await primary.crash();
    writeFileSync(join(primary.dir, "redis/appendonlydir/appendonly.aof.manifest"), "rubbish\n");
    writeFileSync(join(primary.dir, "sentinel/sentinel.conf"), "sentinel monitor \0\0\0");
    await primary.start();
    expect(await keepers.settled()).not.to.equal(primary);
    expect(primary.log.join("\n")).to.include("data is damaged");
  });

  it("serves a minority from a stand-in, which gives way when the primary is back", async () => {
    const [survivor, lost] = others;
    await Promise.all([primary.crash(), lost.crash()]);
    await keepers.connect(survivor).call("SET", "history", "forked");
    expect(survivor.log.at(-1)).to.include("stands in");
    await primary.start();
    expect(await keepers.settled([primary, survivor])).to.equal(primary);
    await until("the stand-in to be left", () => store.connection.primary?.port === primary.site.storePort);
  });

  it("agrees on one primary when two were named in one epoch", async () => {
    await Promise.all(keepers.machines.map((machine) => machine.crash()));
    const [first, , last] = keepers.machines;
    for (const machine of keepers.machines) {
      const file = join(machine.dir, "sentinel/sentinel.conf");
      const text = readFileSync(file, "utf8")
        .replace(/^(sentinel monitor \S+ \S+) \d+/m, `$1 ${(machine === last ? last : first).site.storePort}`)
        .replace(/^(sentinel config-epoch \S+) \d+/m, "$1 500");
      writeFileSync(file, text);
    }
    await Promise.all(keepers.machines.map((machine) => machine.start()));
    await keepers.settled();
  });

  it("starts cold without the old primary, and prefers a filled copy to an empty one", async () => {
    await Promise.all(keepers.machines.map((machine) => machine.crash()));
    rmSync(join(others[0].dir, "redis"), { recursive: true });
    await Promise.all(others.map((machine) => machine.start()));
    expect(await keepers.settled(others)).to.equal(others[1]);
  });

  it("loses no write while the machines stop one by one, and starts again in the same order", async () => {
    let [acknowledged, isWriting] = [0, true];
    const writing = (async () => {
      while (isWriting) await store.call("SADD", "writes", String(acknowledged++));
    })();
    await primary.stop();
    const second = await keepers.settled(others);
    await second.stop();
    isWriting = false;
    await writing;
    expect(await store.call("SCARD", "writes")).to.equal(acknowledged);
    expect(second.log.at(-1)).to.include("Handed the store's primary over");

    const last = others.find((machine) => machine !== second);
    await last.stop();
    expect(keepers.machines.flatMap(({ servers }) => servers)).to.be.empty;
    for (const machine of [primary, second]) await machine.start();
    await keepers.settled([primary, second]);
  });
});
