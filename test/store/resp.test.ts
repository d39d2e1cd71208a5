import { expect } from "chai";
import fc from "fast-check";
import { encodeCommand, ReplyReader } from "../../src/store/resp.ts";

const text = fc.string({ unit: fc.constantFrom("a", "\r", "\n", "$", "*", "é", "😀") });
const { reply } = fc.letrec((tie) => ({
  reply: fc.oneof({ maxDepth: 3 }, text, fc.integer(), fc.constant(null), fc.array(tie("reply"), { maxLength: 3 })),
}));

function wire(value): string {
  if (value === null) return "$-1\r\n";
  if (typeof value === "number") return `:${value}\r\n`;
  if (typeof value === "string") return `$${Buffer.byteLength(value)}\r\n${value}\r\n`;
  return `*${value.length}\r\n${value.map(wire).join("")}`;
}

describe("the wire format", () => {
  it("reads the same replies wherever the bytes are cut", () => {
    const property = fc.property(fc.array(reply), fc.integer({ min: 1, max: 40 }), (replies, size) => {
      const [bytes, reader, read] = [Buffer.from(replies.map(wire).join("")), new ReplyReader(), []];
      for (let at = 0; at < bytes.length; at += size) read.push(...reader.read(bytes.subarray(at, at + size)));
      expect(read).to.eql(replies);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("tells an error from a status, and counts a command's words in bytes", () => {
    const [status, error] = new ReplyReader().read(Buffer.from("+OK\r\n-READONLY no\r\n"));
    expect([status, (error as Error).message]).to.eql(["OK", "READONLY no"]);
    expect(encodeCommand(["GET", "é", 1])).to.equal("*3\r\n$3\r\nGET\r\n$2\r\né\r\n$1\r\n1\r\n");
  });
});
