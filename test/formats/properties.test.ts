import { expect } from "chai";
import fc from "fast-check";
import { readdirSync, readFileSync } from "node:fs";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { treeOf } from "../../src/cib/tree.ts";
import { validate } from "../../src/cib/validate.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { printJson } from "../../src/formats/json.ts";
import { readSource } from "../../src/formats/read.ts";
import { decode } from "../../src/formats/source.ts";

const SEED = 20_261_225;
const WORDS = `meta op Params rule and or date defined inf -inf: 5: Optional mandatory role id description interval
  $id $id= #uname constructor primitive group property end=1 utilization ( ] { /x/ @ hours start serialize param{x} xml clone`.split(
  /\s+/,
);
const MARKS = [..."\"'\\#=:$ \t\n\r\0\x1b\u00a0\u200b\u2028\ufeff\ufffd“’é😀a1", "\ud800", "$'", "\\\n", "\\u0041"];

const piece = fc.constantFrom(...WORDS, ...MARKS);
const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
const name = text.filter((value) => /^[^\s=\p{Cc}]+$/u.test(value));
const id = fc.constantFrom(...WORDS.filter((word) => /^[a-z]+$/i.test(word)), "web", "é-1.x", "_");
const node = fc.oneof(
  id.filter((value) => !value.includes("é")),
  fc.constant("10"),
);
const score = fc.oneof(fc.integer({ min: -1_000_000, max: 1_000_000 }), fc.constantFrom(0, 1_000_000, -1_000_000));
const list = (item, minLength = 0, maxLength = 3) => fc.array(item, { minLength, maxLength });
const oneOf = fc.constantFrom;
const record = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) });

const attribute = { kind: oneOf("attribute"), attribute: name };
const test = fc.oneof(
  record({ ...attribute, operation: oneOf("defined", "not_defined") }),
  record({ ...attribute, operation: oneOf("eq", "lte"), value: text }, { type: oneOf("version", "integer") }),
  record({ kind: oneOf("date"), operation: oneOf("lt", "in_range"), end: text }),
  record({ kind: oneOf("date"), operation: oneOf("gt", "in_range"), start: text }),
  record({ kind: oneOf("date"), operation: oneOf("in_range"), start: text, duration: record({ days: text }) }),
  record({ kind: oneOf("date"), operation: oneOf("date_spec"), spec: record({ weekdays: text }) }),
);
const rule = fc
  .tuple(record({ join: oneOf("and", "or"), tests: list(test, 1) }, { id }), fc.oneof(score, name))
  .map(([{ join, ...rest }, weight]) => ({
    ...rest,
    join: rest.tests.length > 1 ? join : "and",
    [typeof weight === "number" ? "score" : "scoreAttribute"]: weight,
  }));

/** In a set, a rule's usual score is left out. */
const condition = rule.map((each) => (each.score === 1_000_000 ? { ...each, score: undefined } : each));

const values = fc.dictionary(name, text, { maxKeys: 3 });
const sets = list(record({ values }, { id, score, rule: condition }), 0, 2);
const agent = oneOf({ class: "ocf", provider: "systole", type: "dummy" }, { class: "stonith", type: "fence_local" });
const common = { id, parameters: sets, meta: sets };
const operations = list(record({ name: id, options: values, parameters: sets }, { id }));
const primitive = record(
  { kind: oneOf("primitive"), ...common, agent, utilization: sets, operations },
  { description: text },
);
const group = record({ kind: oneOf("group"), ...common, members: list(primitive, 1) }, { description: text });

const clone = record({ kind: oneOf("clone"), ...common, child: fc.oneof(primitive, group) }, { description: text });
const action = oneOf("start", "stop", "promote");
const role = oneOf("Started", "Promoted");
const resourceSets = (aspect) =>
  list(record({ resources: list(id, 1) }, { sequential: oneOf(false), requireAll: oneOf(false), ...aspect }), 1);
const constraint = fc.oneof(
  record({ kind: oneOf("location"), id, resource: id, node, score, rules: oneOf([]) }, { role: oneOf("Started") }),
  record({ kind: oneOf("location"), id, resource: id, rules: list(rule, 1) }),
  record({ kind: oneOf("location"), id, pattern: text, rules: list(rule, 1) }, { role, discovery: oneOf("never") }),
  record({ kind: oneOf("location"), id, sets: resourceSets({ role }), node, score, rules: oneOf([]) }),
  record(
    { kind: oneOf("colocation"), id, score, resource: id, with: id },
    { role, withRole: role, nodeAttribute: name },
  ),
  record({ kind: oneOf("colocation"), id, score, sets: resourceSets({ role }) }),
  record({ kind: oneOf("order"), id, strength: oneOf("Serialize"), sets: resourceSets({ action }) }),
  record({ kind: oneOf("ticket"), id, ticket: name, resource: id }, { role, lossPolicy: oneOf("fence") }),
  record({ kind: oneOf("ticket"), id, ticket: name, sets: resourceSets({ role }) }),
  record(
    { kind: oneOf("order"), id, strength: oneOf("Mandatory", "Optional"), first: id, then: id },
    { firstAction: action, thenAction: action, symmetrical: fc.boolean() },
  ),
);
const options = fc.uniqueArray(record({ id, values }, { score, rule: condition }), {
  selector: (set) => set.id,
  maxLength: 2,
});

const configurations = record({
  properties: options,
  resourceDefaults: options,
  operationDefaults: options,
  nodes: fc.uniqueArray(record({ name: node, attributes: sets, utilization: sets }, { id: text }), {
    selector: (one) => one.name,
    maxLength: 2,
  }),
  resources: list(fc.oneof(primitive, group, clone)),
  templates: fc.constant([]),
  tags: list(record({ id, members: list(id, 1) })),
  foreign: fc.constant([]),
  constraints: list(constraint),
  fencingLevels: fc.constant([]),
}).map((generated) => {
  const configuration = JSON.parse(JSON.stringify(generated));
  const objects = [
    ...configuration.resources.flatMap(treeOf).map(({ resource }) => resource),
    ...configuration.tags,
    ...configuration.constraints,
  ];
  const taken = new Set();
  for (const object of objects) {
    while (taken.has(object.id)) object.id += "x";
    taken.add(object.id);
  }
  return configuration;
});

function readBack(printed: string) {
  const draft = readSource({ name: "f", text: decode(Buffer.from(printed)) });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  expect([...draft.problems, ...problems], printed).to.deep.equal([]);
  return configuration;
}

describe("the formats, on generated input", () => {
  for (const [format, print] of Object.entries({ "crm text": printCrm, JSON: printJson })) {
    it(`read back the configuration that they print as ${format}`, () => {
      const property = fc.property(configurations, (configuration) => {
        expect(readBack(print(configuration)), print(configuration)).to.deep.equal(configuration);
      });
      fc.assert(property, { seed: SEED, numRuns: 150 });
    });
  }

  it("give a result or a located error for any damage to a real file", () => {
    const dir = new URL("../inputs/", import.meta.url);
    const files = readdirSync(dir).filter((file) => file.endsWith(".crm"));
    const texts = files.map((file) => readFileSync(new URL(file, dir), "utf8"));
    const json = printJson(readBack(texts[files.indexOf("crlf-durations.crm")]));
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(12), text), { minLength: 1, maxLength: 12 });
    const property = fc.property(oneOf("", json, ...texts), damage, (original, splices) => {
      const damaged = splices.reduce((whole, [at, length, insert]) => {
        const start = at % (whole.length + 1);
        return whole.slice(0, start) + insert + whole.slice(start + length);
      }, original);
      const lines = damaged.split(/\r\n?|\n/);
      const draft = readSource({ name: "f", text: damaged });
      for (const { at } of draft.problems) expect(at.column).to.be.within(1, lines[at.line - 1].length + 1);
      const { configuration, problems } = draft.resolve(emptyConfiguration());
      if (problems.length > 0 || validate(configuration).some(({ severity }) => severity === "error")) return;
      expect(printCrm(readBack(printCrm(configuration)))).to.equal(printCrm(configuration));
    });
    fc.assert(property, { seed: SEED, numRuns: 2000 });
  });
});
