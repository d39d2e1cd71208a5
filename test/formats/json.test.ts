import { expect } from "chai";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { readSource } from "../../src/formats/read.ts";

const read = (text: string) => readSource({ name: "f", text });

describe("JSON", () => {
  it("is recognised behind a byte order mark, and gets its defaults", () => {
    const draft = read('\ufeff\r\n {"properties": [{"values": {"a": "1"}}, {"values": {}}]}');
    expect(draft.resolve(emptyConfiguration()).configuration).to.deep.equal({
      ...emptyConfiguration(),
      properties: [
        { id: "cib-bootstrap-options", values: { a: "1" } },
        { id: "cib-bootstrap-options-2", values: {} },
      ],
    });
  });

  for (const [text, start] of [
    ['{\n"nodes": [1,\n]}', "f:3:1: This is not valid JSON."],
    ['{"password": hunter2}', "f:1:14: This is not valid JSON."],
    ['{"a": "hunter2"\n "b": 1}', "f:2:2: This is not valid JSON."],
    ["{} {}", "f:1:4: This is not valid JSON."],
    ["// ours\n{}", "f:1:1: This is not valid JSON."],
    ['{"a": "hunter2', "f:1:15: The JSON ends too early."],
  ]) {
    it(`locates the mistake in ${JSON.stringify(text)} without quoting it`, () => {
      const [message] = read(text).problems.map(formatProblem);
      expect(message).to.contain(start).and.not.to.contain("hunter2");
    });
  }

  it("locates a mistyped field", () => {
    const text = '{"constraints": [\n{"kind": "order", "id": "o", "first": "a", "then": "b",\n"symetrical": true}]}';
    const [message] = read(text).resolve(emptyConfiguration()).problems.map(formatProblem);
    expect(message).to.match(/^f:3:1: .*Did you mean "symmetrical"/);
  });
});
