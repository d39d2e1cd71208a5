import { expect } from "chai";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/temp.ts";
import { SAMPLE, tool } from "./status-rig.ts";

// As the stock agents pass them to grep.
const PGSQL_PRIMARY = /<resource id="db" .* role="(Promoted|Master)"/;
const REDIS_PRIMARY =
  /resource.*id="db".* role="(Promoted|Master)".* active="true".* orphaned="false".* failed="false"/;

describe("crm_mon and crm_simulate on a file", () => {
  const temp = tempDir();
  const edited = (from: string | RegExp, to: string) => {
    const path = join(temp, "cib.xml");
    const before = readFileSync(SAMPLE, "utf8");
    expect(before.replace(from, to)).not.to.equal(before);
    writeFileSync(path, before.replace(from, to));
    return path;
  };

  for (const format of ["--output-as=xml", "--as-xml"]) {
    it(`gives agents what they grep for, with ${format}`, async () => {
      const { stdout } = await tool(`crm_mon -1 ${format}`);
      expect(stdout).to.match(PGSQL_PRIMARY).and.match(REDIS_PRIMARY);
      expect(stdout)
        .to.match(/<node name="n2" .* online="true"/)
        .and.not.match(/<node name="n5" .* online="true"/);
    });
  }

  for (const [action, state] of Object.entries({ promote: "Promoting", demote: "Demoting", stop: "Stopping" })) {
    it(`shows no primary while it is ${state}`, async () => {
      const pending = `<lrm_rsc_op id="p" operation="${action}" call-id="-1" rc-code="193" op-status="-1" interval="0"/>`;
      const { stdout } = await tool("crm_mon --output-as=xml", edited(/<lrm_rsc_op id="db_last_0"/, `${pending}$&`));
      expect(stdout).to.include(`role="${state}"`).and.not.match(PGSQL_PRIMARY);
    });
  }

  it("keeps what an agent wrote as text", async () => {
    const file = edited("it died", "&lt;b&gt;&quot;&#10;&#155;2J");
    expect((await tool("crm_mon -1", file)).stdout).to.include('(<b>"  2J)');
    expect((await tool("crm_mon -X", file)).stdout).to.include('exitreason="&lt;b&gt;&quot;  2J"');
  });

  it("says in XML too that there is no cluster", async () => {
    const { code, stdout } = await tool("crm_mon --output-as=xml", "", { SYSTOLE_DIR: temp });
    expect(code).to.equal(102);
    expect(stdout).to.include('<status code="102" message="Not connected">');
  });

  for (const [line, words] of Object.entries({
    "crm_mon --daemonize": "--daemonize is not supported",
    "crm_mon --output-as=html": "html",
    "crm_mon -1 --include=nodez": "--include options: all, attributes, bans[:PREFIX]",
    "crm_mon -1 -m 4": "0-3",
    "crm_mon -i soon": "--interval",
    "crm_simulate -S": "--live-check",
    "crm_simulate -LX": "-X is not supported",
    "crm_simulate -LS -i ip": "RESOURCE_ACTION_MILLISECONDS@NODE=RC",
    "crm_simulate -LS -i ip_notify_0@n1=1": "notify",
    "crm_simulate -LS -t tomorrow": "--set-datetime",
  })) {
    it(`refuses ${line}`, async () => {
      const { code, stdout, stderr } = await tool(line);
      expect({ code, stdout }).to.deep.equal({ code: 64, stdout: "" });
      expect(stderr).to.include(words);
    });
  }

  it("stops at an operation that is to fail, and goes on from the saved result", async () => {
    const saved = join(temp, "after.xml");
    const { stdout } = await tool(`crm_simulate -L -F u:1_start_0@n2=1 -O ${saved}`);
    expect(stdout).to.match(/u:1 +start on n2\nPretending action \d+ failed with rc=1\n/);
    expect((await tool("crm_mon -1 -f", saved)).stdout).to.include(
      "u:1: migration-threshold=1000000 fail-count=1000000",
    );
    expect((await tool(`crm_simulate -R -x ${saved}`)).stdout).to.match(/Stop +u:1 +\( +n2 \)/);
  });

  it("takes a result that is no failure", async () => {
    const { stdout } = await tool("crm_simulate -LR -i off_monitor_0@n2=0");
    expect(stdout).to.match(/Stop +off +\( +n2 \)/);
  });
});
