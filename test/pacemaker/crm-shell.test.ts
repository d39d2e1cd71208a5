import { expect } from "chai";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startCluster, SYSTOLE } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { onTerminal } from "../support/terminal.ts";

describe("crm and the shell, on a live cluster", () => {
  let cluster, env, terminal;
  before(async () => {
    cluster = await startCluster({ nodes: 1 });
    const bin = join(cluster.scratch, "bin");
    mkdirSync(bin);
    symlinkSync(SYSTOLE, join(bin, "systole"));
    symlinkSync(join(dirname(SYSTOLE), "compat/crm"), join(bin, "crm"));
    env = { ...cluster.env, HOME: cluster.scratch, PATH: `${bin}:${process.env.PATH}` };
    await cluster.load("primitive database ocf:systole:dummy");
  });
  afterEach(() => terminal?.kill());
  after(() => cluster?.stop());

  const crm = (args, input = "") =>
    spawnSync(join(cluster.scratch, "bin/crm"), args.split(" "), { env, input, encoding: "utf8" });
  const versions = async () => JSON.parse(await cluster.ok("configure", "versions", "--json")).versions.length;

  it("stores a script as one version, before the command that needs it", async () => {
    const [before, script] = [await versions(), join(cluster.scratch, "script")];
    writeFileSync(
      script,
      "configure\ngroup g one\nprimitive one ocf:systole:dummy\ncommit\ntag t g\nup\nwait\nresource status one\n",
    );
    expect(await cluster.ok("-f", script)).to.include("resource one is running on: node1");
    expect(await versions()).to.equal(before + 1);
  });

  it("stores nothing in a dry run, and forecasts what is pending", async () => {
    const before = await versions();
    const { stdout } = await cluster.pipe("primitive two ocf:systole:dummy\nptest\n", "configure", "--dry-run");
    expect(stdout).to.match(/start +two.*start +two.*dry run/is);
    expect(await versions()).to.equal(before);
  });

  it("gives the usage to a program that names no command and keeps its pipe open", async () => {
    expect(await once(cluster.spawn(), "exit")).to.eql([64, null]);
  });

  it("waits only under -w, and neither deletes nor renames what runs", async () => {
    expect(crm("configure primitive slow ocf:systole:dummy delay=1s")).to.include({ status: 0, stdout: "" });
    expect(crm("-w resource start slow").status).to.equal(0);
    expect(crm("resource status slow").stdout).to.match(/^resource slow is running on: node1/);
    for (const args of ["configure delete slow", "configure rename slow other", "configure erase"]) {
      const { status, stderr } = crm(args);
      expect([status, stderr.includes("is running")], args).to.eql([1, true]);
    }
    expect(crm("-w -F configure delete slow").status).to.equal(0);
    expect(await cluster.locate("slow")).to.equal(undefined);
  });

  it("outlives a Ctrl-C that ends a command", async () => {
    terminal = onTerminal("systole", env);
    await terminal.type("", "systole(live)# ");
    await terminal.type("status --watch\r", "database");
    await terminal.type("\x03", "systole(live)# ");
    await terminal.type("resource start database\r", "resource database is running on");
    await terminal.type("quit\r");
    expect(await terminal.exit).to.equal(0);
  });

  it("gathers changes on a terminal, and keeps what others store meanwhile", async () => {
    terminal = onTerminal("crm", env);
    await terminal.type("", "crm(live)# ");
    await terminal.type("conf\r", "crm(live)configure# ");
    await terminal.type("primitive web ocf:systole:dummy \\\rmeta password=sesame\r", "crm(live*)configure# ");
    await terminal.type("bogus\r", 'There is no command "bogus"');
    await terminal.type("half a line\x03", "configure# ");
    await terminal.type("order o Mandatory: datab\t", "database ");
    await terminal.type("nobody\rcommit\r", "Nothing was changed");
    await terminal.type("delete o\rshow changed\r", "password=sesame");
    await terminal.type("help modgroup\r", "Put a primitive into a group");
    await cluster.load("rsc_defaults resource-stickiness=7");
    await terminal.type("up\r", "(y/n)");
    await terminal.type("y\r", "crm(live)# ");
    await terminal.type("quit\r");
    expect(await terminal.exit).to.equal(0);
    expect(await cluster.ok("configure", "show"))
      .to.include("primitive web")
      .and.include("resource-stickiness=7");
    const history = join(cluster.scratch, ".systole_history");
    expect(readFileSync(history, "utf8")).to.include("show changed").and.not.include("sesame");
    expect(statSync(history).mode & 0o077).to.equal(0);
  });

  it("recalls the last shell's lines, lends the terminal to an editor, and asks at Ctrl-D", async () => {
    const editor = join(cluster.scratch, "editor");
    writeFileSync(editor, '#!/bin/sh\necho "Which id?"; read -r id; echo "primitive $id ocf:systole:dummy" >>"$1"', {
      mode: 0o755,
    });
    writeFileSync(join(cluster.scratch, ".systole_history"), "edit database\n");
    terminal = onTerminal("systole configure", { ...env, EDITOR: editor });
    await terminal.type("", "systole(live)configure# ");
    await terminal.type("\x1b[A\r", "Which id?");
    await terminal.type("unwanted\r", "systole(live*)configure# ");
    await terminal.type("\x04", "(y/n)");
    await terminal.type("n\r");
    expect(await terminal.exit).to.equal(0);
    expect(await cluster.ok("configure", "show")).not.to.include("unwanted");
  });

  it("completes commands, flags, choices, nodes and ids in bash", () => {
    const complete = (line) => {
      const script =
        'source <(systole completion bash); COMP_LINE=$1 COMP_POINT=${#1}; _systole; echo "${COMPREPLY[*]}"';
      return execFileSync("bash", ["-c", script, "bash", line], { env, encoding: "utf8" }).trim();
    };
    expect(complete("systole --timeout 5 res")).to.equal("resource");
    expect(complete("systole resource move database --life")).to.equal("--lifetime");
    expect(complete("crm res meta database ")).to.equal("delete set show");
    expect(complete("systole node standby ")).to.equal("node1");
    expect(complete("crm configure show data")).to.equal("database");
    expect(complete("systole --dir /nowhere resource start ")).to.equal("");
  });

  for (const [shell, setUp] of [
    ["bash --norc", "source <(systole completion bash)"],
    ["zsh -f", "autoload -U compinit; compinit -uD; source <(systole completion zsh)"],
  ]) {
    it(`answers a tab in ${shell}`, async function () {
      if (shell.startsWith("zsh")) needs(this, "zsh");
      terminal = onTerminal(shell, env);
      await terminal.type(`${setUp}; echo $((6 * 7))ready\r`, "42ready");
      await terminal.type("crm resou\tstatus datab\t\r", "resource database is running on");
      await terminal.type("exit\r");
      await terminal.exit;
    });
  }
});
