import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as options from "../../src/cib/options.ts";
import { formatProblem } from "../../src/cib/problem.ts";
import { readConfiguration } from "../../src/cib/shape.ts";
import { tempDir } from "../support/temp.ts";
import { configuration, primitive } from "./build.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));

describe("reading JSON", () => {
  const db = { kind: "primitive", id: "db", agent: { class: "ocf", provider: "systole", type: "dummy" } };
  const problemsOf = (data: unknown) => {
    const result = readConfiguration(data);
    return "problems" in result ? result.problems : [];
  };

  it("fills in what is left out", () => {
    const expected = configuration({ resources: [primitive("db")] });
    expect(readConfiguration({ resources: [db] })).to.deep.equal({ configuration: expected });
  });

  it("says where a field is mistyped", () => {
    const [problem] = problemsOf({ resources: [{ ...db, paramters: [] }] });
    expect(formatProblem(problem)).to.equal('resources[0] has no field "paramters". Did you mean "parameters"?');
    expect(problem.subject).to.eql({ id: "db", word: "paramters" });
  });

  it("says where a value has the wrong type, without showing it", () => {
    const problems = problemsOf({ resources: [{ ...db, parameters: [{ values: { password: 4711 } }] }] });
    expect(problems.map(formatProblem)).to.eql([
      "resources[0].parameters[0].values.password: expected string, received number.",
    ]);
  });

  it("refuses what is not a configuration", () => {
    for (const data of [null, [], "text", { resources: [{ kind: "bundle" }] }, { resources: [{ ...db, id: "1 2" }] }]) {
      expect(problemsOf(data), JSON.stringify(data)).to.have.length(1);
    }
  });

  it("refuses rules nested without end", () => {
    const deep = JSON.parse(`{"constraints":[{"rules":[${'{"tests":['.repeat(5000)}${"]}".repeat(5000)}]}]}`);
    expect(problemsOf(deep)[0]?.cause).to.contain("nested too deeply");
  });

  it("refuses the name __proto__ rather than drop it", () => {
    const [problem] = problemsOf(JSON.parse('{"properties": [{"values": {"__proto__": "x"}}]}'));
    expect(problem?.cause).to.contain("__proto__");
  });
});

describe("what is published about the model", () => {
  it("has a JSON Schema that is current (renew it with `npx tsx scripts/schema.ts`)", () => {
    const fresh = join(tempDir(), "schema.json");
    execFileSync(process.execPath, ["--import", "tsx", "scripts/schema.ts", fresh], { cwd: root });
    expect(readFileSync(join(root, "cib/configuration.schema.json"), "utf8")).to.equal(readFileSync(fresh, "utf8"));
  });

  it("documents every option that systole acts on", () => {
    const manual = readFileSync(join(root, "docs/configuration.md"), "utf8");
    const names = Object.values(options)
      .flatMap((table) => ("honoured" in table ? Object.values(table.honoured) : []))
      .flatMap((option) => option.names);
    expect(names).to.include("stonith-enabled");
    expect(names.filter((name) => !manual.includes(`\`${name}\``))).to.eql([]);
  });
});
