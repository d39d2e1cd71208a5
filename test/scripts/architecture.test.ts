import { expect } from "chai";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MEMBERSHIP } from "../../src/daemon/retirement.ts";
import { packageRoot } from "../../src/runtime/package-root.ts";

describe("the architecture page", () => {
  const page = readFileSync(join(packageRoot(), "docs/architecture.md"), "utf8");
  const section = (heading: string) => page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name]) => name);

  it("has one row for each folder of src", () => {
    const rows = found(section("Folders"), /^\| `src\/([^`]+)`/gm);
    expect(rows).to.have.members(readdirSync(join(packageRoot(), "src")));
  });

  it("names only paths that exist", () => {
    const paths = found(page, /`(src\/[^`]+)`/g);
    const inClient = found(section("Pacemaker's tools"), /`([\w-]+\.ts)`/g).map((name) => `src/client/${name}`);
    expect(inClient).to.not.be.empty;
    expect([...paths, ...inClient].filter((path) => !existsSync(join(packageRoot(), path)))).to.eql([]);
  });

  it("lists all that a member keeps in its directory", () => {
    expect(found(section("A node's directory"), /`([\w.-]+)\/?`/g)).to.include.members(MEMBERSHIP);
  });
});
