import { expect } from "chai";
import { build } from "esbuild";
import { readFileSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../../src/runtime/package-root.ts";
import { miniature } from "./miniature.ts";

describe("the build", () => {
  let project: ReturnType<typeof miniature>;

  const runBuild = () => project.node(["scripts/build.mjs"]);
  const systole = (command: string) => project.node(["dist/systole.cjs", command]);
  const usesCache = (...flags: string[]) =>
    JSON.parse(project.node([...flags, "-p", 'require("./dist/systole.cjs").load().usedCache']).stdout);

  before(() => {
    project = miniature();
    expect(runBuild()).to.include({ status: 0, stderr: "" });
  });

  it("leaves an executable command, and compiled code that only its owner can write", () => {
    expect(statSync(project.path("dist/systole.cjs")).mode & 0o122).to.equal(0o100);
    expect(statSync(project.path("dist/cli.pack")).mode & 0o022).to.equal(0);
    expect(usesCache()).to.equal(true);
  });

  it("exits with main's result, and never with 0 for want of one", () => {
    expect(["status", "code", "never"].map((command) => systole(command).status)).to.deep.equal([0, 41, 1]);
  });

  it("keeps the daemon in a bundle of its own, which knows where it is", () => {
    expect(systole("daemon").stdout.trim()).to.equal(pathToFileURL(project.path("dist/daemon.cjs")).href);
  });

  it("does nothing when nothing has changed", () => {
    const before = statSync(project.path("dist/cli.pack")).ino;
    expect(runBuild().status).to.equal(0);
    expect(statSync(project.path("dist/cli.pack")).ino).to.equal(before);
  });

  it("takes no compiled code from another Node, and says when Node is too old", () => {
    const pretend = (version: string) => {
      const code = `Object.defineProperties(process, { version: { value: "v${version}" }, versions: { value: { node: "${version}" } } })`;
      project.write("pretend.cjs", code);
      return ["--require", "./pretend.cjs"];
    };
    expect(usesCache(...pretend("99.0.0"))).to.equal(false);
    expect(project.node([...pretend("99.0.0"), "dist/systole.cjs", "code"]).status).to.equal(41);
    expect(project.node([...pretend("20.9.0"), "dist/systole.cjs", "code"])).to.include({
      status: 1,
      stderr: "systole needs Node 20.19 or later, and this is v20.9.0.\n",
    });
  });

  it("never runs compiled code of an earlier source, even one of the same length", () => {
    project.write("src/cli/main.ts", readFileSync(project.path("src/cli/main.ts"), "utf8").replace("41", "42"));
    expect(runBuild().status).to.equal(0);
    expect(systole("code").status).to.equal(42);
  });

  it("fails on broken source, naming the line, and leaves the command working", () => {
    project.write("src/cli/main.ts", "export function main( {");
    const { status, stderr } = runBuild();
    expect(status).to.equal(1);
    expect(stderr).to.include("src/cli/main.ts:1");
    expect(systole("status").status).to.equal(0);
  });
});

describe("what is loaded at start-up", () => {
  it("is no package but commander, for status", async () => {
    const loaded = await loadedBy("src/cli/main.ts", "src/cli/command-line.ts", "src/cli/status.ts");
    expect(loaded.filter(isPackage)).to.have.members(["commander"]);
  });

  it("is no package and none of Node's heavy modules, for a tool that edits", async () => {
    const tool = ["src/cli/main.ts", "src/compat/main.ts", "src/compat/tools/crm_attribute.ts"];
    const loaded = await loadedBy(...tool, "src/client/review.ts", "src/client/request.ts");
    expect(loaded.filter(isPackage)).to.deep.equal([]);
    expect(loaded.filter((path) => /^node:(crypto|child_process|fs\/promises|tls)$/.test(path))).to.deep.equal([]);
  });
});

const isPackage = (path: string) => !/^(src\/|node:|\.)/.test(path);

/** The entries, with all that they import other than on demand. */
async function loadedBy(...entryPoints: string[]): Promise<string[]> {
  const options = { bundle: true, packages: "external", platform: "node", format: "esm", outdir: "unused" } as const;
  const { metafile } = await build({
    ...options,
    absWorkingDir: packageRoot(),
    entryPoints,
    metafile: true,
    write: false,
  });
  const loaded = new Set(entryPoints);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== "dynamic-import") loaded.add(path);
  }
  return [...loaded];
}
