import { expect } from "chai";
import { splitEvents } from "../../src/dashboard/model/event-stream.ts";
import { afterNews, NOTHING_YET } from "../../src/dashboard/model/feed.ts";
import { MAX_ENTRIES, mergeHistory } from "../../src/dashboard/model/timeline.ts";
import { status } from "./samples.ts";

const play = (...news) => news.reduce((feed, [type, data], now) => afterNews(feed, { type, data }, now), NOTHING_YET);

describe("the dashboard's feed", () => {
  it("reads the same events wherever the stream is cut", () => {
    const text = "event: ping\ndata: {}\n\n: comment\n\nevent: status\r\ndata: a\r\ndata: b\r\n\r\n";
    for (let cut = 0; cut <= text.length; cut++) {
      const first = splitEvents(text.slice(0, cut));
      expect([...first.events, ...splitEvents(first.rest + text.slice(cut)).events]).to.deep.equal([
        { type: "ping", data: "{}" },
        { type: "status", data: "a\nb" },
      ]);
    }
  });

  it("keeps the last status and the time of the first loss, until a status comes", () => {
    const lost = [
      ["status", status()],
      ["lost", { message: "a" }],
      ["disconnected", { message: "b" }],
      ["ping", {}],
    ];
    expect(play(...lost)).to.deep.include({ status: status(), loss: { of: "server", message: "b", since: 1 } });
    expect(play(...lost, ["status", status()]).loss).to.be.undefined;
  });

  it("does not take a status without quorum or controller for live", () => {
    expect(play(["status", status({ quorum: false })]).loss.of).to.equal("quorum");
    expect(play(["status", status({ controller: null })]).loss.of).to.equal("controller");
  });

  it("keeps each of the latest entries once, in order", () => {
    const all = Array.from({ length: 600 }, (_, term) => ({
      type: "controller",
      term,
      node: "node1",
      at: new Date(term).toISOString(),
    }));
    expect(mergeHistory(all.slice(400), all.slice(0, 450))).to.deep.equal(all.slice(-MAX_ENTRIES));
  });
});
