import { expect } from "chai";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { Fencer, type Shot } from "../../src/controller/fencer.ts";
import { readSource } from "../../src/formats/read.ts";

const device = (id: string, parameters = "") =>
  `primitive ${id} stonith:fence_mock pcmk_host_check=none ${parameters}\n`;
const ONCE = "pcmk_reboot_retries=1 pcmk_off_retries=1 pcmk_on_retries=1";
const FEEDS = `${device("bmc", ONCE)}${device("a", ONCE)}${device("b", ONCE)}fencing_topology pattern:. bmc a,b\n`;

/** Plays the controller, and the devices. */
class Bench {
  now = 0;
  configuration;
  readonly flying: Shot[] = [];
  readonly fencer = new Fencer((shot) => this.flying.push(shot));
  readonly #condemned = new Map();

  constructor(text: string) {
    this.configure(text);
  }

  configure(text: string) {
    this.configuration = readSource({ name: "test", text }).resolve(emptyConfiguration()).configuration;
    return this.wait(0);
  }

  condemn(name: string, serial = 1) {
    this.#condemned.set(name, { name, since: { era: 1, serial }, standing: { state: "condemned" }, why: "silent" });
    return this.wait(0);
  }

  /** The member is let back in, or is committed as down. */
  acquit(name: string) {
    this.#condemned.delete(name);
    this.fencer.forget(name);
  }

  /** Gives what is in flight afterwards. */
  wait(ms: number) {
    this.now += ms;
    for (const member of this.#condemned.values()) this.fencer.pursue(member, this.configuration, this.now);
    this.fencer.restorePower(this.configuration, this.now);
    return this.flying.map(({ call }) => `${call.device.id} ${call.action} ${call.target}`);
  }

  /** Ends the oldest shot. */
  land(exitReason?: string, ending: "exited" | "timeout" = "exited") {
    this.fencer.landed(this.flying.shift(), { ending, rc: exitReason ? 1 : 0, exitReason }, this.now);
    return this.wait(0);
  }

  get sleepMs() {
    return this.fencer.wakeAt(this.now) - this.now;
  }

  outcome(name = "n1") {
    const member = this.#condemned.get(name);
    return this.fencer.confirmation(member) ?? this.fencer.error(member);
  }
}

describe("the fencer", () => {
  describe("with levels", () => {
    it("stops at the first that succeeds", () => {
      const bench = new Bench(FEEDS);
      expect([bench.condemn("n1"), bench.land(), bench.outcome()]).to.eql([["bmc reboot n1"], [], "bmc"]);
    });

    it("reboots through several devices by switching all off, and only then on", () => {
      const bench = new Bench(FEEDS);
      bench.condemn("n1");
      expect([bench.land("no answer"), bench.land(), bench.outcome()]).to.eql([["a off n1"], ["b off n1"], undefined]);
      expect([bench.land(), bench.outcome()]).to.eql([["a on n1", "b on n1"], "a and b"]);
      expect([bench.land("stuck"), bench.land(), bench.outcome()]).to.eql([["b on n1"], [], "a and b"]);
    });

    it("switches nothing on if the action is off", () => {
      const bench = new Bench(`${FEEDS}property stonith-action=off`);
      const story = [bench.condemn("n1"), bench.land("no"), bench.land(), bench.land()];
      expect(story).to.eql([["bmc off n1"], ["a off n1"], ["b off n1"], []]);
    });

    it("confirms nothing on half a level, names each failure, and starts over after a pause", () => {
      const bench = new Bench(FEEDS);
      bench.condemn("n1");
      expect([bench.land("no answer"), bench.land(), bench.land("stuck")].at(-1)).to.eql([]);
      expect(bench.outcome()).to.equal("level 1, bmc: no answer; level 2, b: stuck");
      expect(bench.wait(bench.sleepMs)).to.eql(["bmc reboot n1"]);
      expect([bench.land("no answer"), bench.land("stuck")]).to.eql([["a off n1"], []]);
    });

    it("goes on switching on after the member is down, but never between the cuts of a later verdict", () => {
      const bench = new Bench(`${device("a")}${device("b", "pcmk_action_limit=-1")}fencing_topology n1: b,a`);
      bench.condemn("n1");
      bench.land();
      bench.land();
      bench.acquit("n1");
      expect([bench.land("busy"), bench.wait(1000)]).to.eql([["a on n1"], ["a on n1", "b on n1"]]);
      bench.land("busy");
      expect([bench.condemn("n1", 2), bench.land(), bench.wait(5000)]).to.eql([
        ["b on n1"],
        ["b off n1"],
        ["b off n1"],
      ]);
    });
  });

  it("gives a result to no other verdict than its own", () => {
    const bench = new Bench(device("bmc"));
    bench.condemn("n1");
    bench.condemn("n1", 2);
    expect([bench.land(), bench.outcome()]).to.eql([["bmc reboot n1"], undefined]);
  });

  describe("retrying", () => {
    it("shares one timeout among the tries", () => {
      const bench = new Bench(device("bmc", "pcmk_reboot_retries=9 pcmk_reboot_timeout=10s"));
      bench.condemn("n1");
      bench.wait(3000);
      expect([bench.land("busy"), bench.outcome(), bench.sleepMs]).to.eql([[], undefined, 1000]);
      bench.wait(1000);
      expect(bench.flying[0].call.timeoutMs).to.equal(6000);
      bench.wait(5500);
      bench.land("busy");
      expect(bench.outcome()).to.equal("bmc: busy");
    });

    it("tries twice by default, and once if the agent hangs", () => {
      const bench = new Bench(device("bmc") + device("pdu"));
      bench.condemn("n1");
      expect([bench.land("busy"), bench.wait(1000), bench.land("busy")]).to.eql([
        [],
        ["bmc reboot n1"],
        ["pdu reboot n1"],
      ]);
      bench.land("timed out", "timeout");
      expect(bench.outcome()).to.equal("bmc: busy; pdu: timed out");
    });

    it("rests after stonith-max-attempts, until the configuration changes", () => {
      const text = `${device("bmc", ONCE)}property stonith-max-attempts=3`;
      const bench = new Bench(text);
      bench.condemn("n1");
      const pausesMs = [1, 2, 3].map(() => {
        if (bench.flying.length === 0) bench.wait(bench.sleepMs);
        bench.land("dead");
        return bench.sleepMs;
      });
      expect(pausesMs).to.eql([1000, 2000, 900_000]);
      expect(bench.configure(text)).to.eql(["bmc reboot n1"]);
    });
  });

  describe("with a delay", () => {
    const delayOf = (parameters: string, node = "n1", serial = 1) => {
      const bench = new Bench(device("bmc", parameters));
      return bench.condemn(node, serial).length > 0 ? 0 : bench.sleepMs;
    };

    it("waits it out, unless the member comes back", () => {
      const bench = new Bench(device("bmc", "pcmk_delay_base=5s pcmk_action_limit=2"));
      bench.condemn("n1");
      bench.condemn("n2");
      expect(bench.wait(4999)).to.eql([]);
      bench.acquit("n1");
      expect(bench.wait(1)).to.eql(["bmc reboot n2"]);
    });

    it("takes each node's own, capped by pcmk_delay_max", () => {
      expect(["n1", "n2", "n3"].map((node) => delayOf("pcmk_delay_base=n1:1s;n2:5", node))).to.eql([1000, 5000, 0]);
      expect(delayOf("pcmk_delay_base=9s pcmk_delay_max=4s")).to.equal(4000);
    });

    it("spreads the verdicts between base and maximum, the same way each time", () => {
      const draw = () =>
        Array.from({ length: 200 }, (_, i) => delayOf("pcmk_delay_base=2s pcmk_delay_max=6s", "n1", i));
      const delays = draw();
      expect(new Set(delays.map((ms) => Math.floor((ms - 1) / 1000)))).to.have.all.keys(2, 3, 4, 5);
      expect(draw()).to.eql(delays);
    });

    it("uses a plug that was corrected meanwhile, and is not put off by other edits", () => {
      const mapped = (plug: number) => device("pdu", `pcmk_delay_base=5s pcmk_host_map=n1:${plug}`);
      const bench = new Bench(mapped(1));
      bench.condemn("n1");
      bench.configure(mapped(2));
      bench.wait(3000);
      bench.configure(`${mapped(2)}primitive db Dummy`);
      bench.wait(2000);
      expect(bench.flying.map(({ call }) => call.plug)).to.eql(["2"]);
    });
  });

  for (const [what, text, atOnce] of [
    ["one action at a time on a device", device("pdu"), 1],
    ["as many as pcmk_action_limit allows", device("pdu", "pcmk_action_limit=2"), 2],
    ["any number for -1", device("pdu", "pcmk_action_limit=-1"), 3],
    ["one node at a time if told to", `${device("pdu", "pcmk_action_limit=-1")}property concurrent-fencing=false`, 1],
  ] as const) {
    it(`runs ${what}`, () => {
      const bench = new Bench(text);
      const nodes = ["n1", "n2", "n3"];
      expect(nodes.map((node) => bench.condemn(node)).at(-1)).to.have.length(atOnce);
      nodes.forEach(() => bench.land());
      expect(nodes.map((node) => bench.outcome(node))).to.eql(["pdu", "pdu", "pdu"]);
    });
  }
});
