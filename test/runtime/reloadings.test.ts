import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { Reloadings } from "../../src/runtime/reloadings.ts";
import { tempDir } from "../support/temp.ts";

describe("what a node knows of how an agent reloads", () => {
  it("is asked for once, and again when the agent has been upgraded", async () => {
    const dir = tempDir();
    mkdirSync(join(dir, "test"));
    const install = (actions: string) => {
      const xml = `<resource-agent name="a"><version>1.1</version><parameters><parameter name="soft" reloadable="1"/></parameters><actions>${actions}</actions></resource-agent>`;
      writeFileSync(join(dir, "test/a"), `#!/bin/sh\necho asked >>${dir}/log\necho '${xml}'\n`, { mode: 0o755 });
    };
    const reloadings = new Reloadings({ ...process.env, SYSTOLE_AGENT_PATH: dir });
    const ask = () => reloadings.of({ class: "ocf", provider: "test", type: "a" });

    install("");
    expect([await ask(), await ask()]).to.eql([undefined, undefined]);
    install('<action name="reload-agent" timeout="20s"/>');
    expect(await ask()).to.eql({ action: "reload-agent", parameters: ["soft"] });
    expect(readFileSync(join(dir, "log"), "utf8")).to.equal("asked\nasked\n");
  });
});
