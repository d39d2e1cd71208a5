// Each side reads what the other prints. SYSTOLE_CRMSH_STRIDE=1 takes every core case, and some minutes.
import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { printCrm } from "../../src/formats/crm/printer.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { describeCases } from "../conformance/cases.ts";
import { configurationOf, coreCases, input, LANGUAGE_SAMPLES } from "../support/formats.ts";
import { needs } from "../support/needs.ts";
import { cibDifferences } from "../support/same-cib.mjs";
import { tempDir } from "../support/temp.ts";

const STRIDE = Number(process.env.SYSTOLE_CRMSH_STRIDE ?? 25);
const PATH = "/usr/sbin:/usr/bin:/sbin:/bin";

/** Debian's crmsh, on a file. Nothing is committed, so that it judges the language and not the agents. */
function crmsh(cib: string, commands: string[], text = ""): string {
  const cwd = tempDir();
  const files = { "cib.xml": cib, "text.crm": text, script: ["configure", ...commands, ""].join("\n") };
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(cwd, name), contents);
  const env = { PATH, HOME: cwd, LANG: "C.UTF-8", CIB_file: join(cwd, "cib.xml") };
  const { stdout, stderr } = spawnSync("crm", ["-D", "plain", "-f", "script"], { cwd, env, encoding: "utf8" });
  if (text !== "") expect(stderr).not.to.match(/ERROR\S* \d+: syntax/);
  return stdout.replace(/^\S*(?:WARNING|INFO).*\n/gm, "");
}

function readByCrmsh(text: string): string {
  const printed = crmsh(printCib(emptyConfiguration()), ["load update text.crm", "show xml"], text);
  return /<cib[^]*<\/cib>/.exec(printed)?.[0] ?? printed;
}

const printedByCrmsh = (cib: string) => crmsh(cib, ["show"]);

/** crmsh asks agents for their meta-data, so it is given none that exists. It also hides passwords. */
function defused(cib: string): string {
  return cib
    .replace(/<status[\s>][^]*<\/status>/, "<status/>")
    .replace(/validate-with="[^"]*"/, 'validate-with="pacemaker-3.9"')
    .replace(/<(?:primitive|template)\b[^>]*>/g, (tag) =>
      tag.replace(/\btype="/, 'type="absent_').replace(/class="(?:lsb|systemd|service)"/, 'class="stonith"'),
    )
    .replace(/name="passw/g, 'name="p_assw');
}

/** crmsh prints no type where that is `string`. */
const untyped = (cib: string) => cib.replaceAll(' type="string"', "");

describe("crm text, beside crmsh", () => {
  before(function () {
    needs(this, "crmsh");
  });

  for (const name of LANGUAGE_SAMPLES) {
    describe(name, () => {
      let theirs: string;
      const ours = () => printCib(configurationOf(input(name)));
      before(() => {
        theirs = readByCrmsh(input(name));
      });

      it("means the same to both", () => expect(cibDifferences(theirs, ours())).to.eql([]));

      it("is read by crmsh as we print it", () => {
        expect(cibDifferences(theirs, readByCrmsh(printCrm(configurationOf(input(name)))))).to.eql([]);
      });

      // crmsh prints references without the ids that they name, so nobody can read those.
      if (!name.includes("references")) {
        it("is read by us as crmsh prints it", () => {
          const again = printCib(configurationOf(printedByCrmsh(theirs)));
          expect(cibDifferences(untyped(theirs), untyped(again))).to.eql([]);
        });
      }

      it("passes Pacemaker's schema as we print it in XML", () => {
        const { stderr } = spawnSync("crm_verify", ["--xml-pipe"], { input: ours(), encoding: "utf8", env: { PATH } });
        expect(stderr).not.to.match(/validity|schema|parse/i);
      });
    });
  }

  describeCases("Pacemaker's regression cases", () => {
    const expectAll = (convert: (cib: string) => string, exceptions: string[] = []) => {
      const differences = coreCases()
        .filter(({ name }, index) => index % STRIDE === 0 && !exceptions.includes(name))
        .flatMap(({ name, text }) => {
          const cib = defused(text);
          return cibDifferences(untyped(cib), untyped(convert(cib))).map((line) => `${name}: ${line}`);
        });
      expect(differences).to.eql([]);
    };

    it("are read by us as crmsh prints them", () => {
      expectAll((cib) => printCib(configurationOf(printedByCrmsh(cib))));
    }).timeout(3_000_000 / STRIDE);

    it("are read by crmsh as we print them", () => {
      // crmsh has no words for a score on a set of properties, nor for a range of dates with only an end.
      const beyondCrmsh = ["date-1.xml", "date-2.xml", "nvpair-date-rules-1.xml"];
      expectAll((cib) => readByCrmsh(printCrm(configurationOf(cib))), beyondCrmsh);
    }).timeout(3_000_000 / STRIDE);
  });
});
