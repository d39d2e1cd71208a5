import { expect } from "chai";
import { formatProblem } from "../../src/cib/problem.ts";
import { AgentChecker } from "../../src/client/agent-checks.ts";
import { pod, stocked } from "../cib/inventory/samples.ts";

describe("the agent that a pod names", () => {
  const checker = new AgentChecker();
  const annotated = (agent, container = {}, more = {}) =>
    stocked({ pods: [pod("web", container, {}, { annotations: { "systole/agent": agent, ...more } })] });
  const said = async (after, before = stocked({})) => (await checker.checkPods(after, before)).map(formatProblem);
  const sleeper = { command: ["sleep", "9"] };

  it("is looked for, once", async () => {
    const slip = annotated("ocf:systole:proces");
    expect((await said(slip)).join()).to.match(/^warning: .* not installed .* Did you mean "ocf:systole:process"/);
    expect(await said(slip, slip)).to.eql([]);
  });

  it("is asked about the parameters that the annotations give", async () => {
    expect(await said(annotated("ocf:systole:process", sleeper))).to.eql([]);
    expect((await said(annotated("ocf:systole:process"))).join()).to.contain('annotation "systole/param.command"');
    const slip = annotated("ocf:systole:process", sleeper, { "systole/param.workdirr": "/" });
    expect((await said(slip)).join()).to.match(/^warning: Pod web: .*"workdirr". Did you mean "workdir"/);
  });
});
