import { expect } from "chai";
import { existsSync, readFileSync } from "node:fs";
import { miniature } from "./miniature.ts";

describe("the set-up", () => {
  let project: ReturnType<typeof miniature>;

  /** PATH holds only what `provide` has put there, so nothing is fetched. */
  const setUp = () => project.node(["scripts/setup.mjs"], { PATH: project.path("bin") });
  const provide = (program: string, script: string) => project.write(`bin/${program}`, `#!/bin/sh\n${script}\n`);

  beforeEach(() => {
    project = miniature();
  });

  it("only builds, in silence, when the packages and a redis-server are there", () => {
    provide("redis-server", "echo Redis server v=7.0.15");
    expect(setUp()).to.include({ status: 0, stdout: "", stderr: "" });
    expect(existsSync(project.path("dist/systole.cjs"))).to.equal(true);
  });

  it("installs the packages again when the lockfile has moved on, and names the command if that fails", () => {
    const lockfile = JSON.parse(readFileSync(project.path("package-lock.json"), "utf8"));
    lockfile.packages["node_modules/chai"].version = "99.0.0";
    project.write("package-lock.json", JSON.stringify(lockfile));
    provide("npm", 'echo "npm was asked: $*"; exit 1');

    const { status, stderr } = setUp();
    expect(status).to.equal(1);
    expect(stderr)
      .to.include("npm was asked: ci --include=dev")
      .and.match(/Run: npm ci --include=dev\n$/);
  });

  it("names the command to run when no redis-server can be had, and leaves no half of one", () => {
    const { status, stderr } = setUp();
    expect(status).to.equal(1);
    expect(stderr).to.match(/Run: .*apt-get install redis-server\n$/);
    expect(existsSync(project.path(".cache/redis"))).to.equal(false);
  });

  it("refuses a redis-server that is too old", () => {
    provide("redis-server", "echo Redis server v=6.0.16");
    expect(setUp().stderr).to.include("is 6.0.16, and systole needs 7.0 or later");
  });
});
