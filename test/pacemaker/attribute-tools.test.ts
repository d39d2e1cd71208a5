import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { runOurs } from "../support/small-cib.ts";

const pairSet = (id: string, pair: string) =>
  `<cluster_property_set id="${id}"><nvpair ${pair}/></cluster_property_set>`;
const CIB = `<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" epoch="1" num_updates="0" admin_epoch="0">
<configuration><crm_config>
${pairSet("cib-bootstrap-options", 'id="my-id" name="stonith-enabled" value="false"')}
${pairSet("s2", 'id="s2-x" name="x" value="1"')}${pairSet("s3", 'id="s3-x" name="x" value="2"')}
</crm_config><nodes><node id="1" uname="n1"/><node id="2" uname="n2"/></nodes><resources/><constraints/></configuration>
<status><node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member"/></status></cib>`;

const SCRIPT = `crm_attribute
crm_attribute -i my-id
crm_attribute -n stonith-enabled -i my-id -v true
crm_attribute -n stonith-enabled -i other
crm_attribute -n stonith-enabled --output-as=xml
crm_attribute -n x -q
crm_attribute -n x -s s2 -v value+=4
crm_attribute -P ^x
crm_attribute -n absent -d 4
crm_attribute -n absent -D
crm_attribute -n stonith-enabled -D
crm_attribute -n maintenance-mode -v true
crm_attribute -N n1 -n rack -v 1 --output-as=xml
crm_attribute -N N1 -n row -i row-id -v 2
crm_attribute -N n1
crm_attribute -N n1 -n rack -D
crm_attribute -N n2 -n rack -D
crm_attribute -N n9 -n rack
crm_attribute -N n1 -z -n cpu -v 4
crm_attribute -N n1 -z -n cpu
crm_attribute -N n1 -l reboot -n load -v 4
crm_attribute -N n2 -l reboot -n load -v 4
crm_attribute -N n1 -l reboot -n load
crm_attribute -N n1 -p db -v 4
crm_attribute -N n1 -l reboot -n load -D
crm_master -r db -N n1 -v 3
crm_master -r db -N n1 -G`;

describe("crm_attribute and crm_master on a file, beside Debian's", () => {
  it("print the same, exit alike, and leave the same CIB", async function () {
    needs(this, "crm_simulate");
    const [ours, theirs] = [join(tempDir(), "cib.xml"), join(tempDir(), "cib.xml")];
    for (const file of [ours, theirs]) writeFileSync(file, CIB);
    for (const line of SCRIPT.split("\n")) {
      const [tool, ...args] = line.split(" ");
      const env = { CIB_file: theirs, PATH: "/usr/sbin:/usr/bin" };
      const { status, stdout } = spawnSync(tool, args, { env, encoding: "utf8" });
      expect(await runOurs(line.split(" "), { CIB_file: ours }), line).to.include({ code: status, stdout });
    }
    const bodyOf = (file: string) => readFileSync(file, "utf8").replace(/<cib .*/, "");
    expect(bodyOf(ours)).to.equal(bodyOf(theirs));
  });
});
