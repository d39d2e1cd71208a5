import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { expect } from "chai";
import { listAgents, readMetadata } from "../../src/runtime/catalog.ts";
import { agentNamed, createRig } from "../support/agent-rig.ts";
import { tempDir } from "../support/temp.ts";

function serviceRig(env = {}) {
  const dir = tempDir();
  const rig = createRig({
    SYSTOLE_INIT_DIR: join(dir, "init.d"),
    SYSTOLE_SYSTEMD_DIR: join(dir, "absent"),
    PATH: `${dir}/bin:${process.env.PATH}`,
    ...env,
  });
  const install = (path: string, script: string) =>
    rig.install(relative(join(rig.dir, "agents"), join(dir, path)), script);
  install("bin/systemctl", 'echo "$*" >>"$RIG/systemctl"; echo "Failed to connect to bus" >&2; exit 1');
  return { ...rig, install };
}

describe("the class lsb", () => {
  it("reads the exit codes of status, and takes no other code for a promotion", async () => {
    const rig = serviceRig();
    rig.install("init.d/mail", 'exit "$OCF_RESOURCE_INSTANCE"');
    const codes = (action: string, given: number[]) =>
      Promise.all(given.map(async (code) => (await rig.run("lsb:mail", action, { id: String(code) })).rc));
    expect(await codes("monitor", [0, 1, 2, 3, 4, 7, 8, 150, 151])).to.eql([0, 7, 7, 7, 1, 1, 1, 5, 4]);
    expect(await codes("start", [0, 1, 5, 6, 8, 190])).to.eql([0, 1, 5, 6, 1, 1]);
  });

  it("runs a script by name or by path, without parameters, and gives its last words", async () => {
    const rig = serviceRig();
    const path = rig.install("init.d/mail", 'echo "$1 ${OCF_RESKEY_password-unset}" >&2; exit 1');
    for (const agent of ["lsb:mail", `lsb:${path}`, "service:mail"])
      expect((await rig.run(agent, "monitor", { parameters: { password: "x" } })).exitReason).to.equal("status unset");
    expect(await rig.run("lsb:mail", "notify")).to.include({ rc: 0 });
    expect(await rig.run("lsb:mail", "promote")).to.include({ rc: 3 });
    expect(await rig.run("lsb:absent", "start")).to.include({ ending: "missing", rc: 5 });
  });

  it("lists and describes scripts without running them", async () => {
    const rig = serviceRig();
    const header = "# Short-Description: Mail & more\n# Description: Sends\n#   and receives.\n# Provides: mail";
    rig.install("init.d/mail", `### BEGIN INIT INFO\n${header}\n### END INIT INFO\ntouch "$RIG/ran"`);
    expect(listAgents("lsb", undefined, rig.env)).to.eql(["mail"]);
    const metadata = await readMetadata(agentNamed("lsb:mail"), rig.env);
    expect(metadata).to.include({ summary: "Mail & more", description: "Sends and receives." });
    expect(existsSync(join(rig.dir, "ran"))).to.equal(false);
  });
});

describe("the class systemd, when systemctl gets no answer", () => {
  const codesOf = async (rig: ReturnType<typeof serviceRig>) => [
    (await rig.run("systemd:web", "monitor")).rc,
    (await rig.run("systemd:web", "start")).rc,
    (await rig.run("systemd:web", "stop")).rc,
  ];

  it("runs nothing on a node without systemd", async () => {
    expect(await codesOf(serviceRig())).to.eql([7, 5, 0]);
  });

  it("does not count a unit as stopped if systemd is there", async () => {
    expect(await codesOf(serviceRig({ SYSTOLE_SYSTEMD_DIR: tempDir() }))).to.eql([1, 1, 1]);
  });

  it("hands systemctl no pattern and no option", async () => {
    const rig = serviceRig();
    for (const type of ["*", "--all", "a b"]) expect((await rig.run(`systemd:${type}`, "stop")).rc).to.equal(5);
    expect(existsSync(join(rig.dir, "systemctl"))).to.equal(false);
  });
});
