// Every page is followed as it is written. docs/development.md says how to mark an example that cannot be.
import { expect } from "chai";
import { follow, install, PAGE_TIMEOUT_MS, scriptOf } from "./docs/newcomer.ts";
import { parsePage, readPages } from "./docs/pages.ts";
import { stepsOf } from "./docs/shell.ts";

const fenced = (language: string, text: string) => `\`\`\`${language}\n${text}\n\`\`\`\n`;
const pageWith = (...parts: string[]) => parsePage("page.md", parts.join("\n"));

describe("a newcomer", function () {
  this.timeout(PAGE_TIMEOUT_MS + 30_000);
  let path: string;
  before(() => {
    path = install();
  });

  // The examples of the reference are those of --help, and each stands alone.
  for (const page of readPages().filter(({ path }) => path !== "docs/reference.md")) {
    if (page.blocks.some((block) => block.notRun === undefined && stepsOf(block).length > 0))
      it(`can follow ${page.path}`, () => follow(page, path));
  }

  const outcomeOf = (...parts: string[]) =>
    follow(pageWith(...parts), path).then(
      () => "followed",
      (error) => error.message,
    );

  it("is not root, and has only the files that the page shows", async () => {
    const saved = ["Save this as `a.txt`:\n", fenced("", "one")];
    expect(await outcomeOf(...saved, fenced("console", "$ echo *; cat a.txt\na.txt\none"))).to.equal("followed");
    expect(await outcomeOf(fenced("console", "$ echo $EUID\n0"))).to.include('The page shows the line "0"');
  });

  it("is stopped by a command that fails", async () => {
    expect(await outcomeOf(fenced("sh", "echo\ncat absent | cat\necho"))).to.match(
      /cat absent \| cat\nIt exited with 1/,
    );
  });
});

describe("an example is refused unrun", () => {
  for (const command of [
    "sudo true",
    "npm install -g systole",
    'echo "$(uname)"',
    "echo | X=1 uname",
    "(uname)",
    "cat <(uname)",
    "echo `uname`",
    "echo >/etc/motd",
    "systole cluster init",
    "systole cluster 'join' TOKEN",
    "systole daemon --watchdog",
    "systole node drain --each --exec uname",
    "systole configure primitive a stonith:fence_ipmilan",
    "systole configure primitive a IPaddr2",
    "systole configure primitive a systemd:nginx",
    "systole configure <<EOF\nprimitive a ocf:systole:process command='ssh beta true'\nEOF",
    "curl https://example.org/",
    "curl http://localhost.example.org/",
    "curl example.org",
    "site=example.org\ncurl $site/",
  ]) {
    it(`for ${JSON.stringify(command)}, unless it is marked`, () => {
      expect(() => scriptOf(pageWith(fenced("sh", command)))).to.throw(/^Nothing was run.\npage.md:1: /);
      expect(scriptOf(pageWith("<!-- not run: needs root -->\n", fenced("sh", command)))).to.be.empty;
    });
  }

  it("for what a file holds", () => {
    const saved = ["Save it as `a.crm`:\n", fenced("crm", "property watchdog-device=x")];
    expect(() => scriptOf(pageWith(...saved, fenced("sh", "echo")))).to.throw("could reset the machine");
  });
});
