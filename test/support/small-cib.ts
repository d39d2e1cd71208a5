// A CIB with a little of everything, for Pacemaker's tools to work on.
import { runTool } from "../../src/compat/main.ts";

export const DUMMY = 'class="ocf" provider="heartbeat" type="Dummy"';

export const SMALL_CIB = `<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" epoch="5" num_updates="2" admin_epoch="0">
<configuration>
  <crm_config>
    <cluster_property_set id="options"><nvpair id="se" name="stonith-enabled" value="false"/></cluster_property_set>
  </crm_config>
  <nodes><node id="1" uname="n1"/></nodes>
  <resources>
    <primitive id="a" ${DUMMY}>
      <meta_attributes id="m"><nvpair id="m1" name="target-role" value="Stopped"/></meta_attributes>
    </primitive>
    <group id="g"><primitive id="b" ${DUMMY}/></group>
  </resources>
  <constraints>
    <rsc_location id="l" rsc="b" node="n1" score="5"/>
    <rsc_location id="pin" rsc="b" node="n1" score="INFINITY"/>
  </constraints>
</configuration>
<status><node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member"/></status>
</cib>
`;

/** One of our tools, in this process, on that file or in that environment. */
export async function runOurs(words: string[], where: string | NodeJS.ProcessEnv) {
  const said = { stdout: "", stderr: "" };
  const stream = (name: keyof typeof said) => ({ write: (text: string) => (said[name] += text) });
  const env = typeof where === "string" ? { CIB_file: where } : where;
  return { code: await runTool(words, env, { stdout: stream("stdout"), stderr: stream("stderr") }), ...said };
}
