import { expect } from "chai";
import { readdirSync, readFileSync } from "node:fs";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { rehearse } from "../../src/client/load.ts";
import { proposeLoad } from "../../src/client/proposals.ts";

const EXAMPLES = new URL("../../cib/examples/", import.meta.url);

async function expectToLoad(name: string, text: string) {
  const warnings = await rehearse(emptyConfiguration(), proposeLoad("replace", [{ name, text }]), {});
  // The stock agents need not be installed.
  expect(warnings.filter((warning) => !/ocf:(heartbeat|pacemaker):\w+ is not installed/.test(warning))).to.deep.equal(
    [],
  );
}

describe("the examples", () => {
  for (const name of readdirSync(EXAMPLES)) {
    it(`${name} is valid, and agrees with its agents`, () =>
      expectToLoad(name, readFileSync(new URL(name, EXAMPLES), "utf8")));
  }

  it("those in docs/crm-syntax.md are valid together", async () => {
    const page = readFileSync(new URL("../../docs/crm-syntax.md", import.meta.url), "utf8");
    await expectToLoad("crm-syntax.md", [...page.matchAll(/```crm\n(.*?)```/gs)].map(([, block]) => block).join(""));
  });
});
