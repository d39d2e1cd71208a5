import { expect } from "chai";
import { readFileSync } from "node:fs";
import { reference, REFERENCE_FILE } from "../../scripts/reference.ts";
import { examplesOf, pathOf } from "../../src/cli/command.ts";
import { createProgram, register } from "../../src/cli/program.ts";

describe("the command reference", () => {
  const page = readFileSync(REFERENCE_FILE, "utf8");

  it("is what the commands declare", async () => {
    expect(page, 'docs/reference.md is stale. Run "npm run reference"').to.equal(await reference());
  });

  it("has each command that --help lists, with its flags and an example", async () => {
    const program = createProgram();
    await register(program);
    const sections = new Map(page.split(/^#+ /m).map((section) => [section.split("\n", 1)[0], section]));
    const listed = (parent) =>
      parent.commands.filter((each) => parent.createHelp().visibleCommands(parent).includes(each));
    const commands = listed(program);
    for (const command of commands) {
      commands.push(...listed(command));
      expect(examplesOf(command), pathOf(command)).not.to.be.empty;
      for (const text of [
        ...examplesOf(command),
        ...command.options.flatMap(({ long, hidden }) => (hidden ? [] : (long ?? []))),
      ]) {
        expect(sections.get(pathOf(command)), pathOf(command)).to.include(text);
      }
    }
    expect(commands.map(pathOf)).to.include("systole resource move").and.not.include("systole resource secret");
  });
});
