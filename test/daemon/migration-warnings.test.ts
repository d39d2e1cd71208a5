import { expect } from "chai";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Log } from "../../src/daemon/log.ts";
import { MigrationWarnings } from "../../src/daemon/migration-warnings.ts";
import type { Instance } from "../../src/executor/instance.ts";

describe("the warnings of live migrations", () => {
  const warning = { definition: { id: "vm" }, role: "Unknown", awaits: "node2", failures: [] } as unknown as Instance;
  let dir: string;
  let logged: string[];
  const open = () => {
    const keep = (line: string) => logged.push(line);
    return new MigrationWarnings(dir, { warn: keep, error: keep } as unknown as Log);
  };
  beforeEach(() => ([dir, logged] = [mkdtempSync(join(tmpdir(), "systole-warnings-")), []]));
  afterEach(() => rmSync(dir, { recursive: true, force: true }));

  it("are found by the next daemon until they are erased, even beside a damaged one", async () => {
    expect(await open().note("vm", warning)).to.equal(true);
    writeFileSync(join(dir, "arrivals", "torn.json"), '{"form');
    expect(open().read()).to.eql([warning]);
    expect(logged.join()).to.include("torn.json is damaged");
    open().erase("vm");
    expect(open().read()).to.eql([]);
  });

  it("do not count as noted when the disk refuses them", async () => {
    const warnings = open();
    rmSync(join(dir, "arrivals"), { recursive: true });
    expect(await warnings.note("vm", warning)).to.equal(false);
    expect(logged.join()).to.include("vm cannot migrate here");
  });
});
