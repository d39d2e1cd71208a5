import { readFileSync } from "node:fs";
import { expect } from "chai";
import { configurationAt } from "../../../src/cib/moment.ts";
import { DAY_MS } from "../../../src/cib/values.ts";
import { askNode } from "../../../src/client/doctor/asking.ts";
import { CHECKS, diagnose } from "../../../src/client/doctor/diagnosis.ts";
import { Deadline } from "../../../src/client/deadline.ts";
import { lossesOf } from "../../../src/client/simulation/forecast.ts";
import { NOW, sceneWith } from "../../support/cib.ts";

const NODES = ["n1", "n2", "n3"];
const POWER = "primitive power stonith:fence_x params pcmk_host_list=n1,n2,n3";
const DB = "primitive db ocf:x:db op monitor interval=10s";

/** A sound cluster of three, but for the configuration and the facts that are given. */
function examined(
  text: string,
  { on = {}, nodes = {}, resources = [], ...given }: Record<string, never | object> = {},
) {
  const scene = sceneWith(text);
  const reply = (name) => ({ missingPrograms: [], ...on[name], agents: { "ocf:x:db": [], ...on[name]?.agents } });
  const facts = {
    scene,
    configuration: configurationAt(scene.configuration, NOW).configuration,
    members: NODES.map((name) => ({ name })),
    isLocal: false,
    overview: { quorum: true, resources, nodes: NODES.map((name) => ({ name, state: "online", ...nodes[name] })) },
    store: { followers: 2, copies: 3 },
    suspects: [],
    checkups: new Map(NODES.map((name) => [name, reply(name)])),
    losses: [],
    ...given,
  };
  return { facts, lacking: {}, unanswered: new Map() } as never as Parameters<typeof diagnose>[0];
}

const found = (check: string, text: string, given = {}) =>
  diagnose(examined(text, given)).findings.filter((finding) => finding.check === check);
const commands = (check: string, text: string, given = {}) => found(check, text, given).flatMap((one) => one.commands);
const everywhere = (reply: object) => Object.fromEntries(NODES.map((name) => [name, reply]));

describe("the doctor's checks", () => {
  it("find nothing in a sound cluster", () => {
    expect(diagnose(examined(`${POWER}; ${DB}`))).to.eql({ healthy: true, findings: [], unchecked: [] });
  });

  it("are all in the manual", () => {
    const manual = readFileSync(new URL("../../../docs/doctor.md", import.meta.url), "utf8");
    expect([...manual.matchAll(/^\| `([a-z-]+)` /gm)].map(([, name]) => name)).to.eql(CHECKS.map(({ name }) => name));
  });

  describe("of fencing", () => {
    const bare = (text: string, given = {}) =>
      found("unfenceable-node", text, given).flatMap(({ subjects }) => subjects);

    it("turn it on under the name that turned it off, and say no more of it", () => {
      for (const name of ["stonith-enabled", "fencing-enabled"]) {
        const { findings } = diagnose(examined(`property ${name}=false`));
        expect(findings.map(({ commands }) => commands)).to.eql([[`systole configure property ${name}=true`]]);
      }
    });

    it("name the nodes that no list or map names, in one finding", () => {
      expect(found("unfenceable-node", DB).map(({ subjects }) => subjects)).to.eql([NODES]);
      expect(bare("primitive a stonith:fence_x params pcmk_host_list=n1 pcmk_host_map=n2:7")).to.eql(["n3"]);
    });

    it("never advise to put a node on another device's list", () => {
      const [command] = commands("unfenceable-node", "primitive a stonith:fence_x params pcmk_host_list=n1,n2");
      expect(command).to.match(/^systole configure primitive fence-n3 /);
    });

    it("go by a node's levels, where it has any", () => {
      const other = "primitive b stonith:fence_x params pcmk_host_list=n1";
      expect(bare(`${POWER}; ${other}; fencing_topology n2: power,b`)).to.eql(["n2"]);
      expect(bare(`${POWER}; ${other}; fencing_topology n2: power,b power`)).to.eql([]);
    });

    it("count no stopped device", () => {
      expect(commands("unfenceable-node", `${POWER} meta target-role=Stopped`)).to.eql([
        "systole resource start power",
      ]);
    });

    it("count no failed device, unless it has recovered", () => {
      const power = { id: "power", failures: [{ node: "n1", rc: 1, count: 1 }], instances: [] };
      expect(bare(POWER, { resources: [power] })).to.eql(NODES);
      expect(bare(POWER, { resources: [{ ...power, instances: [{ node: "n2" }] }] })).to.eql([]);
    });

    it("count no device whose agent only its target has", () => {
      const lacks = { agents: { "stonith:fence_x": "missing" } };
      expect(bare(POWER, { on: { n2: lacks, n3: lacks } })).to.eql(["n1"]);
      expect(found("missing-agent", POWER, { on: { n2: lacks } })).to.have.length(1);
    });

    it("do not mind where a device is placed, as the controller runs its agent", () => {
      expect(bare(`${POWER}; location a power -inf: n2; location b power -inf: n3`)).to.eql([]);
    });

    it("count a watchdog only once it is armed", () => {
      const [text, given] = [
        "property watchdog-device=/dev/none",
        { nodes: { n1: { watchdog: true }, n2: { state: "offline" } } },
      ];
      expect(bare(text, given)).to.eql(["n3"]);
      expect(found("unarmed-watchdog", text, given)[0].subjects).to.eql(["n3"]);
    });

    it("ask for no fence of a witness", () => {
      expect(bare(POWER, { members: [...NODES.map((name) => ({ name })), { name: "w", witness: true }] })).to.eql([]);
    });

    it("say that they cannot know the reach of a device without a list", () => {
      const { healthy, unchecked } = diagnose(examined("primitive pdu stonith:fence_x"));
      expect([healthy, unchecked.map(({ what }) => what)]).to.eql([true, ["which nodes are in reach of pdu"]]);
    });
  });

  describe("of agents", () => {
    const lacking = { on: { n3: { agents: { "ocf:x:db": "missing" } } } };

    it("find one that a node lacks", () => {
      expect(commands("missing-agent", `${DB}; group g db`, lacking)).to.eql([
        "systole configure location g-not-on-n3 g -inf: n3",
      ]);
    });

    it("let it pass if the resource may not run there", () => {
      for (const rule of [
        "location l db -inf: n3",
        "location l db rule -inf: #uname ne n1",
        "property symmetric-cluster=false",
      ]) {
        expect(found("missing-agent", `${DB}; ${rule}`, lacking), rule).to.eql([]);
      }
      expect(found("missing-agent", `${DB}; location l db -100: n3`, lacking)).to.have.length(1);
    });

    it("find an alert's program that a node lacks", () => {
      const [{ message }] = found("missing-alert-agent", "alert mail /x/mail", {
        on: { n2: { missingPrograms: ["/x/mail"] } },
      });
      expect(message).to.include("on n2");
    });
  });

  describe("of operations", () => {
    const advising = (...actions: object[]) => ({ on: everywhere({ agents: { "ocf:x:db": actions } }) });
    const slowStop = advising({ name: "stop", timeout: "90" }, { name: "promote", timeout: "90" });

    it("hold the default timeout against the advice too, for the actions that are used", () => {
      expect(found("short-timeout", DB, slowStop).map(({ message }) => message)).to.have.length(1);
      expect(found("short-timeout", `${DB}; clone c db meta promotable=true`, slowStop)).to.have.length(2);
      expect(found("short-timeout", `${DB}; op_defaults timeout=90s`, slowStop)).to.eql([]);
    });

    it("take the advice for a monitor's role and depth", () => {
      const advice = advising({ name: "monitor", timeout: "20s" }, { name: "monitor", timeout: "1m", depth: "10" });
      expect(commands("short-timeout", `${DB} op monitor interval=1h OCF_CHECK_LEVEL=10`, advice)).to.eql([
        "systole configure set db.monitor.1h.timeout 1min",
      ]);
    });

    it("make one finding and one command of a thousand that are alike", () => {
      const many = Array.from({ length: 1000 }, (_, index) => DB.replace("db ", `db${index} `)).join(";");
      const [finding, ...others] = found("short-timeout", many, slowStop);
      expect([finding.subjects.length, finding.commands.length, others]).to.eql([1000, 1, []]);
      expect(finding.message).to.include("db3 and 996 more");
    });

    it("say whose advice is not known", () => {
      for (const state of ["not-asked", "silent"]) {
        const { unchecked } = diagnose(
          examined(`${POWER}; ${DB}`, { on: everywhere({ agents: { "ocf:x:db": state } }) }),
        );
        expect(unchecked.map(({ what }) => what)).to.eql(["the timeouts of ocf:x:db"]);
      }
    });

    it("find what has no monitor, but for fence devices", () => {
      expect(found("no-monitor", `${POWER}; ${DB}; primitive web ocf:x:db`)[0].subjects).to.eql(["web"]);
    });
  });

  describe("of leftovers", () => {
    it("find a move, unless it has a lifetime", () => {
      expect(commands("forgotten-move", `${DB}; location cli-ban-db-on-n1 db -inf: n1`)).to.eql([
        "systole resource clear db",
      ]);
      const timed = "location cli-prefer-db db rule inf: #uname eq n1 and date lt 2031-01-01";
      expect(found("forgotten-move", `${DB}; ${timed}; location home db inf: n1`)).to.eql([]);
    });

    it("name the group that is unmanaged, and not its members", () => {
      expect(commands("left-alone", `${DB}; group g db meta is-managed=false`)).to.eql(["systole resource manage g"]);
    });

    it("find failures at and just below the threshold, unless they expire", () => {
      const after = (count: number, meta = "migration-threshold=3") =>
        found("fail-count", `${DB} meta ${meta}`, { resources: [{ id: "db", failures: [{ node: "n1", count }] }] });
      expect(after(1)).to.eql([]);
      expect(after(2)[0].message).to.include("one short");
      expect(after(3)[0].message).to.include("have reached");
      expect(after(1_000_000, "priority=0")[0].message).to.include("have reached");
      expect(after(3, "migration-threshold=3 failure-timeout=1h")).to.eql([]);
    });

    it("find what is meant to run and will not, but not what is kept down on purpose", () => {
      const stranded = (text: string) => found("stranded", `${POWER}; ${DB}; ${text}`);
      const subjects = (text: string) => stranded(text).flatMap((finding) => finding.subjects);
      const web = "primitive web ocf:x:web; group g db web";
      expect(stranded("property stop-all-resources=true")[0].message).to.include("stop-all-resources is true");
      expect(subjects(`${web}; location nowhere db rule -inf: defined #uname`)).to.eql(["db", "web"]);
      expect(subjects("clone all db; location nowhere all rule -inf: defined #uname")).to.eql(["db"]);
      expect(subjects("clone all db; location some all -inf: n1")).to.eql([]);
      expect(subjects(`${web} meta target-role=Stopped`)).to.eql([]);
      expect(subjects("primitive ip ocf:x:ip meta target-role=Stopped; colocation with inf: db ip")).to.eql([]);
      expect(subjects("rsc_ticket site east: db")).to.eql([]);
    });

    it("do not blame one node for a bad configuration", () => {
      const resources = [{ id: "db", failures: [{ node: "n1", count: 1_000_000, rc: 6 }] }];
      expect(found("fail-count", DB, { resources })).to.eql([]);
    });

    it("find what the audit of locks has found", () => {
      expect(commands("stale-lock", DB, { suspects: [{ id: "disk" }, { id: "disk" }] })).to.eql([
        "systole volume break disk",
      ]);
    });
  });

  describe("of members", () => {
    const severities = (check: string, given: object) => found(check, POWER, given).map(({ severity }) => severity);

    it("count voters", () => {
      const among = (count: number) =>
        severities("voters", { members: Array.from({ length: count }, (_, n) => ({ name: `n${n}` })) });
      expect([1, 2, 3, 4, 5].map(among)).to.eql([["note"], ["error"], [], ["note"], []]);
    });

    it("count the store's copies, also of an operator's own", () => {
      const stores = [
        "single",
        { followers: 0, copies: 3 },
        { followers: 3, copies: 5 },
        { followers: 1 },
        { followers: 2 },
      ];
      expect(stores.map((store) => severities("store-copies", { store }))).to.eql([
        ["warning"],
        ["error"],
        ["warning"],
        ["warning"],
        [],
      ]);
    });

    it("find the node whose loss leaves something down", () => {
      const text = `${POWER}; ${DB}; location pin db rule -inf: #uname ne n2; location only power rule -inf: #uname ne n1`;
      const findings = found("node-loss", text, { losses: lossesOf(sceneWith(text)) });
      expect(findings.map(({ subjects }) => subjects)).to.eql([["n2", "db"]]);
    });

    it("find what stays down for want of a fence", () => {
      const text = `primitive power stonith:fence_local meta target-role=Stopped; ${DB}; location home db 9: n2`;
      const findings = found("node-loss", text, { losses: lossesOf(sceneWith(text)) });
      expect(findings.map(({ subjects }) => subjects)).to.eql([["n2", "db"]]);
      expect(findings[0].message).to.include("nothing can fence");
    });

    it("find mixed releases", () => {
      const [{ message }] = found("mixed-releases", POWER, { nodes: { n1: { release: "1" }, n2: { release: "2" } } });
      expect(message).to.include("1 on n1; 2 on n2");
    });

    it("find a certificate near its end", () => {
      const on = { n1: { certifiedUntil: NOW + 30 * DAY_MS }, n2: { certifiedUntil: NOW + 300 * DAY_MS } };
      expect(found("certificate", POWER, { on })[0].subjects).to.eql(["n1"]);
    });
  });

  describe("that cannot be made", () => {
    it("are named, while the others are made", () => {
      const examination = { ...examined(DB, { losses: undefined }), lacking: { losses: "no quorum" } };
      const { findings, unchecked } = diagnose({ ...examination, unanswered: new Map([["n2", "it did not answer"]]) });
      expect(findings.map(({ check }) => check)).to.eql(["unfenceable-node"]);
      expect(unchecked.map(({ what, why }) => `${what}: ${why}`)).to.eql([
        "stranded, node-loss: no quorum",
        "the agents and certificates of n2: it did not answer",
      ]);
    });

    it("include those of a node whose release knows no questions", async () => {
      const client = { send: async () => ({ readings: [] }) } as never;
      const { why } = await askNode(client, "n1", { type: "logs", since: 0 }, new Deadline(1000));
      expect(why).to.include("older release");
    });
  });
});
