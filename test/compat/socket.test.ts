import { expect } from "chai";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { callAttribute } from "../../src/client/local-daemon.ts";
import { Counter } from "../../src/daemon/counter.ts";
import type { Log } from "../../src/daemon/log.ts";
import { AttributeTable } from "../../src/node/attribute-table.ts";
import { tempDir } from "../support/temp.ts";

describe("the daemon's socket", () => {
  it("serves its owner alone, under a path too long for a socket, and outlives a request that it does not know", async () => {
    const dir = join(tempDir(), "deep".repeat(40));
    mkdirSync(join(dir, "run"), { recursive: true });
    writeFileSync(join(dir, "node.json"), "{}");
    const table = new AttributeTable({ timesDown: 0, attributes: [] });
    const counter: Counter = new Counter(join(dir, "run"), { error: expect.fail } as unknown as Log, {
      onAttribute: ({ id, call }) => counter.reply(id, table.serve(call)),
      surroundings: () => expect.fail(),
    });
    try {
      const refusal = await callAttribute(dir, undefined, { type: "unheard-of" } as never).catch((error) => error);
      expect(refusal.kind).to.equal("invalid");
      const value = "é\n".repeat(50_000);
      await callAttribute(dir, undefined, { type: "set", name: "a", value });
      expect(await callAttribute(dir, undefined, { type: "read" })).to.eql({ type: "done", values: [["a", value]] });
      expect(statSync(join(dir, "run/daemon.socket")).mode & 0o777).to.equal(0o600);
    } finally {
      counter.close();
    }
  });
});
