import { expect } from "chai";
import { Turnstile } from "../../src/runtime/turnstile.ts";

describe("the turnstile for launches", () => {
  it("keeps their order, and lets the event loop turn between slow ones", async () => {
    const turnstile = new Turnstile();
    const story: string[] = [];
    const launch = async (name: string) => {
      await turnstile.pass();
      story.push(name);
      setImmediate(() => story.push("turn"));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 320);
    };
    await Promise.all(["a", "b", "c"].map(launch));
    expect(story).to.eql(["a", "turn", "b", "turn", "c"]);
  });

  it("lets what has been written go out before the first", async () => {
    let hasTurned = false;
    setImmediate(() => (hasTurned = true));
    await new Turnstile().pass();
    expect(hasTurned).to.equal(true);
  });
});
