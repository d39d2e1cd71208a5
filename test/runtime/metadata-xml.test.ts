import { expect } from "chai";
import { parseMetadata } from "../../src/runtime/metadata-xml.ts";

describe("an agent's description", () => {
  const read = (text: string) =>
    parseMetadata(`<resource-agent><longdesc>${text}</longdesc></resource-agent>`).description;

  it("loses the indentation of the XML, and keeps its own", () => {
    expect(read("\n    One: \n      two\n\n    three\n  ")).to.equal("One:\n  two\n\nthree");
    expect(read("One\n\t\ttwo\n\t")).to.equal("One\ntwo");
    expect(read(" ")).to.equal("");
  });
});
