import { expect } from "chai";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  findAgent,
  listAgents,
  listClasses,
  mayCallOut,
  readMetadata,
  validateAll,
} from "../../src/runtime/catalog.ts";
import { packageRoot } from "../../src/runtime/package-root.ts";
import { agentNamed, createRig, type Rig } from "../support/agent-rig.ts";

const METADATA = `
<?xml version="1.0"?>
<!DOCTYPE resource-agent SYSTEM "ra-api-1.dtd">
<resource-agent name="mock">
  <longdesc lang="de">Lang</longdesc><longdesc lang="en"> A &lt;long&gt; <![CDATA[& true]]> story </longdesc>
  <shortdesc lang="en">Short</shortdesc>
  <parameters>
    <parameter name="ip" required="1" obsoletes="ipaddr"><shortdesc>Address</shortdesc><content default=""/></parameter>
    <parameter name="size"><deprecated/><content type="integer" default="3"/></parameter>
  </parameters>
  <actions><action name="monitor" timeout="20s" interval="10s" depth="0"/></actions>
</resource-agent>`;

describe("the agent catalog", () => {
  let rig: Rig;
  beforeEach(() => (rig = createRig()));
  const find = (name: string, env = rig.env) => findAgent(agentNamed(name), env);

  it("searches SYSTOLE_AGENT_PATH, then the package, then OCF_ROOT", () => {
    const env = { ...rig.env, OCF_ROOT: join(rig.dir, "agents/ocf") };
    const system = rig.install("ocf/resource.d/systole/extra", "true");
    rig.install("ocf/resource.d/systole/dummy", "true");
    expect(find("ocf:systole:extra", env)).to.equal(system);
    expect(find("ocf:systole:dummy", env)).to.equal(join(packageRoot(), "agents/dummy"));
    const override = rig.install("systole/dummy", "true");
    expect(find("ocf:systole:dummy", env)).to.equal(override);
  });

  it("finds no program that is not an agent", () => {
    const env = { ...rig.env, PATH: dirname(rig.install("bin/tool", "true")) };
    rig.install("test/mock", "true");
    for (const name of ["stonith:tool", "ocf:test:../bin/tool", "ocf:test/../bin:tool", "ocf:systole:fence_local"]) {
      expect(find(name, env), name).to.equal(undefined);
    }
  });

  it("lists classes and agents without running any", () => {
    for (const path of ["test/b", "test/a", "test/.hidden", "fence_one", "stonith/fence_two"]) {
      rig.install(path, 'touch "$RIG/ran"');
    }
    rig.install("test/README", "true", 0o644);
    expect(listAgents("ocf", "test", rig.env)).to.eql(["a", "b"]);
    expect(listAgents("ocf", undefined, rig.env))
      .to.include.members(["a", "dummy"])
      .and.not.include("fence_local");
    expect(listAgents("stonith", undefined, rig.env)).to.include.members(["fence_local", "fence_one", "fence_two"]);
    const [, ocf, , stonith] = listClasses(rig.env);
    expect(ocf.providers).to.include.members(["systole", "test"]).and.not.include("stonith");
    expect(stonith).to.eql({ name: "stonith", providers: [] });
    expect(existsSync(join(rig.dir, "ran"))).to.equal(false);
  });

  it("knows which agents may call out", () => {
    const env = { ...rig.env, PATH: dirname(rig.install("bin/fence_vendor", "true")) };
    rig.install("fence_mine", "true");
    const risky = ["ocf:heartbeat:awsvip", "ocf:heartbeat:gcp-vpc-move-ip", "stonith:fence_vendor"];
    const safe = ["ocf:heartbeat:IPaddr2", "stonith:fence_local", "stonith:fence_mine"];
    expect([...risky, ...safe].filter((name) => mayCallOut(agentNamed(name), env))).to.eql(risky);
  });

  it("reads meta-data", async () => {
    rig.install("test/mock", `echo noise >&2; [ "$1" = meta-data ] && cat <<'END'\n${METADATA}\nEND`);
    const common = { description: "", required: false, deprecated: false };
    expect(await readMetadata(agentNamed("ocf:test:mock"), rig.env)).to.eql({
      name: "mock",
      summary: "Short",
      description: "A <long> & true story",
      parameters: [
        { ...common, name: "ip", summary: "Address", type: "string", required: true, obsoletes: "ipaddr" },
        { ...common, name: "size", summary: "", type: "integer", default: "3", deprecated: true },
      ],
      actions: [{ name: "monitor", timeout: "20s", interval: "10s", depth: "0" }],
    });
  });

  it("asks a fence agent for its meta-data on standard input", async () => {
    rig.install("fence_mock", `grep -qx action=metadata && echo '<resource-agent name="f" shortdesc="A switch"/>'`);
    expect(await readMetadata(agentNamed("stonith:fence_mock"), rig.env)).to.include({ summary: "A switch" });
  });

  it("has no meta-data for an agent that is missing or prints something else", async () => {
    expect(await readMetadata(agentNamed("ocf:test:mock"), rig.env)).to.equal(undefined);
    for (const script of ["true", "echo usage", "echo '<html/>'", "echo '<resource-agent><parameters>'"]) {
      rig.install("test/mock", script);
      expect(await readMetadata(agentNamed("ocf:test:mock"), rig.env), script).to.equal(undefined);
    }
  });

  it("runs validate-all with the parameters, and hides their secrets", async () => {
    rig.install("test/mock", 'echo "ocf-exit-reason:$1 $OCF_RESKEY_ip $OCF_RESKEY_token" >&2; exit 6');
    const result = await validateAll(agentNamed("ocf:test:mock"), { ip: "x", token: "hunter2" }, rig.env);
    expect(result).to.eql({ ending: "exited", rc: 6, exitReason: "validate-all x ******" });
    expect(await validateAll(agentNamed("ocf:test:absent"), {}, rig.env)).to.include({ ending: "missing", rc: 5 });
  });
});
