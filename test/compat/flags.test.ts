import { expect } from "chai";
import { readdirSync } from "node:fs";
import { readFlags } from "../../src/compat/flags.ts";
import { runTool } from "../../src/compat/main.ts";
import { FLAGS } from "../../src/compat/tools/crm_attribute.ts";
import { tempDir } from "../support/temp.ts";

async function run(line: string, env = {}) {
  const said = { stdout: "", stderr: "" };
  const stream = (name: keyof typeof said) => ({ write: (text: string) => (said[name] += text) });
  const code = await runTool(
    line.split(" "),
    { SYSTOLE_DIR: tempDir(), ...env },
    { stdout: stream("stdout"), stderr: stream("stderr") },
  );
  return { code, ...said };
}

describe("the flags of Pacemaker's tools", () => {
  for (const [line, expected] of [
    ["-Gq -n a", { query: "", quiet: "", name: "a" }],
    ["-qna --node=n=1", { quiet: "", name: "a", node: "n=1" }],
    ["-p -v -INFINITY", { promotion: "", update: "-INFINITY" }],
    ["--promotion db -D", { promotion: "db", delete: "" }],
    ["-pD", { promotion: "", delete: "" }],
    ["--attr-value= --uname n1", { update: "", node: "n1" }],
  ] as const) {
    it(`reads ${line}`, () => expect(Object.fromEntries(readFlags(FLAGS, line.split(" ")))).to.eql(expected));
  }

  for (const [line, code, named, env] of [
    ["crm_attribute -Gx", 64, "-x is not supported"],
    ["crm_attribute -n a --output-as=html", 64, "html"],
    ["crm_attribute -t tickets -n a", 64, "tickets"],
    ["crm_attribute -n", 64, "Missing argument for -n"],
    ["crm_attribute -D", 64, "must specify attribute name"],
    ["crm_attribute -p -v 1", 64, "OCF resource agent"],
    ["crm_attribute -N n1 -P a -v 1", 64, "pattern can only be used"],
    ["attrd_updater -n a -v 1", 64, "CIB_file", { CIB_file: "/some/copy.xml" }],
    ["crm_attribute -n a", 102, "No daemon answers"],
    ["crm_master -G", 1, "No resource specified"],
    ["attrd_updater -U 1", 64, "requires --name"],
    ["attrd_updater -n a -U 1 -d soon", 64, "--delay"],
    ["crm_node -R n1", 64, "--force"],
    ["stonith_admin -F n1", 64, "CIB_file", { CIB_file: "/some/copy.xml" }],
    ["stonith_admin -F n1 --delay=-1", 64, "--delay=-1"],
    ["stonith_admin -r n1 -v pdu", 64, "--index"],
    ["pacemakerd", 64, "systole daemon"],
  ] as const) {
    it(`exit ${code} for ${line}${env ? " on a file" : ""}`, async () => {
      const result = await run(line, env);
      expect(result).to.include({ code, stdout: "" });
      expect(result.stderr).to.include(named);
    });
  }

  it("give every tool that the build ships a help and one line with Pacemaker's version", async () => {
    for (const file of readdirSync(new URL("../../src/compat/tools", import.meta.url))) {
      const tool = file.replace(".ts", "");
      expect((await run(`${tool} --help`)).stdout).to.include(`Usage: ${tool}`);
      expect((await run(`${tool} -$`)).stdout.match(/Pacemaker .*/g)).to.eql(["Pacemaker 2.1.5"]);
    }
  });
});
