import { expect } from "chai";
import { checkAgainstMetadata } from "../../src/cib/agent-checks.ts";
import type { Configuration, Rule } from "../../src/cib/configuration.ts";
import { LIMITS } from "../../src/cib/limits.ts";
import type { ParameterMetadata } from "../../src/cib/metadata.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { validate, validateChange, validateForSimulation, validateLeniently } from "../../src/cib/validate.ts";
import { clone, configuration, group, location, op, order, primitive, type PrimitiveParts, sets } from "./build.ts";

type Parts = Partial<Configuration>;

const db = (parts: PrimitiveParts): Parts => ({ resources: [primitive("db", parts)] });
const monitor = (options: Record<string, string>) => db({ ops: [op("monitor", { interval: "10s", ...options })] });
const fence = (params: Record<string, string>) => db({ agent: "stonith:fence_local", params });
const property = (values: Record<string, string>): Parts => ({ properties: sets(values) });
const constrained = (...constraints: Configuration["constraints"]): Parts => ({
  resources: [primitive("database"), primitive("web"), group("g", ["a", "b", "c"])],
  constraints,
});
const ruled = (...tests: Rule["tests"]) =>
  constrained(location("l", "web", { rules: [{ score: 1, join: "and", tests }] }));
const patterned = (pattern: string) =>
  constrained(location("l", "web", { resource: undefined, pattern, node: "n1", score: 1 }));
const nested = (depth: number): Rule["tests"][0] =>
  depth === 0
    ? { kind: "attribute", attribute: "a", operation: "defined" }
    : { kind: "rule", join: "or", tests: [nested(depth - 1)] };
const many = <Item>(length: number, make: (index: number) => Item) => Array.from({ length }, (_, index) => make(index));

const REFUSED: Record<string, Parts> = {
  'The id "a" is used more than once': { resources: [primitive("a"), group("g", ["a"])] },
  'The id "web" is used more than once': constrained(location("web", "web")),
  '"../x" cannot be used as an id': { resources: [primitive("../x")] },
  "longer than the limit of 128 bytes": { resources: [primitive("é".repeat(65))] },
  "The group g has no members": { resources: [group("g", [])] },
  'the agent class "upstart" is not supported': db({ agent: "upstart:nginx" }),
  "Give the name of one unit": db({ agent: "systemd:ngin*" }),
  "Give the name of an init script": db({ agent: "lsb:../../sbin/halt" }),
  "Only the class ocf has providers": db({ agent: "lsb:debian:postfix" }),
  'Did you mean "ocf"?': db({ agent: "ofc:heartbeat:Dummy" }),
  '"ocf:..:sh" is not an agent\'s name': db({ agent: "ocf:..:sh" }),
  '"stonith:../../bin/sh" is not an agent\'s name': db({ agent: "stonith:../../bin/sh" }),
  "Write stonith:TYPE": db({ agent: "stonith:heartbeat:fence_x" }),
  '"a=b" cannot be used as a name': db({ params: { "a=b": "1" } }),
  '"__proto__" cannot be used as a name': db({ params: { ["__proto__"]: "1" } }),
  "the value of a contains a NUL": db({ params: { a: "x\0" } }),
  "larger than the limit of 65536 bytes": db({ params: { a: "x".repeat(LIMITS.valueBytes + 1) } }),
  'the value of "login" contains a line break': fence({ login: "x\naction=on" }),
  'Did you mean "pcmk_host_list"?': fence({ pcmk_hostlist: "n1" }),
  "It must be pairs of node and plug": fence({ pcmk_host_map: "n1" }),
  'no meta attribute "target_role". Did you mean "target-role"?': db({ meta: { target_role: "Stopped" } }),
  'Did you mean "Stopped"?': db({ meta: { "target-role": "Stoped" } }),
  "guest nodes (the meta attribute remote-node) are not supported": db({ meta: { "remote-node": "guest" } }),
  "remote nodes (ocf:pacemaker:remote) are not supported": db({ agent: "ocf:pacemaker:remote" }),
  "clone-max is above the limit of 1024": { resources: [clone("c", "a", { "clone-max": "1025" })] },
  "The clones ask for 102400 instances": {
    resources: many(100, (n) => clone(`c${n}`, `r${n}`, { "clone-max": "1024" })),
  },
  'the utilization "memory" is not a whole number': {
    resources: [{ ...primitive("a"), utilization: sets({ memory: "4G" }) }],
  },
  'there is no object "wep". Did you mean "web"?': { ...constrained(), tags: [{ id: "t", members: ["wep"] }] },
  "needs either two resources or resource sets": constrained(order("o", "a", "web", { sets: [{ resources: ["b"] }] })),
  '"(" is not a regular expression': patterned("!("),
  '"(a+)+$" could take too long': patterned("(a+)+$"),
  '"(a|aa)*b" could take too long': patterned("(a|aa)*b"),
  '".*.*.*.*.*x" could take too long': patterned(".*.*.*.*.*x"),
  '"hours=22-6" never holds': ruled({ kind: "date", operation: "date_spec", spec: { hours: "22-6" } }),
  '"moon" is not supported in a date spec': ruled({ kind: "date", operation: "date_spec", spec: { moon: "4" } }),
  "stonith-enabled under a rule is not supported": {
    properties: [
      {
        rule: { join: "and", tests: [{ kind: "date", operation: "gt", start: "2030-01-01" }] },
        values: { "stonith-enabled": "false" },
      },
    ],
  },
  "With wide, the constraints link more than the limit": {
    resources: many(1000, (n) => primitive(`r${n}`)),
    tags: [0, 1].map((half) => ({ id: `t${half}`, members: many(500, (n) => `r${half * 500 + n}`) })),
    constraints: [order("wide", "t0", "t1")],
  },
  "nested deeper than the limit": ruled(nested(20)),
  'Did you mean "INFINITY"?': { resourceDefaults: sets({ "resource-stickiness": "INFINTY" }) },
  "It must be a whole number from 0 up": db({ meta: { "migration-threshold": "-1" } }),
  '"10sek" is not a valid value for interval. Did you mean "10sec"?': monitor({ interval: "10sek" }),
  'Did you mean "2min"?': { operationDefaults: sets({ timeout: "2 minutes" }) },
  "It must be a duration from 1ms to 24d": monitor({ timeout: "30d" }),
  'Did you mean "timeout"?': monitor({ timout: "5s" }),
  'Did you mean "on-fail"?': db({ ops: [op("start", {}, { onfail: "block" })] }),
  'Did you mean "restart"?': monitor({ "on-fail": "restrat" }),
  "on-fail=restart-container is not supported": monitor({ "on-fail": "restart-container" }),
  'Did you mean "Promoted"?': monitor({ role: "Promted" }),
  'no operation "moniter". Did you mean "monitor"?': db({ ops: [op("moniter", { interval: "10s" })] }),
  "start cannot recur": db({ ops: [op("start", { interval: "10s" })] }),
  "more than one monitor operation with an interval of 1min": db({
    ops: [op("monitor", { interval: "60" }), op("monitor", { interval: "1m", role: "Stopped" })],
  }),
  'Did you mean "stonith-enabled"?': property({ "stonith-enable": "false" }),
  'Did you mean "false"?': property({ "stonith-enabled": "flase" }),
  "quorum-timeout (15s) is shorter than node-timeout (20s)": property({ "node-timeout": "20s" }),
  "node-timeout. It must be a duration from 1s": property({ "node-timeout": "999ms" }),
  "quorum-timeout. It must be a duration from 2s": property({ "node-timeout": "1s", "quorum-timeout": "1999ms" }),
  'The node "n1" is listed more than once': { nodes: many(2, () => ({ name: "n1", attributes: [], utilization: [] })) },
  '"maybe" is not a valid value for standby': {
    nodes: [{ name: "n1", attributes: sets({ standby: "maybe" }), utilization: [] }],
  },
  'no resource "databse". Did you mean "database"?': constrained(order("o", "databse", "web")),
  'names "web" twice': constrained({ kind: "colocation", id: "co", score: 1, resource: "web", with: "web" }),
  "needs either a node and a score, or rules": constrained(location("l", "web", { node: "n1" })),
  '"n 1" cannot be the name of a node': constrained(location("l", "web", { node: "n 1", score: 1 })),
  "a rule has 0 tests": ruled(),
  '"rack eq" needs a value': ruled({ kind: "attribute", attribute: "rack", operation: "eq" }),
  '"date lt" needs an end': ruled({ kind: "date", operation: "lt", start: "2026-01-01" }),
  '"2026-02-30" is not a date': ruled({ kind: "date", operation: "gt", start: "2026-02-30" }),
  "ends before it starts": ruled({ kind: "date", operation: "in_range", start: "2026-02-02", end: "2026-02-01" }),
  "The order o2 closes a cycle": constrained(order("o1", "database", "web"), order("o2", "web", "database")),
  "one of: group g, order o1, order o2": constrained(order("o1", "c", "web"), order("o2", "web", "a")),
  "The order o closes a cycle: start a, then start a": constrained(order("o", "a", "g")),
  "The order stops closes a cycle": constrained(order("stops", "a", "c", { firstAction: "stop", symmetrical: false })),
  "10001 resources; the limit is 10000": { resources: many(LIMITS.resources + 1, (n) => primitive(`r${n}`)) },
  "larger than the limit of 8388608 bytes": db({ params: { a: "x".repeat(LIMITS.configurationBytes) } }),
};

const FLAGGED: Record<string, Parts> = {
  "dc-deadtime is stored, but systole does not act on it": property({ "dc-deadtime": "20s" }),
  "target-role=Promoted only starts it": db({ meta: { "target-role": "Promoted" } }),
  "clone-max means nothing on a primitive": db({ meta: { "clone-max": "2" } }),
  "web is not promotable": constrained(order("o", "web", "g", { firstAction: "promote", thenAction: "start" })),
  "on-fail=demote cannot answer a failed monitor": monitor({ "on-fail": "demote" }),
  "the operation means something only in op_defaults": ruled({ kind: "operation", name: "stop" }),
  "systole never defines that attribute": ruled({ kind: "attribute", attribute: "#ra-version", operation: "defined" }),
  '"redis_REPL_INFO" is stored, but means nothing': property({ redis_REPL_INFO: "n1" }),
  '"constructor" is stored, but means nothing': db({ meta: { constructor: "x" } }),
  "restart-type is stored, but systole does not act on it": db({ meta: { "restart-type": "ignore" } }),
  "pcmk_list_retries is stored, but systole does not act on it": fence({ pcmk_list_retries: "5" }),
  "port is fixed, so every fence goes to that plug": fence({ port: "1", pcmk_host_map: "n1:1;n2:2" }),
  "vm is fixed": fence({ port: "623", vm: "a", pcmk_host_argument: "vm", pcmk_host_map: "n1:a;n2:b" }),
  "status is stored, but systole never runs it": db({ ops: [op("status", { timeout: "1min" })] }),
  "a monitor without an interval does not recur": db({ ops: [op("monitor")] }),
  "on-fail=stop cannot answer a failed stop": db({ ops: [op("stop", { "on-fail": "stop" })] }),
  'Did you mean "standby"?': { nodes: [{ name: "n1", attributes: sets({ standy: "on" }), utilization: [] }] },
};

describe("validation", () => {
  for (const [severity, cases] of Object.entries({ error: REFUSED, warning: FLAGGED })) {
    for (const [message, parts] of Object.entries(cases)) {
      it(`gives one ${severity}: ${message}`, () => {
        const problems = validate(configuration(parts));
        expect(problems.map(formatProblem).join("\n")).to.contain(message);
        expect(problems.map((problem) => problem.severity)).to.eql([severity]);
      });
    }
  }

  it("has nothing to say about a sound configuration", () => {
    const sound = configuration({
      ...constrained(order("o1", "g", "web"), order("o2", "web", "g", { strength: "Optional" })),
      properties: sets({ "dc-version": "2.1.5", "have-watchdog": "false", "no-quorum-policy": "Freeze" }),
      nodes: [
        { name: "n1", attributes: sets({ "topology.kubernetes.io/zone": "a", standby: "off" }), utilization: [] },
      ],
    });
    expect(validate(sound)).to.eql([]);
  });

  it("accepts everyday patterns, and rules nested up to the limit", () => {
    for (const pattern of ["!^(web|db)-[[:digit:]]+(-backup)?$", "^(.*)-(.*)-(.*)$", "a.*|b.*|c.*|d.*|e.*", "[(*+]+"]) {
      expect(validate(configuration(patterned(pattern))), pattern).to.eql([]);
    }
    expect(validate(configuration(ruled(nested(LIMITS.ruleDepth - 1))))).to.eql([]);
  });

  describe("of a CIB", () => {
    const severities = (problems: { severity: string }[]) => problems.map(({ severity }) => severity);
    const ops = [op("monitor", { interval: "5" }), op("monitor", { interval: "5s" })];
    const sloppy = configuration(db({ meta: { target_role: "Stopped", priority: "1.0" }, ops }));

    it("only warns of what Pacemaker passes over", () => {
      expect(severities(validate(sloppy))).to.eql(["error", "error", "error"]);
      expect(severities(validateLeniently(sloppy))).to.eql(["warning", "warning", "warning"]);
    });

    it("lets old slips stay through an edit, and no new one in", () => {
      expect(validateChange(sloppy, { ...sloppy, ...property({ "batch-limit": "1" }) })).to.eql([]);
      expect(severities(validateChange(sloppy, { ...sloppy, ...property({ "batch-limt": "1" }) }))).to.eql(["error"]);
    });

    it("simulates an agent that it could not run, but no remote node", () => {
      const foreign = configuration(db({ agent: "upstart:postfix" }));
      expect([validateLeniently, validateForSimulation].flatMap((check) => severities(check(foreign)))).to.eql([
        "error",
        "warning",
      ]);
      expect(severities(validateForSimulation(configuration(db({ agent: "ocf:pacemaker:remote" }))))).to.eql(["error"]);
    });
  });

  it("says which word of which object is wrong", () => {
    expect(validate(configuration(monitor({ interval: "10sek" })))[0]?.subject).to.eql({ id: "db", word: "10sek" });
  });

  it("never repeats a secret", () => {
    const problems = validate(configuration(fence({ passwd: "hunter2\0", password: "hunter2\n" })));
    expect(problems).to.have.length(2);
    expect(JSON.stringify(problems)).not.to.contain("hunter2");
  });

  it("stops counting errors in a hopeless configuration", () => {
    const problems = validate(configuration({ constraints: many(5000, (n) => location(`l${n}`, `r${n}`)) }));
    expect(problems).to.have.length(LIMITS.errorsReported + 1);
  });

  it("finds a cycle through as many resources as there may be", () => {
    const length = LIMITS.resources;
    const resources = many(length, (n) => primitive(`r${n}`));
    const constraints = many(length, (n) => order(`o${n}`, `r${n}`, `r${(n + 1) % length}`));
    const [problem] = validate(configuration({ resources, constraints }));
    expect(formatProblem(problem)).to.contain("closes a cycle").and.to.have.length.below(600);
  });
});

describe("checks against an agent's metadata", () => {
  function check(parts: PrimitiveParts, listed: Partial<ParameterMetadata>[], inherited?: Record<string, string>) {
    const about = { name: "", summary: "", description: "" };
    const parameters = listed.map((each) => ({ ...about, type: "", required: false, deprecated: false, ...each }));
    const member = primitive("vol", { agent: "ocf:systole:rbd", ...parts });
    const parents = [group("g", [member], { params: inherited })];
    return checkAgainstMetadata(member, parents, { ...about, parameters, actions: [] }).map(formatProblem);
  }
  const pool = { name: "pool", required: true };

  it("refuse a slip, once", () => {
    expect(check({ params: { pol: "rbd" } }, [pool])).to.eql([
      'vol: ocf:systole:rbd has no parameter "pol". Did you mean "pool"?',
    ]);
  });

  it("only warn of a name that is like none listed", () => {
    const problems = check({ params: { colour: "red", trace_ra: "1" } }, []);
    expect(problems).to.have.length(1);
    expect(problems[0]).to.match(/^warning: .* lists no parameter "colour"/);
  });

  it("need a required parameter, from the primitive, its group or the agent's default", () => {
    expect(check({}, [pool])[0]).to.contain('needs the parameter "pool"');
    expect(check({ params: { pool: "" } }, [pool])).to.have.length(1);
    expect(check({}, [pool], { pool: "rbd", poll: "for another member" })).to.eql([]);
    expect(check({}, [{ ...pool, default: "rbd" }])).to.eql([]);
  });

  it("know what the cluster gives a fence agent, and its parameters' old names", () => {
    const listed = [
      { name: "action", required: true },
      { name: "plug", required: true, obsoletes: "port" },
      { name: "ip", required: true, obsoletes: "ipaddr" },
      { name: "ipaddr", required: true, deprecated: true },
    ];
    const agent = "stonith:fence_local";
    expect(check({ agent, params: { ipaddr: "::1", pcmk_host_list: "n1" } }, listed)).to.eql([]);
    expect(check({ agent, params: { ip: "::1" } }, listed)).to.eql([]);
    expect(check({ agent }, listed)).to.have.length(1);
  });
});
