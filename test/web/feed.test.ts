import { Writable } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import { expect } from "chai";
import { HistoryTail } from "../../src/client/history-tail.ts";
import { Feed } from "../../src/web/feed.ts";

describe("the feed of events", () => {
  let [feed, watches, readers] = [undefined, [], []];
  const tell = (sight) => watches.at(-1).tell(sight);

  beforeEach(() => {
    [watches, readers] = [[], []];
    const watch = async (tell, signal) => void watches.push({ tell, signal });
    feed = new Feed(watch, { pingMs: 3_600_000, backlogBytes: 200 });
  });
  afterEach(() => readers.forEach((reader) => reader.destroy()));

  function addReader({ reads = true } = {}) {
    const events = [];
    const write = (frame, _encoding, done) => {
      events.push(/^event: (\w+)\ndata: (.*)\n\n$/.exec(String(frame)).slice(1).join(" "));
      if (reads) done();
    };
    const reader = Object.assign(new Writable({ write }), { events });
    feed.add(reader, () => true);
    readers.push(reader);
    return reader;
  }

  it("has one watcher for all streams, and none without any", async () => {
    const [first, second] = [addReader(), addReader()];
    first.destroy();
    await turn();
    expect(watches.map(({ signal }) => signal.aborted)).to.eql([false]);
    tell({ status: { version: 1 } });
    second.destroy();
    await turn();
    const third = addReader();
    watches[0].tell({ status: { version: 2 } });
    expect(watches.map(({ signal }) => signal.aborted)).to.eql([true, false]);
    expect(third.events).to.eql([]);
  });

  it("sends a status only when it has changed, and to a newcomer at once", () => {
    const first = addReader();
    for (const version of [1, 1, 2, 2]) tell({ status: { version } });
    expect(first.events).to.eql(['status {"version":1}', 'status {"version":2}']);
    expect(addReader().events).to.eql(['status {"version":2}']);
  });

  it("ends a loss with a status, though nothing has changed, and gives a newcomer no old status meanwhile", () => {
    const first = addReader();
    for (const sight of [{ status: {} }, { lost: "away" }, { lost: "away" }]) tell(sight);
    expect(addReader().events).to.eql(['lost {"message":"away"}']);
    tell({ status: {} });
    expect(first.events).to.eql(["status {}", 'lost {"message":"away"}', "status {}"]);
  });

  it("follows each status that cannot be trusted with the reason", () => {
    const { events } = addReader();
    for (const version of [1, 2]) tell({ status: { version }, lost: "stale" });
    expect(events.map((event) => event.split(" ")[0])).to.eql(["status", "lost", "status", "lost"]);
  });

  it("keeps a text with line breaks within its event", () => {
    const { events } = addReader();
    tell({ history: [{ why: "\n\nevent: status\r" }] });
    expect(events).to.eql([String.raw`history [{"why":"\n\nevent: status\r"}]`]);
  });

  it("drops a reader that falls behind, and no other", () => {
    const [slow, quick] = [addReader({ reads: false }), addReader()];
    for (let version = 0; version < 20; version++) tell({ status: { version } });
    expect([slow.destroyed, quick.destroyed, quick.events.length]).to.eql([true, false, 20]);
  });
});

describe("the tail of the history", () => {
  it("gives each entry once, though the store is away, or goes back and is read from its start", async () => {
    const batch = (terms, hasMore = false) => ({ entries: terms.map((term) => ({ term })), position: "1", hasMore });
    const batches = [batch([1], true), batch([2]), batch([3, 3]), undefined, batch([1, 2], true), batch([3, 4])];
    const client = { historyAfter: async () => batches.shift() ?? Promise.reject(new Error("away")) };
    const tail = new HistoryTail();
    const read = async () => (await tail.read(client)).map(({ term }) => term);
    expect([await read(), await read(), await read(), await read()]).to.eql([[], [3], [], [4]]);
  });
});
