// The simulator proves things about a model of the store. This one suite holds the model and real Redis to the same conduct.
import { expect } from "chai";
import type { Notice, Sighting, Slot } from "../../src/cluster/messages.ts";
import { REQUEST_LIFE_MS } from "../../src/cluster/time.ts";
import { until } from "../support/until.ts";
import { modelRig } from "./model-rig.ts";
import { redisRig, startServers } from "./redis-rig.ts";
import { UNANSWERED, type Peer, type Rig } from "./rig.ts";

const [MINE, YOURS]: Slot[] = ["vote/a", "vote/b"];
const CONFLICT = { type: "conflict" } as const;

// The store never looks into a body.
const notice = (serial: number, { slot = MINE, era = 1, text = "first" } = {}) =>
  ({ slot, revision: { era, serial }, body: { text } }) as unknown as Notice;
const pushOf = ({ slot, revision }: Notice) => ({ type: "posted", slot, revision });
const heartbeat = (node: string, serial = 1) => ({ node, count: { era: 1, serial }, echoes: [], leads: 0 });
const request = (id: string) => ({ id, who: "test", wish: { type: "sync" } }) as const;

const eventually = (check: () => unknown) => until("the store", async () => (await check(), true), 10_000);
const sight = async (peer: Peer, node: string) => (await peer.beat(heartbeat(node))) as Sighting;

async function write(peer: Peer, ...notices: Notice[]) {
  for (const each of notices) expect(await peer.post(each)).to.not.equal(UNANSWERED);
}

let rig: Rig;
let a: Peer;
let b: Peer;

describe("the store's contract, on the simulator's model", () => {
  contract(modelRig);
});

describe("the store's contract, on Redis", () => {
  let servers;
  before(async () => (servers = await startServers()));
  after(() => Promise.all(servers.map((server) => server.kill())));
  contract(() => redisRig(servers));
});

function contract(open: () => Rig | Promise<Rig>) {
  beforeEach(async () => ({ a, b } = rig = await open()));
  afterEach(() => rig.close());
  describe("notices and heartbeats", noticesAndHeartbeats);
  describe("requests", requests);
  describe("lost data", lostData);
  describe("stalls and cuts", stallsAndCuts);
}

function noticesAndHeartbeats() {
  it("are fetched in the order asked, without the empty slots", async () => {
    await write(a, notice(1), notice(7, { slot: YOURS }));
    expect(await b.fetch([YOURS, "overview", MINE])).to.eql([notice(7, { slot: YOURS }), notice(1)]);
    expect(await b.fetch([])).to.eql([]);
  });

  it("never go backwards, by era and then by serial", async () => {
    const newest = notice(10, { era: 2 });
    await write(a, notice(50), notice(9, { era: 2 }), newest);
    await write(a, notice(99), notice(9, { era: 2 }), notice(10, { era: 2, text: "second" }));
    expect(await b.fetch([MINE])).to.eql([newest]);
  });

  it("are pushed to everyone, unless they are late or repeated", async () => {
    await write(a, notice(2), notice(2), notice(1), notice(3));
    for (const { pushes } of [a, b]) await eventually(() => expect(pushes).to.eql([notice(2), notice(3)].map(pushOf)));
  });

  it("are listed in the answer to a heartbeat", async () => {
    expect(await sight(a, "a")).to.eql({ heartbeats: [heartbeat("a")], index: new Map(), requestsWaiting: false });
    await write(a, notice(1), notice(2), notice(7, { slot: YOURS }));
    const { heartbeats, index } = await sight(b, "b");
    expect(heartbeats).to.have.deep.members([heartbeat("a"), heartbeat("b")]);
    expect(Object.fromEntries(index)).to.eql({ [MINE]: { era: 1, serial: 2 }, [YOURS]: { era: 1, serial: 7 } });
  });

  it("keep the heartbeat that came last, even an older one, whatever the clock does", async () => {
    for (const serial of [5, 4]) await a.beat(heartbeat("a", serial));
    await write(a, notice(1));
    await rig.stepClock(3_600_000);
    expect((await sight(b, "b")).heartbeats).to.have.deep.members([heartbeat("a", 4), heartbeat("b")]);
    expect(await b.fetch([MINE])).to.eql([notice(1)]);
  });
}

function requests() {
  it("are announced, and collected once however often they were sent", async () => {
    for (const id of ["r1", "r2", "r1"]) await rig.ask(request(id));
    await eventually(() => expect(a.pushes).to.eql(Array(3).fill({ type: "requested" })));
    expect(await sight(a, "a")).to.include({ requestsWaiting: true });
    expect(await a.collect()).to.have.deep.members([request("r1"), request("r2")]);
    expect(await b.collect()).to.eql([]);
    expect(await sight(a, "a")).to.include({ requestsWaiting: false });
  });

  it("are dropped unless their client has repeated them lately", async () => {
    for (const id of ["given up", "repeated"]) await rig.ask(request(id));
    await rig.wait(REQUEST_LIFE_MS + 50);
    await rig.ask(request("repeated"));
    expect(await a.collect()).to.eql([request("repeated")]);
  });

  it("age by the server's clock, and expire after a minute of it", async () => {
    await rig.ask(request("r1"));
    await rig.stepClock(50_000);
    expect(await sight(a, "a")).to.include({ requestsWaiting: true });
    expect(await a.collect()).to.eql([]);
    await rig.ask(request("r2"));
    await rig.stepClock(61_000);
    expect(await sight(a, "a")).to.include({ requestsWaiting: false });
  });

  it("get their own answer, as often as they ask", async () => {
    expect(await rig.ask(request("r1"))).to.equal(undefined);
    for (const peer of [a, a]) await peer.answer({ id: "r1", outcome: CONFLICT });
    expect(await rig.ask(request("r2"))).to.equal(undefined);
    for (const id of ["r1", "r1"]) expect(await rig.ask(request(id))).to.eql(CONFLICT);
  });

  it("lose their answer after a minute of the server's clock, which may step either way", async () => {
    await a.answer({ id: "r1", outcome: CONFLICT });
    for (const ms of [-60_000, 110_000]) await rig.stepClock(ms);
    expect(await rig.ask(request("r1"))).to.eql(CONFLICT);
    await rig.stepClock(11_000);
    expect(await rig.ask(request("r1"))).to.equal(undefined);
  });
}

function lostData() {
  it("a flush takes everything, closes no connection and tells nobody", async () => {
    await write(a, notice(5));
    await a.beat(heartbeat("a"));
    await a.answer({ id: "r1", outcome: CONFLICT });
    await rig.ask(request("r1"));
    await rig.flush();
    expect(await sight(b, "b")).to.eql({ heartbeats: [heartbeat("b")], index: new Map(), requestsWaiting: false });
    await write(a, notice(1));
    await eventually(() => expect(b.pushes).to.eql([pushOf(notice(5)), { type: "requested" }, pushOf(notice(1))]));
    expect(await rig.ask(request("r1"))).to.equal(undefined);
  });

  it("a primary that restarts empty empties its replica too", async () => {
    await write(a, notice(5));
    await rig.cutReplica();
    await rig.restartEmpty();
    expect(await b.fetch([MINE])).to.eql([]);
    await rig.promoteReplica();
    expect(await b.fetch([MINE])).to.eql([]);
  });

  it("a stale replica that is promoted loses acknowledged writes, and brings back what was gone", async () => {
    await write(a, notice(1));
    await rig.ask(request("r1"));
    await rig.cutReplica();
    await write(a, notice(3), notice(1, { slot: YOURS }));
    await a.collect();
    await rig.promoteReplica();
    expect(await b.fetch([MINE, YOURS])).to.eql([notice(1)]);
    expect(await sight(b, "b")).to.include({ requestsWaiting: true });
    await write(a, notice(2));
    expect(await b.fetch([MINE])).to.eql([notice(2)]);
  });

  it("two primaries take writes at once, and the old one drops its own when it rejoins", async () => {
    const yours = notice(1, { slot: YOURS });
    await write(a, notice(1));
    await eventually(() => expect(b.pushes).to.have.length(1));
    await rig.split();
    await write(a, notice(2));
    await write(b, yours);
    expect(await a.fetch([MINE, YOURS])).to.eql([notice(2)]);
    expect(await b.fetch([MINE, YOURS])).to.eql([notice(1), yours]);
    await eventually(() => expect(b.pushes).to.eql([notice(1), yours].map(pushOf)));
    await rig.rejoin();
    expect(await a.fetch([MINE, YOURS])).to.eql([notice(1), yours]);
  });
}

function stallsAndCuts() {
  const heardOfA = async () => expect((await sight(b, "b")).heartbeats).to.deep.include(heartbeat("a"));

  it("a stall of a second, as in a slow fsync, only holds a write up", async () => {
    rig.stall(1000);
    await write(a, notice(1));
    expect(rig.isStalled()).to.equal(false);
  });

  it("a heartbeat times out in such a stall, and lands after it", async () => {
    rig.stall(1000);
    expect(await a.beat(heartbeat("a"))).to.equal(UNANSWERED);
    await eventually(heardOfA);
    await eventually(async () => expect(await a.beat(heartbeat("a"))).to.not.equal(UNANSWERED));
  });

  it("a write times out in a longer stall, and lands after it", async () => {
    rig.stall(3200);
    expect(await a.post(notice(1))).to.equal(UNANSWERED);
    await eventually(async () => expect(await b.fetch([MINE])).to.eql([notice(1)]));
  });

  it("a write that timed out in a cut lands when that heals", async () => {
    a.cut();
    expect(await a.beat(heartbeat("a"))).to.equal(UNANSWERED);
    expect((await sight(b, "b")).heartbeats).to.eql([heartbeat("b")]);
    await a.heal();
    await eventually(heardOfA);
  });

  it("pushes during a cut are lost, and the index shows what was missed", async () => {
    const yours = notice(1, { slot: YOURS });
    b.cut();
    await write(a, notice(1));
    await b.heal();
    await write(a, yours);
    await eventually(() => expect(b.pushes).to.eql([pushOf(yours)]));
    expect((await sight(b, "b")).index).to.have.keys(MINE, YOURS);
  });
}
