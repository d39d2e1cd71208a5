import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { Bulletin } from "../../src/daemon/alerts/bulletin.ts";
import { Outbox } from "../../src/daemon/alerts/outbox.ts";
import { Results } from "../../src/daemon/alerts/results.ts";
import { Roll } from "../../src/daemon/alerts/roll.ts";
import { formatTimestamp } from "../../src/daemon/alerts/timestamp.ts";
import { until } from "../support/until.ts";

describe("an alert's timestamp", () => {
  const format = `${[..."aAbBcCdDeFgGhHIjklmMNpPrRsStTuUVwWxXyYz%"].map((letter) => `%${letter}`).join("|")}|%06N|%01N|%3N|%-d|%_m|%^a|%:z|%%H|%4H|%Q`;
  const times = ["2021-01-03T00:04:05.067Z", "2024-12-30T12:59:59.999Z", "2026-07-09T23:00:00Z"].map(Date.parse);

  for (const zone of ["UTC", "America/St_Johns"]) {
    it(`is what date(1) prints, in ${zone}`, () => {
      const own = process.env.TZ;
      process.env.TZ = zone;
      try {
        const input = times.map((at) => `@${(at / 1000).toFixed(3)}\n`).join("");
        const env = { ...process.env, LC_ALL: "C" };
        const printed = execFileSync("date", ["-f", "-", `+${format}`], { input, env, encoding: "utf8" });
        expect(times.map((at) => `${formatTimestamp(format, at)}\n`).join("")).to.equal(printed);
      } finally {
        if (own === undefined) delete process.env.TZ;
        else process.env.TZ = own;
      }
    });
  }
});

describe("the outbox of alerts", () => {
  function rig(carry: (sequence: number, recipient: string) => unknown) {
    const [warnings, delivered] = [[], []];
    const outbox = new Outbox(
      async ({ sequence }, { recipient }) => {
        await carry(sequence, recipient);
        delivered.push(`${recipient} ${sequence}`);
      },
      (message) => warnings.push(message),
    );
    const post = (recipient: string, sequence: number) =>
      outbox.post({ sequence } as never, { alert: "a", position: 0, recipient } as never);
    return { outbox, post, warnings, delivered };
  }

  function gate() {
    let open;
    return { opened: new Promise((resolve) => (open = resolve)), open };
  }

  it("keeps each recipient's order, and lets none wait for another", async () => {
    const { opened, open } = gate();
    const { outbox, post, delivered } = rig((sequence, recipient) => recipient === "slow" && sequence === 1 && opened);
    for (const sequence of [1, 2]) for (const recipient of ["slow", "quick"]) post(recipient, sequence);
    await until("the quick one", () => delivered.length === 2);
    open();
    await outbox.emptied();
    expect(delivered).to.eql(["quick 1", "quick 2", "slow 1", "slow 2"]);
  });

  it("runs 16 at once", async () => {
    const { opened, open } = gate();
    let running = 0;
    const { outbox, post, delivered } = rig(() => ++running && opened);
    for (let number = 0; number < 40; number++) post(`r${number}`, 1);
    expect(running).to.equal(0);
    await until("the first", () => running > 0);
    expect(running).to.equal(16);
    open();
    await outbox.emptied();
    expect(delivered).to.have.length(40);
  });

  it("drops the oldest of too many, and says so", async () => {
    const { outbox, post, delivered, warnings } = rig(() => undefined);
    for (let sequence = 1; sequence <= 1003; sequence++) post("r", sequence);
    await outbox.emptied();
    expect([delivered[0], delivered.length]).to.eql(["r 4", 1000]);
    expect(warnings.join("\n")).to.match(/^.*does not keep up.*\n.*missed 3 events$/);
  });

  it("logs a failure without the recipient, and goes on", async () => {
    const { outbox, post, delivered, warnings } = rig((sequence) => sequence === 1 && Promise.reject(new Error("no")));
    for (const sequence of [1, 2]) post("https://hook/abc", sequence);
    await outbox.emptied();
    expect(warnings).to.eql(["alert a to recipient 1 failed: no"]);
    expect(delivered).to.eql(["https://hook/abc 2"]);
  });

  it("sends nothing more to one that was withdrawn", async () => {
    const { outbox, post, delivered } = rig(() => undefined);
    for (const recipient of ["gone", "kept"]) post(recipient, 1);
    outbox.withdraw(({ recipient }) => recipient === "gone");
    await outbox.emptied();
    expect(delivered).to.eql(["kept 1"]);
  });
});

describe("the events of alerts", () => {
  it("are all results but an empty probe and a monitor's repeats", () => {
    const results = new Results();
    const expectedRc = (action: string, intervalMs: number, rc: number, role?: string) => {
      const call = { resource: { id: "db" }, operation: { action, intervalMs, role } } as never;
      return results.newsOf(call, { ending: "exited", rc }, 1)?.expectedRc;
    };
    const steps = [
      [undefined, "monitor", 0, 7],
      [7, "monitor", 0, 0],
      [0, "monitor", 10, 0],
      [0, "notify", 0, 0],
      [undefined, "monitor", 10, 0],
      [0, "monitor", 10, 7],
      [undefined, "monitor", 10, 7],
      [0, "start", 0, 0],
      [0, "monitor", 10, 7],
      [8, "monitor", 9, 8, "Promoted"],
    ] as [number, string, number, number, string?][];
    expect(steps.map(([, ...step]) => expectedRc(...step))).to.eql(steps.map(([expected]) => expected));
  });

  it("tell of a lost node once, whether by a verdict or by silence without quorum", () => {
    const roll = new Roll("a");
    const ruled = (member: string, state) => roll.ruled({ type: "member", member, state, why: "" });
    const [lost, member] = ["lost", "member"].map((state) => (node: string) => ({ node, state }));
    expect(roll.listened({ isCutOff: false, heard: ["a"], silent: ["b", "c"] })).to.eql([]);
    expect(roll.listened({ isCutOff: true, heard: ["a"], silent: ["b", "c"] })).to.eql([lost("b"), lost("c")]);
    expect(roll.listened({ isCutOff: false, heard: ["a", "b"], silent: ["c"] })).to.eql([member("b")]);
    expect([...ruled("c", "condemned"), ...ruled("c", "down"), ...ruled("a", "down")]).to.eql([]);
    expect([...ruled("c", "up"), ...ruled("a", "up"), ...ruled("b", "away")]).to.eql([
      member("c"),
      member("a"),
      lost("b"),
    ]);
  });

  it("leave out the history from before, and an entry's second copy", async () => {
    const entry = (member: string, at: number) => ({ type: "member", member, at: new Date(at).toISOString() });
    const batches = [
      [entry("old", 1), entry("new", 9), { type: "clock" }],
      [entry("new", 9), entry("late", 2)],
    ];
    const historyAfter = async () => ({ entries: batches.shift() as never, position: "1" });
    const bulletin = new Bulletin({ historyAfter }, 5);
    expect([...(await bulletin.read()), ...(await bulletin.read())]).to.eql([entry("new", 9), entry("late", 2)]);
  });
});
