import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { Machine } from "../../src/local/machine.ts";
import { readIfPresent } from "../../src/local/process-record.ts";
import { bootId } from "../../src/runtime/host.ts";
import { needs } from "../support/needs.ts";
import { createSandbox, FENCE_LOCAL } from "../support/sandbox.ts";
import { until } from "../support/until.ts";

describe("fence_local", () => {
  let sandbox;
  let dir;
  let bystanders;

  beforeEach(() => {
    sandbox = createSandbox();
    dir = join(sandbox.dir, "it's a $cluster");
    bystanders = [];
  });

  afterEach(async () => {
    for (const child of bystanders) child.kill("SIGKILL");
    await sandbox.remove();
  });

  function create(name) {
    const machine = new Machine(dir, name);
    machine.create();
    return machine;
  }

  /** Each of `services` is a shell command that leaves a pid in the file that $P names. Gives those pids. */
  async function boot(machine, services, env = process.env) {
    const script = services.map((service, index) => `export P="$PWD/pid${index}"; ${service}`).join("\n");
    await machine.start({ file: "/bin/sh", args: ["-c", `${script}\nexec sleep 600`], env });
    const pids = () => services.map((_, index) => Number(readIfPresent(join(machine.dir, `pid${index}`))));
    await until("the services to start", () => pids().every((pid) => pid > 0));
    return pids();
  }

  function bystander(env = process.env) {
    const child = spawn("sleep", ["600"], { env, stdio: "ignore" });
    bystanders.push(child);
    return child.pid;
  }

  const fence = (action, plug, options = {}) =>
    spawnSync(FENCE_LOCAL, { input: `dir=${dir}\naction=${action}\nplug=${plug}\n`, encoding: "utf8", ...options });
  const statOf = (pid) => readIfPresent(`/proc/${pid}/stat`)?.replace(/.*\) /s, "").split(" ");
  const stateOf = (pid) => statOf(pid)?.[0] ?? "gone";
  const alive = (pid) => !["gone", "Z", "X"].includes(stateOf(pid));
  const anchorOf = (machine) => Number(readdirSync(join(machine.dir, "anchors"))[0]);

  const PLAIN = `sleep 600 & echo $! >"$P"`;
  const DAEMONISED = `(setsid env -i sleep 600 & echo $! >"$P")`;
  const RETITLED = `(perl -e '$0 = "a) S 1\nb"; open F, ">", $ENV{P}; print F $$; close F; sleep 600' &)`;

  it("ends every process of the node, however it detached itself, and no other", async () => {
    const [node1, node10] = [create("node1"), create("node10")];
    const services = await boot(node1, [PLAIN, DAEMONISED, RETITLED]);
    const others = [...(await boot(node10, [DAEMONISED])), bystander()];
    const expected = [...services, node1.main().pid, anchorOf(node1)];
    expect(await node1.processes()).to.have.members(expected);

    expect(fence("status", "node1").status).to.equal(0);
    expect(fence("off", "node1").status).to.equal(0);

    expect(expected.filter(alive)).to.deep.equal([]);
    expect(others.map(stateOf).join("")).to.match(/^[RSD]+$/);
    expect(node1.power()).to.equal("fenced");
    expect(fence("status", "node1").status).to.equal(2);
    expect(fence("reboot", "node1").status, "a node that is already off").to.equal(0);
  });

  it("ends a service that runs as another user", async function () {
    needs(this, "root");
    const node = create("node1");
    const [pid] = await boot(node, [`su - nobody -s /bin/sh -c 'sleep 600 >/dev/null & echo $!' >"$P"`]);
    expect(await node.processes()).to.include(pid);
    expect(fence("off", "node1").status).to.equal(0);
    expect(alive(pid)).to.equal(false);
  });

  it("anchors with Python where there is no Perl", async function () {
    const python = spawnSync("python3", ["-c", "import sys; print(sys.executable, end='')"], { encoding: "utf8" });
    if (python.status !== 0) this.skip();
    const bin = join(sandbox.dir, "bin");
    mkdirSync(bin);
    symlinkSync(python.stdout, join(bin, "python3"));
    const node = create("node1");
    const [pid] = await boot(node, [`PATH=/usr/bin:/bin; ${DAEMONISED}`], { PATH: bin });
    expect(readFileSync(`/proc/${anchorOf(node)}/comm`, "utf8")).to.match(/^python/);
    await until("the service to be adopted", () => Number(statOf(pid)[1]) === anchorOf(node));
    expect(fence("off", "node1").status).to.equal(0);
    expect(alive(pid)).to.equal(false);
  });

  it("does not confirm while a process moves from pid to pid faster than any scan", async () => {
    const node = create("node1");
    const hopper = `flock STDIN, 2; open F, ">", $ENV{P}; print F $$; close F;
      for (1 .. 300) { fork and exit; select undef, undef, undef, 0.002 }`;
    await boot(node, [`touch lock; env -i P="$P" perl -e '${hopper}' <lock`]);
    const locked = () => spawnSync("flock", ["-n", join(node.dir, "lock"), "true"]).status !== 0;
    expect(fence("off", "node1").status).to.equal(0);
    expect(locked()).to.equal(false);
  });

  it("freezes, thaws, and ends a frozen node", async () => {
    const node = create("node1");
    const pids = [...(await boot(node, [PLAIN, DAEMONISED])), node.main().pid];
    await node.freeze();
    await until("all to be paused", () => pids.every((pid) => stateOf(pid) === "T"));
    expect(node.main().paused).to.equal(true);
    await node.thaw();
    expect(pids.map(stateOf)).not.to.include("T");
    await node.freeze();
    expect(fence("off", "node1").status).to.equal(0);
    expect(pids.filter(alive)).to.deep.equal([]);
  });

  it("finds the processes of a node whose anchor was killed", async () => {
    const node = create("node1");
    const pids = [...(await boot(node, [`(${PLAIN})`, `env -i ${PLAIN}`])), node.main().pid];
    process.kill(anchorOf(node), "SIGKILL");
    await until("the anchor to end", () => !alive(anchorOf(node)));
    expect(await node.processes()).to.have.members(pids);
    expect(fence("off", "node1").status).to.equal(0);
    expect(pids.filter(alive)).to.deep.equal([]);
  });

  it("spares another machine that was started from inside the node", async () => {
    const [outer, inner] = [create("node1"), create("node2")];
    const [guest] = await boot(outer, [`(SYSTOLE_LOCAL_MACHINE="\${PWD%1}2" setsid ${PLAIN})`]);
    await until("the guest to be its own machine", async () => (await inner.processes()).includes(guest));
    expect(await outer.processes()).not.to.include(guest);
    expect(fence("off", "node1").status).to.equal(0);
    expect(stateOf(guest)).to.match(/[RSD]/);
  });

  it("finishes when it is run from inside the node", async () => {
    const node = create("node1");
    const fenceSelf = `(until [ -e go ]; do sleep 0.02; done; '${FENCE_LOCAL}' -d .. -n node1 -o off >verdict; :) &`;
    const [service] = await boot(node, [`${DAEMONISED}; ${fenceSelf}`]);
    writeFileSync(join(node.dir, "go"), "");
    await until("the verdict", () => readIfPresent(join(node.dir, "verdict"))?.includes("OFF"));
    expect(alive(service)).to.equal(false);
  });

  it("spares a caller that only carries the node's mark", async () => {
    const node = create("node1");
    await boot(node, []);
    const caller = spawn("sh", ["-c", `"$0" --dir "$1" --plug node1 --action off; exit $?`, FENCE_LOCAL, dir], {
      env: { ...process.env, SYSTOLE_LOCAL_MACHINE: node.dir },
    });
    expect(await once(caller, "exit")).to.deep.equal([0, null]);
    expect(node.main()).to.equal(undefined);
  });

  it("takes no recycled pid, no pid of an earlier boot, and never init", async () => {
    const node = create("node1");
    const pid = bystander();
    const records = [
      `${pid} ${Number(statOf(pid)[19]) - 1} ${bootId()}`,
      `${pid} ${statOf(pid)[19]} 00000000-0000-0000-0000-000000000000`,
      `1 ${statOf(1)[19]} ${bootId()}`,
      "garbage",
    ];
    records.forEach((record, index) => writeFileSync(join(node.dir, "anchors", String(index)), `${record}\n`));
    try {
      expect(await node.processes()).to.deep.equal([]);
    } finally {
      // Were the guard broken, the clean-up would act on these.
      records.forEach((_, index) => writeFileSync(join(node.dir, "anchors", String(index)), ""));
    }
  });

  it("refuses what is not a node of its directory", async () => {
    const node = create("node1");
    create("store");
    await boot(node, []);
    for (const plug of ["node2", "store", "", ".", "node1/../node1", "*"]) {
      const { status, stderr } = fence("off", plug);
      expect(status, plug).to.equal(1);
      expect(stderr, plug).to.match(/is not a node|needs a node/);
    }
    const copy = join(sandbox.dir, "copy");
    cpSync(dir, copy, { recursive: true });
    expect(spawnSync(FENCE_LOCAL, ["--dir", copy, "--plug", "node1", "--action", "off"]).status).to.equal(1);
    expect(node.main()).not.to.equal(undefined);
  });

  it("answers the standard queries", () => {
    expect(fence("monitor", "").status, "no cluster yet").to.equal(1);
    for (const name of ["node1", "node2", "store", "witness"]) create(name);
    expect(fence("monitor", "").status).to.equal(0);
    expect(fence("list", "").stdout).to.equal("node1,\nnode2,\nwitness,\n");
    expect(fence("metadata", "").stdout).to.include('<parameter name="dir"');
    expect(fence("on", "node1").stderr).to.include("systole local boot");
    expect(fence("", "", { input: `# a comment\r\ndir=${dir}\r\nport=node2\r\naction=status` }).status).to.equal(2);
  });

  it("keeps run/ when only the main program is restarted, and empties it after a power cut", async () => {
    const node = create("node1");
    const state = join(node.dir, "run", "state");
    await boot(node, [`mkdir run; touch run/state; echo $$ >"$P"`]);
    process.kill(node.main().pid, "SIGKILL");
    await until("no process to be left", async () => (await node.processes()).length === 0);
    await boot(node, []);
    expect(existsSync(state)).to.equal(true);
    await node.kill();
    await boot(node, []);
    expect(existsSync(state)).to.equal(false);
  });
});
