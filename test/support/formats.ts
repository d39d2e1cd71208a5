import { expect } from "chai";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { formatProblem } from "../../src/cib/problem.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { readSource } from "../../src/formats/read.ts";
import { CASES } from "../conformance/cases.ts";

export const input = (name: string) => readFileSync(join(import.meta.dirname, "../inputs", name), "utf8");

/** Between them, these use all of crmsh's language. Their agents exist nowhere. */
export const LANGUAGE_SAMPLES = ["language/resources.crm", "language/constraints.crm", "language/references.crm"];

/** Text in any format, with all that its reader has to say. */
export function readText(text: string, existing = emptyConfiguration()) {
  const draft = readSource({ name: "f", text });
  const { configuration, problems } = draft.resolve(existing);
  return { draft, configuration, problems: [...draft.problems, ...problems] };
}

/** The same, for text that must have no error. */
export function configurationOf(text: string, existing = emptyConfiguration()) {
  const { configuration, problems } = readText(text, existing);
  expect(problems.filter(({ severity }) => severity === "error").map(formatProblem)).to.eql([]);
  return configuration;
}

export function coreCases() {
  const read = (file: string) => readFileSync(join(CASES, file), "utf8");
  return readdirSync(CASES)
    .filter((file) => file.endsWith(".xml") && JSON.parse(read(file.replace(/xml$/, "json"))).tier === "core")
    .map((name) => ({ name, text: read(name) }));
}
