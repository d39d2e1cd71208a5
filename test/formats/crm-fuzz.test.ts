// Shuffles whole words, and so gets further into the parser than damage to characters does.
import { expect } from "chai";
import fc from "fast-check";
import { validate } from "../../src/cib/validate.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { configurationOf, input, LANGUAGE_SAMPLES, readText } from "../support/formats.ts";

const SEED = Number(process.env.SYSTOLE_FUZZ_SEED ?? 20_261_227);
const RUNS = Number(process.env.SYSTOLE_FUZZ_RUNS ?? 1500);

const STATEMENTS = LANGUAGE_SAMPLES.flatMap((name) => input(name).replaceAll("\\\n", " ").split("\n"))
  .filter((line) => /^\w/.test(line))
  .map((line) => line.match(/(?:"(?:\\.|[^"])*"|\S)+/g));
const ODD_WORDS = String.raw`: = $ @ $= @: $:= \ " ' # { } ( ] // /( "": __proto__ constructor=1 $__proto__=1 op_meta
  resource :: op 1e9: 99999999999999999999: $id= $id-ref= id= description= a:b:c:d xml < monitor alert to select`;

const word = fc.constantFrom(...new Set(STATEMENTS.flat()), ...ODD_WORDS.split(/\s+/));
const splice = fc.tuple(fc.nat(), fc.nat(2), fc.array(word, { maxLength: 2 }));
const statement = fc
  .tuple(fc.constantFrom(...STATEMENTS), fc.array(splice, { maxLength: 2 }))
  .map(([words, splices]) =>
    splices.reduce((all, [at, gone, added]) => all.toSpliced(at % (all.length + 1), gone, ...added), words).join(" "),
  );

describe("crm text, with its words shuffled", () => {
  it("gives located problems, or a configuration that reads back the same", function () {
    this.timeout(10_000 + 10 * RUNS);
    let accepted = 0;
    const property = fc.property(fc.array(statement, { minLength: 1, maxLength: 2 }), (lines) => {
      const { draft, configuration, problems } = readText(lines.join("\n"));
      for (const problem of problems) {
        const { line, column } = problem.at ?? draft.locate(problem.subject);
        expect(column).to.be.within(1, lines[line - 1].length + 1);
      }
      if (problems.some(({ severity }) => severity === "error")) return;
      accepted += 1;
      // An unknown template or id is for validation to refuse, but it must print all the same.
      const isValid = validate(configuration).every(({ severity }) => severity !== "error");
      const printed = printCrm(configuration);
      if (isValid || !/^xml /m.test(printed)) expect(configurationOf(printed)).to.eql(configuration);
      if (isValid) expect(printCib(configurationOf(printCib(configuration)))).to.equal(printCib(configuration));
    });
    fc.assert(property, { seed: SEED, numRuns: RUNS });
    expect(accepted).to.be.above(RUNS / 10);
  });
});
