import { expect } from "chai";
import { parseMetadata } from "../../src/runtime/metadata-xml.ts";

describe("how an agent reloads", () => {
  const reloadingOf = (version: string, action: string) =>
    parseMetadata(`<resource-agent><version>${version}</version><parameters>
      <parameter name="fixed" unique="1"/><parameter name="plain"/><parameter name="soft" reloadable="1"/>
    </parameters><actions><action name="${action}"/></actions></resource-agent>`).reloading;

  it("goes by reloadable with reload-agent, and by unique with the reload of OCF 1.0", () => {
    expect(reloadingOf("1.1", "reload-agent")).to.eql({ action: "reload-agent", parameters: ["soft"] });
    expect(reloadingOf("1.0", "reload")).to.eql({ action: "reload", parameters: ["plain", "soft"] });
    expect([reloadingOf("1.1", "reload"), reloadingOf("1.0", "start")]).to.eql([undefined, undefined]);
  });
});

describe("an agent's description", () => {
  const read = (text: string) =>
    parseMetadata(`<resource-agent><longdesc>${text}</longdesc></resource-agent>`).description;

  it("loses the indentation of the XML, and keeps its own", () => {
    expect(read("\n    One: \n      two\n\n    three\n  ")).to.equal("One:\n  two\n\nthree");
    expect(read("One\n\t\ttwo\n\t")).to.equal("One\ntwo");
    expect(read(" ")).to.equal("");
  });
});
