import { expect } from "chai";
import fc from "fast-check";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { foundingLedger } from "../../src/cluster/ledger.ts";
import type { Report } from "../../src/cluster/messages.ts";
import { decode, encode, NewerFormatError } from "../../src/store/format.ts";
import { decodeLedger, ledgerText } from "../../src/store/ledger-text.ts";
import { decodeReport, reportText } from "../../src/store/report-text.ts";

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

describe("the text of a ledger", () => {
  const editionBy = (who: string) => ({ version: 1, who, at: 0, changes: [], configuration: emptyConfiguration() });
  const ledger = foundingLedger([{ name: "a" }], editionBy("alice"));

  it("is plain JSON", () => {
    expect(decode(ledgerText(ledger, encode), "here")).to.eql(asJson(ledger));
  });

  it("reuses the edition that was last written", () => {
    const read = decodeLedger(ledgerText({ ...ledger, lives: 7 }, encode), "here");
    expect(read).to.eql(asJson({ ...ledger, lives: 7 }));
    expect(read.edition).to.equal(ledger.edition);
  });

  it("does not take another edition of the same version for it", () => {
    const rival = ledgerText({ ...ledger, edition: editionBy("clara") }, encode);
    ledgerText(ledger, encode);
    expect(decodeLedger(rival, "here").edition.who).to.equal("clara");
  });

  it("counts as absent when damaged, and is refused in a newer format", () => {
    const text = ledgerText(ledger, encode);
    expect(decodeLedger(text.slice(1), "here")).to.equal(undefined);
    expect(() => decodeLedger(text.replace('"format":1', '"format":2'), "here")).to.throw(NewerFormatError);
  });
});

describe("the text of a report", () => {
  const reportOf = (instances) => ({ number: 3, instances }) as unknown as Report;
  const seldom = (value: unknown, usual?: unknown) => fc.constantFrom(usual, usual, usual, usual, value);

  it("gives back every record, in order", () => {
    const instance = fc.record({
      resource: fc.string(),
      agent: seldom("ocf:test:b", "ocf:test:a"),
      role: seldom("Unknown", "Stopped"),
      failures: seldom([{ count: 1 }], []),
      pending: seldom(["start"], []),
      awaits: seldom("node2"),
      parameters: seldom({}),
    });
    const property = fc.property(fc.array(instance), (instances) => {
      expect(decodeReport(reportText(reportOf(instances)), "here")).to.eql(asJson(reportOf(instances)));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("spends only its name on a resource that is merely stopped", () => {
    const stopped = (resource: string) => ({
      resource,
      agent: "ocf:test:a",
      role: "Stopped",
      failures: [],
      pending: [],
    });
    const [one, two] = [["a"], ["a", "b"]].map((ids) => reportText(reportOf(ids.map(stopped))).length);
    expect(two - one).to.equal(',"b"'.length);
  });
});
