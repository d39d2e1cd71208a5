import { expect } from "chai";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { claimPort } from "../../src/servers/ports.ts";
import { tempDir } from "../support/temp.ts";

const poolOf = (port: number) => ({ first: port, last: port, claimsDir: join(tempDir(), "claims") });
const outcomeOf = (claim: Promise<number>) => claim.catch((error) => error.message);

describe("claiming a port", () => {
  it("refuses another directory's port while nothing listens on it, until that directory is removed", async () => {
    const pool = poolOf(await claimPort(tempDir()));
    const [first, second] = [tempDir(), tempDir()];
    expect(await claimPort(first, pool)).to.equal(pool.first);
    expect(await outcomeOf(claimPort(second, pool))).to.match(/^No port from \d+ to \d+ is free/);

    rmSync(first, { recursive: true });
    expect(await claimPort(second, pool)).to.equal(pool.first);
  });

  it("refuses a port that something listens on", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const outcome = await outcomeOf(claimPort(tempDir(), poolOf((server.address() as AddressInfo).port)));
    server.close();
    expect(outcome).to.match(/^No port/);
  });
});
