import { expect } from "chai";
import { setImmediate as turn } from "node:timers/promises";
import { Fetcher } from "../../src/store/fetcher.ts";

describe("a node's fetches", () => {
  let calls: { slots: readonly string[]; resolve; reject }[];
  let fetcher: Fetcher;
  const want = (slot, serial: number) => fetcher.get(new Map([[slot, { era: 1, serial }]]));
  const notice = (slot: string, serial: number) => ({ slot, revision: { era: 1, serial }, body: {} });

  beforeEach(() => {
    calls = [];
    fetcher = new Fetcher((slots) => new Promise((resolve, reject) => calls.push({ slots, resolve, reject })));
  });

  it("bring a message once, however often it is asked for while on its way", async () => {
    const first = want("ledger", 1);
    await turn();
    const second = want("ledger", 1);
    calls[0].resolve([notice("ledger", 1)]);
    expect(await Promise.all([first, second])).to.eql([[notice("ledger", 1)], []]);
    expect(calls).to.have.length(1);
  });

  it("ask in one go for all that has become newer meanwhile", async () => {
    void want("ledger", 1);
    await turn();
    void [want("ledger", 2), want("ledger", 1), want("vote/a", 1), want("vote/b", 1)];
    calls[0].resolve([notice("ledger", 1)]);
    await turn();
    expect(calls.map(({ slots }) => slots)).to.eql([["ledger"], ["ledger", "vote/a", "vote/b"]]);
  });

  it("go on after one has failed", async () => {
    const first = want("ledger", 1).catch(({ message }) => message);
    await turn();
    const second = want("ledger", 1);
    calls[0].reject(new Error("cut"));
    expect(await first).to.equal("cut");
    await turn();
    calls[1].resolve([notice("ledger", 1)]);
    expect(await second).to.eql([notice("ledger", 1)]);
  });
});
