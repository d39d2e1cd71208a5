import { expect } from "chai";
import { Transcript } from "../../src/runtime/transcript.ts";

describe("an agent's transcript", () => {
  it("reads the same wherever the output is split", () => {
    const bytes = Buffer.from("ocf-exit-reason:old\nnoise\nocf-exit-reason:größe 🙂\nlast");
    for (let cut = 0; cut <= bytes.length; cut++) {
      const transcript = new Transcript(1000);
      transcript.add(bytes.subarray(0, cut));
      transcript.add(bytes.subarray(cut));
      expect([transcript.exitReason, transcript.text], `cut at ${cut}`).to.eql(["größe 🙂", bytes.toString()]);
    }
  });

  it("keeps no half of a line, which might be half of a secret", () => {
    const transcript = new Transcript(12);
    transcript.add(Buffer.from("login\nhunter2hunter2\n"));
    expect(transcript.text).to.equal("login\n[15 more bytes dropped]");
  });
});
