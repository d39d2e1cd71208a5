import { expect } from "chai";
import { isDecision, label } from "../conformance/plan.mjs";
import { startDaemon } from "../support/cluster.ts";

describe("simulate and --dry-run on a live cluster", () => {
  let systole;
  const configuration = `property stonith-enabled=false
    primitive db ocf:systole:dummy op monitor interval=10s
    primitive web ocf:systole:dummy
    order db-first Mandatory: db web`;
  before(async () => (systole = await startDaemon({ configuration })));
  after(() => systole?.stop());

  const stepsIn = ({ code, stdout, stderr }) => {
    expect(code, stdout + stderr).to.equal(0);
    const { actions, later } = JSON.parse(stdout);
    return [actions, ...later]
      .flat()
      .filter(isDecision)
      .map((step) => label({ ...step, node: undefined }));
  };
  const stepsOf = async (command: string) => stepsIn(await systole.run(...command.split(" "), "--json"));

  it("shows what each command would do, and changes nothing", async () => {
    const past = async () => (await systole.run("history", "--json")).stdout;
    const before = await past();
    expect(await stepsOf("resource stop db --dry-run")).to.eql(["stop web", "stop db"]);
    expect(await stepsOf("resource restart db --dry-run")).to.eql(["stop web", "stop db", "start db", "start web"]);
    expect(await stepsOf("configure delete db web --dry-run")).to.eql(["stop web", "stop db"]);
    expect(await stepsOf("configure primitive new ocf:systole:dummy --dry-run")).to.eql(["start new"]);
    const [{ name }] = JSON.parse((await systole.run("status", "--json")).stdout).nodes;
    expect(await stepsOf(`node status-attr ${name} set standby on --dry-run`)).to.eql(["stop web", "stop db"]);
    expect(await stepsOf("cluster stop --dry-run")).to.include.ordered.members(["stop web", "stop db"]);
    expect(await stepsOf("resource refresh db --dry-run")).to.eql([]);
    expect((await systole.run("node", "standby", "--dry-run")).stdout)
      .to.include("standby=on")
      .and.to.include("nothing was changed");
    expect(await past()).to.equal(before);
  });

  it("forecasts a start and a restart, and only speaks of a backup", async () => {
    expect(await stepsOf("cluster start --dry-run")).to.eql([]);
    expect(await stepsOf("cluster restart --dry-run")).to.eql([]);
    const backups = async () => (await systole.run("configure", "backup", "--list")).stdout;
    const before = await backups();
    expect((await systole.run("configure", "backup", "--dry-run")).stdout).to.include("This would write a backup");
    expect(await backups()).to.equal(before);
  });

  it("plans the same on the cluster and on its printed CIB", async () => {
    const steps = ["stop web", "stop db", "start db", "start web"];
    expect(await stepsOf("simulate --op-fail db:monitor")).to.eql(steps);
    const { stdout: cib } = await systole.run("configure", "show", "xml", "--status");
    expect(stepsIn(await systole.pipe(cib, "simulate", "--xml-file", "-", "--op-fail", "db:monitor", "--json"))).to.eql(
      steps,
    );
  });

  it("supposes a load", async () => {
    const change = "location nowhere web rule -inf: defined #uname";
    expect(stepsIn(await systole.pipe(change, "simulate", "--load", "-", "--json"))).to.eql(["stop web"]);
  });
});
