// What can be checked of the docs without running anything, the examples that are marked "not run" included.
import { expect } from "chai";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatProblem } from "../../src/cib/problem.ts";
import { readSource } from "../../src/formats/read.ts";
import { readPages, ROOT, type Passage } from "./docs/pages.ts";
import { readScript, stepsOf, type Line } from "./docs/shell.ts";
import { helpExamples, INCOMPLETE, mistakeIn } from "./docs/usage.ts";

const pages = readPages();
const blocks = pages.flatMap((page) => page.blocks);

async function mistakesIn(lines: (Line & Passage)[]): Promise<string[]> {
  expect(lines).to.not.be.empty;
  const mistakes = [];
  for (const { at, calls } of lines) {
    for (const words of calls) {
      const mistake = await mistakeIn(words);
      if (mistake !== undefined) mistakes.push(`${at}: ${words.join(" ")}: ${mistake}`);
    }
  }
  return mistakes;
}

const linesOf = ({ at, text }: Passage) => readScript(text).map((line) => ({ ...line, at }));
const expectNone = (mistakes: string[]) => expect(mistakes, `\n${mistakes.join("\n")}\n`).to.be.empty;

describe("the docs", function () {
  // The first test loads every command from its source.
  this.timeout(180_000);

  it("show only commands and flags that exist", async () => {
    expectNone(await mistakesIn(blocks.flatMap(stepsOf)));
  });

  it("name only commands and flags that exist", async () => {
    const commands = pages.flatMap(({ spans }) => spans).filter(({ text }) => /^(systole|crm|npm) /.test(text));
    // Of a synopsis, what stands before the first choice or ellipsis, and nothing optional.
    const plain = (text: string) =>
      text.replace(/ \[.*| <.*| \S*\w\|\w.*| ?….*|\.\.\..*/, "").replace("DURATION", "1s");
    const mistakes = await mistakesIn(commands.flatMap(({ at, text }) => linesOf({ at, text: plain(text) })));
    expectNone(mistakes.filter((mistake) => !INCOMPLETE.test(mistake)));
  });

  it("in --help give only examples that the commands take", async () => {
    expectNone(await mistakesIn((await helpExamples()).flatMap((text) => linesOf({ at: "--help", text }))));
  });

  it("would be caught at a wrong command or flag", async () => {
    const wrong = [
      "systole nod standby node1",
      "systole node drain node1 --quickly",
      "systole node fence",
      "systole configure bundle shop",
      "crm --wait resource halt db",
      "crm_mon --daemonise",
      "sudo npm run fault",
    ];
    for (const text of wrong) expect(await mistakeIn(text.split(" ")), text).to.be.a("string");
  });

  it("show only crm text that can be read", () => {
    const texts = blocks.filter(({ language }) => language === "crm");
    expect(texts).to.not.be.empty;
    expectNone(texts.flatMap(({ at, text }) => readSource({ name: at, text }).problems.map(formatProblem)));
  });

  it("name only files of the project that exist", () => {
    const paths = pages
      .flatMap(({ spans }) => spans)
      .filter(({ text }) => /^(src|test|scripts|cib)\/[\w./-]+$/.test(text));
    expect(paths).to.not.be.empty;
    expectNone(paths.filter(({ text }) => !existsSync(join(ROOT, text))).map(({ at, text }) => `${at}: ${text}`));
  });

  it("link only to files and headings that exist", () => {
    const broken = pages.flatMap(({ path, links }) =>
      links.filter(({ text }) => {
        if (/^\w+:/.test(text)) return false;
        const [file, anchor] = text.split("#");
        const target = file === "" ? path : join(dirname(path), file);
        if (anchor === undefined) return !existsSync(join(ROOT, target));
        return !pages.find((page) => page.path === target)?.anchors.includes(anchor);
      }),
    );
    expectNone(broken.map(({ at, text }) => `${at}: ${text}`));
  });
});
