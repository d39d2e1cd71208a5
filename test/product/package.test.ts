import { expect } from "chai";
import { once } from "node:events";
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { packageRoot } from "../../src/runtime/package-root.ts";
import { needs } from "../support/needs.ts";
import { createSandbox } from "../support/sandbox.ts";
import { until } from "../support/until.ts";
import { installer, operator, programsWithout, snapshot } from "./package-rig.ts";

type Operator = ReturnType<typeof operator>;

const EXAMPLES_PAGE = readFileSync(join(packageRoot(), "docs/library.md"), "utf8");
const blockOf = (language: string) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(EXAMPLES_PAGE)[1];

/** The agent sets its promotion score with the packaged crm_attribute. */
const DATABASE = `
primitive db ocf:systole:stateful op monitor interval=5s op monitor interval=4s role=Promoted
clone dbs db meta promotable=true
property node-timeout=10s`;

async function failOver({ home, systole }: Operator) {
  const promotedOn = async () => /on: (\S+) Promoted/.exec(await systole("resource", "status", "dbs"))?.[1];
  writeFileSync(join(home, "cluster.crm"), DATABASE);
  await systole("local", "up", "cluster.crm");
  const first = await until("a first promotion", promotedOn, 60_000);
  await systole("local", "kill", first);
  await until("a promotion elsewhere", async () => ![first, undefined].includes(await promotedOn()), 90_000);
  const { history } = JSON.parse(await systole("history", first, "--json"));
  expect(history.filter(({ type, ok }) => type === "fence" && ok)).not.to.be.empty;
}

async function expectTools({ systole, ok }: Operator) {
  const tools = (await systole("compat", "path")).trim();
  expect(await ok(join(tools, "cibadmin"), ["--query", "--xpath", "//primitive"])).to.include('type="stateful"');
  expect(await ok(join(tools, "crm"), ["configure", "show"])).to.include("clone dbs db");
}

async function expectDashboard({ systole, spawn }: Operator) {
  const web = spawn("systole", ["web", "--json", "--attached", "--listen", "0"]);
  const exited = once(web, "exit");
  try {
    const [line] = await Promise.race([once(createInterface(web.stdout), "line"), exited]);
    const { url } = JSON.parse(line);
    const page = await (await fetch(url)).text();
    const assets = [...page.matchAll(/(?:src|href)="([^"#:]+)"/g)].map(([, path]) => path);
    expect(assets.join()).to.include(".js").and.include(".css");
    for (const path of assets) expect((await fetch(new URL(path, url))).status, path).to.equal(200);
    const headers = { authorization: `Bearer ${(await systole("web", "token", "--read-only")).trim()}` };
    const { resources } = await (await fetch(`${url}/api/v1/status`, { headers })).json();
    expect(resources.map(({ id }) => id)).to.include("db");
  } finally {
    web.kill();
    await exited;
  }
}

describe("the package", function () {
  this.timeout(600_000);
  let sandbox: ReturnType<typeof createSandbox>;
  let repository: string;
  let tarball: string;
  let admin: ReturnType<typeof installer>;
  const installed = (...path: string[]) => join(admin.prefix, "lib/node_modules/systole", ...path);

  before(async () => {
    sandbox = createSandbox();
    repository = await snapshot(sandbox.dir);
    admin = installer(sandbox.dir, "global prefix");
    const [{ filename }] = JSON.parse(
      await admin.ok("npm", ["pack", "--json", "--pack-destination", sandbox.dir], { cwd: repository }),
    );
    tarball = join(sandbox.dir, filename);
    // Nothing that is installed may lean on the tree that it was made from.
    for (const name of ["dist", "node_modules"]) rmSync(join(repository, name), { recursive: true });
    await admin.ok("npm", ["install", "--global", "--offline", tarball]);
  });
  after(() => sandbox?.remove());

  it("installs one command, no other package, no source, and the licences of what it bundles", () => {
    expect(readdirSync(join(admin.prefix, "bin"))).to.eql(["systole"]);
    expect(readdirSync(installed())).to.have.members(
      "LICENSE README.md agents cib dist docs package.json scripts".split(" "),
    );
    const licences = readFileSync(installed("dist/LICENSES.txt"), "utf8");
    for (const name of ["ioredis", "denque", "saxes", "hono", "preact"]) expect(licences).to.include(`\n${name} `);
    expect(licences).not.to.include("\nmocha ");
  });

  describe("installed by one user and run by another", () => {
    let user: Operator;
    before(() => (user = operator(sandbox.dir, "first", admin.prefix)));
    after(() => user.systole("local", "down"));

    it("fails over with its own agents", () => failOver(user));
    it("has Pacemaker's tools", () => expectTools(user));
    it("serves the dashboard and the API", () => expectDashboard(user));

    it("works under a Node for which it has no compiled code", async () => {
      writeFileSync(join(user.home, "other.cjs"), 'Object.defineProperty(process, "version", { value: "v99.0.0" })');
      const env = { NODE_OPTIONS: "--require ./other.cjs" };
      const probe = `require(${JSON.stringify(installed("dist/systole.cjs"))}).load().usedCache`;
      expect(await user.ok("node", ["-p", probe])).to.equal("true\n");
      expect(await user.ok("node", ["-p", probe], { env })).to.equal("false\n");
      expect(await user.ok("systole", ["configure", "show"], { env })).to.include("clone dbs db");
    });

    describe("and in that user's project", () => {
      before(async () => {
        await user.ok("sh", ["-c", "echo {} >package.json"]);
        await user.ok("npm", ["install", "--offline", tarball]);
      });

      it("gives the command to npx", async () => {
        expect(await user.ok("npx", ["--offline", "systole", "compat", "path"])).to.include(user.home);
      });

      it("gives the same three names to import and to require, and nothing else", async () => {
        const script = `
          const required = require("systole");
          const closed = ["systole/dist/daemon.cjs", "systole/dist/library.cjs"].map((path) => {
            try { require(path); } catch (error) { return error.code; }
          });
          import("systole").then((imported) => {
            const shared = Object.keys(required).filter((name) => imported[name] === required[name]);
            console.log(JSON.stringify({ names: Object.keys(required), shared, closed }));
          });`;
        const { names, shared, closed } = JSON.parse(await user.ok("node", ["-e", script]));
        expect(names).to.have.members(["connect", "simulate", "SystoleError"]).and.eql(shared);
        expect(closed).to.eql(Array(2).fill("ERR_PACKAGE_PATH_NOT_EXPORTED"));
      });

      it("runs the example of docs/library.md, which prints what the page says, and exits", async () => {
        // It supposes the loss of a node, which leaves a quorum only once the fenced one is back.
        await user.systole("local", "up");
        writeFileSync(join(user.home, "example.mjs"), blockOf("js"));
        expect(await user.ok("node", ["example.mjs"])).to.equal(blockOf("text"));
      });

      it("has types that compile under the strictest settings, with no other package", async () => {
        const misuse = `
          import systole = require("systole");
          // @ts-expect-error: there is no such state.
          void systole.connect().then((cluster) => cluster.wait({ resource: "db", state: "running" }));
          // @ts-expect-error: a resource has an id.
          export const unnamed: systole.Configuration["resources"][number]["id"] = 1;`;
        writeFileSync(join(user.home, "example.mts"), blockOf("js"));
        writeFileSync(join(user.home, "misuse.cts"), misuse);
        await compile(user.home, ["--exactOptionalPropertyTypes", "example.mts", "misuse.cts"]);
      });

      it("has a type for the configuration that is the one in the source", async () => {
        const comparison = `
          import type { Configuration as Shipped } from "systole";
          import type { Configuration as Own } from ${JSON.stringify(join(packageRoot(), "src/cib/configuration.ts"))};
          export const there = (own: Own): Shipped => own;
          export const back = (shipped: Shipped): Own => shipped;`;
        writeFileSync(join(user.home, "same.mts"), comparison);
        await compile(user.home, ["--allowImportingTsExtensions", "--skipLibCheck", "same.mts"]);
      });

      function compile(cwd: string, args: string[]) {
        const strict = "--noEmit --strict --noUncheckedIndexedAccess --module nodenext --target es2023".split(" ");
        return admin.ok("node", [join(packageRoot(), "node_modules/typescript/bin/tsc"), ...strict, ...args], { cwd });
      }
    });
  });

  describe("on a machine without Redis", () => {
    function userWithout(name: string, programs: RegExp) {
      const user = operator(sandbox.dir, name, admin.prefix);
      user.env.PATH = [join(admin.prefix, "bin"), programsWithout(join(user.home, "bin"), programs)].join(delimiter);
      return user;
    }

    it("says what to install if it cannot fetch one, and leaves nothing", async () => {
      const user = userWithout("stranded", /^(redis|valkey|apt|micromamba)/);
      for (const command of ["local up", "cluster init --address 127.0.0.1"]) {
        const { code, stderr } = await user.run("systole", command.split(" "));
        expect(code, command).to.equal(1);
        expect(stderr).to.include("redis-server is not on PATH").and.include("apt-get install redis-server");
      }
      expect(existsSync(join(user.home, ".cache/systole/redis"))).to.equal(false);
    });

    it("runs none that another user could have put there", async function () {
      needs(this, "root");
      const user = userWithout("lender", /^(redis|valkey|apt|micromamba)/);
      const env = { PATH: user.env.PATH, XDG_CACHE_HOME: user.home, SYSTOLE_DIR: join(sandbox.dir, "root's") };
      expect((await admin.run("systole", ["local", "up"], { env })).stderr).to.include("belongs to another user");
    });

    it("fetches one for a local cluster, once, and without root", async function () {
      needs(this, "Debian's redis-server");
      const user = userWithout("fetcher", /^(redis|valkey|micromamba)/);
      await user.systole("local", "up", "--nodes", "1");
      await user.systole("local", "down");
      rmSync(join(user.home, "bin/apt-get"));
      expect(await user.systole("local", "up")).to.include("node1 is online");
      await user.systole("local", "down");
      expect(readdirSync(join(user.home, ".cache/systole"))).to.eql(["redis"]);
    });
  });

  describe("from a git URL, with no extra flag", () => {
    const url = () => `git+file://${repository}`;

    it("installs globally, also over itself, and fails over", async () => {
      const { ok, prefix } = installer(sandbox.dir, "git-prefix");
      for (const round of ["first", "second"]) {
        await ok("npm", ["install", "--global", url()]);
        expect(lstatSync(join(prefix, "lib/node_modules/systole")).isDirectory(), round).to.equal(true);
      }
      const user = operator(sandbox.dir, "second", prefix);
      await failOver(user);
      await expectTools(user);
      await expectDashboard(user);
      await user.systole("local", "down");
      await ok("npm", ["uninstall", "--global", "systole"]);
      expect(readdirSync(join(prefix, "bin"))).to.be.empty;
    });

    it("installs into a project", async () => {
      const { ok, home } = installer(sandbox.dir, "git-project");
      writeFileSync(join(home, "package.json"), "{}");
      await ok("npm", ["install", url()]);
      expect(await ok("node_modules/.bin/systole", ["ra", "list", "ocf", "systole"])).to.include("dummy");
      expect(await ok("node", ["-p", 'typeof require("systole").connect'])).to.equal("function\n");
    });
  });
});
