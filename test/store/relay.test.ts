import { once } from "node:events";
import { existsSync, mkdirSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect } from "chai";
import { Relay } from "../../src/store/relay.ts";
import { RELAY_NAME } from "../../src/store/relay-link.ts";
import type { Route } from "../../src/store/route.ts";
import { socketIn } from "../../src/system/private-socket.ts";
import { tempDir } from "../support/temp.ts";

describe("the relay", () => {
  it("is reached in a directory whose path is too long for a socket", async () => {
    const dir = join(tempDir(), "d".repeat(120));
    mkdirSync(dir);
    const relay = new Relay(dir, { follow() {}, unfollow() {} } as unknown as Route);
    const { path, release } = socketIn(dir, RELAY_NAME);
    try {
      expect(statSync(join(dir, RELAY_NAME)).mode & 0o777).to.equal(0o600);
      await once(connect(path), "connect");
    } finally {
      release();
      relay.close();
    }
    expect(existsSync(join(dir, RELAY_NAME))).to.equal(false);
  });
});
