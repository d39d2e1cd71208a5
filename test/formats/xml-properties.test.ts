import { expect } from "chai";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { Configuration } from "../../src/cib/configuration.ts";
import { validate } from "../../src/cib/validate.ts";
import { decode } from "../../src/formats/source.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { readCib } from "../../src/formats/xml/read.ts";

const SEED = 20_261_226;
const MARKS = [
  ..."\"'<>&;= \t\n\r\u0085\u2028\ufeff\ufffdé😀a1",
  "&amp;",
  "]]>",
  "<!--",
  "-->",
  "<status>",
  "</status>",
];

const oneOf = fc.constantFrom;
const list = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const record = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) });

const text = fc.array(oneOf(...MARKS, "constructor", "id"), { maxLength: 4 }).map((pieces) => pieces.join(""));
/** Replaced by a fresh id once all is drawn. */
const id = fc.constant("ID");
const named = oneOf("web", "é.1", "constructor");
const score = oneOf(0, -7, 1_000_000, -1_000_000);
const role = oneOf("Started", "Stopped", "Promoted", "Unpromoted");
const action = oneOf("start", "stop", "promote", "demote");
const strength = oneOf("Mandatory", "Optional", "Serialize");
const join = oneOf("and", "or");
const fields = fc.dictionary(oneOf("hours", "weeks"), text);

const leaf = fc.oneof(
  record(
    { kind: oneOf("attribute"), attribute: text, operation: oneOf("eq", "not_defined") },
    { value: text, type: oneOf("version"), valueSource: oneOf("param") },
  ),
  record(
    { kind: oneOf("date"), operation: oneOf("in_range", "date_spec") },
    { start: text, duration: fields, spec: fields },
  ),
  record({ kind: oneOf("resource") }, { class: text, provider: text, type: text }),
  record({ kind: oneOf("operation"), name: text }, { interval: text }),
);
const tests = list(fc.oneof(leaf, record({ kind: oneOf("rule"), join, tests: list(leaf, 1) }, { id, score })), 1);
const rule = record({ join, tests }, { id, score, scoreAttribute: text, role });
/** In a set, a rule's usual score is left out. */
const condition = rule.map((each) => (each.score === 1_000_000 ? { ...each, score: undefined } : each));
const values = fc.dictionary(text, text, { maxKeys: 2 });
const sets = list(record({ values }, { id, score, rule: condition }));
const options = record(
  { interval: text },
  { timeout: text, "start-delay": text, "interval-origin": text, other: text },
);
const common = { id, parameters: sets, meta: sets };
const body = {
  ...common,
  agent: oneOf({ class: "ocf", provider: "systole", type: "dummy" }, { class: "stonith", type: "fence_local" }),
  utilization: sets,
  operations: list(record({ name: text, options, parameters: sets }, { id })),
};
const primitive = record({ kind: oneOf("primitive"), ...body }, { description: text });
const group = record({ kind: oneOf("group"), ...common, members: list(primitive, 1) }, { description: text });
const clone = record({ kind: oneOf("clone"), ...common, child: fc.oneof(primitive, group) }, { description: text });

const flag = fc.boolean();
const resourceSets = list(
  record({ resources: list(named, 1) }, { id, sequential: flag, requireAll: flag, role, action, score, strength }),
  1,
);
const constraint = fc.oneof(
  record({ kind: oneOf("location"), id, resource: named, rules: list(rule) }, { node: named, score, role }),
  record({ kind: oneOf("location"), id, pattern: text, rules: list(rule) }, { discovery: oneOf("never") }),
  record(
    { kind: oneOf("colocation"), id, score, resource: named, with: named },
    { role, withRole: role, nodeAttribute: text, influence: flag },
  ),
  record(
    { kind: oneOf("order"), id, strength, first: named, then: named },
    { firstAction: action, thenAction: action, symmetrical: flag, requireAll: flag },
  ),
  record({ kind: oneOf("order"), id, strength, sets: resourceSets }),
  record({ kind: oneOf("ticket"), id, ticket: text, resource: named }, { role, lossPolicy: oneOf("fence") }),
);
const target = fc.oneof(record({ node: named }), record({ pattern: text }), record({ attribute: text, value: text }));
const namedSets = list(record({ id, values }, { score, rule: condition }));

const configurations = record({
  properties: namedSets,
  resourceDefaults: namedSets,
  operationDefaults: namedSets,
  nodes: list(record({ name: id, attributes: sets, utilization: sets }, { id })),
  templates: list(record(body)),
  resources: list(fc.oneof(primitive, group, clone)),
  tags: list(record({ id, members: list(named, 1) })),
  constraints: list(constraint),
  fencingLevels: list(record({ index: oneOf(1, 9), target, devices: list(named, 1) }, { id })),
  foreign: fc.constant([]),
}).map((drawn) => {
  let serial = 0;
  return JSON.parse(JSON.stringify(drawn), (_, value) => (value === "ID" ? `id${serial++}` : value));
});

function readBack(printed: string) {
  const { configuration, problems } = readCib({ name: "f", text: decode(Buffer.from(printed)) });
  expect(
    problems.filter(({ severity }) => severity === "error"),
    printed,
  ).to.deep.equal([]);
  return configuration;
}

describe("CIB XML, on generated input", () => {
  it("reads back what it prints, with ids that are valid and unique", () => {
    const property = fc.property(configurations, (configuration) => {
      const printed = printCib(configuration);
      expect(readBack(printed)).to.deep.equal(configuration);
      const ids = [...printed.matchAll(/<(?!resource_ref|obj_ref)\S+ id="([^"]*)"/g)].map(([, each]) => each);
      expect(ids.filter((each) => !/^[a-z][\w.-]*$/.test(each))).to.deep.equal([]);
      expect(new Set(ids).size).to.equal(ids.length);
    });
    fc.assert(property, { seed: SEED, numRuns: 100 });
  });

  it("gives a result or a located error for any damage to a real file", () => {
    const original = readFileSync(new URL("../inputs/pcs-leftover-ban.xml", import.meta.url), "utf8");
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(12), text), { minLength: 1, maxLength: 2 });
    const property = fc.property(damage, (splices) => {
      const damaged = splices.reduce((whole, [at, length, insert]) => {
        const start = at % (whole.length + 1);
        return whole.slice(0, start) + insert + whole.slice(start + length);
      }, original);
      const lines = damaged.split(/\r\n?|\n/);
      const { configuration, problems } = readCib({ name: "f", text: damaged });
      for (const { at } of problems) expect(at.column).to.be.within(1, lines[at.line - 1].length + 1);
      if ([...problems, ...validate(configuration)].some(({ severity }) => severity === "error")) return;
      expect(Configuration.safeParse(configuration).error).to.equal(undefined);
      expect(printCib(readBack(printCib(configuration)))).to.equal(printCib(configuration));
    });
    fc.assert(property, { seed: SEED, numRuns: 400 });
  });
});
