// Each call is made twice, with Debian's tool and with ours, each on its own copy of one CIB.
import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../../src/compat/main.ts";
import { readCib } from "../../src/formats/xml/read.ts";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";

const QUERIES = `
  -L | -l | -L --output-as=xml | -l --output-as=xml
  -W -r a | -W -r g | -W -r ms | -W -r s | -W -r up:1 | -W -Q -r c | -W -r off | -W -Q -r off | -W -r nope | -W
  --resource=a --locate | -W -r a -N nope | -W -r ms --output-as=xml | -W -r off --output-as=xml | -W -r a extra
  -q -r a | -w -r b | -q -r off | -q -r ms | -w -r g
  -g fake -r a | -g fake -r b | -g cpu -z -r a | -g priority -m -r g1 | -g promotable --meta -r s | -g no -r a
  -g fake -r a --output-as=xml | -G class -r a
  -O -r a -N n1 | -o -r a | -O -r g1 | -O -r off | -O -r a --output-as=xml
  -a -r a | -A -r a | -A -r g1 | -a -r g1 -f | -A -r ms | -a -r off | -A -r b --output-as=xml
  -Y | -Y -r off | -Y -r a -N n2 | -Y -r a -N n1 | -Y -N n1 | -Y -r off --output-as=xml | -Y --output-as=xml
  --list-agents ocf:pacemaker | --list-agents ocf:nope | --list-agents nope | --list-ocf-alternatives Stateful
  --list-ocf-alternatives nope | --show-metadata ocf:pacemaker:nope | --show-metadata nope | --validate -r a
  --validate --class ocf --provider pacemaker --agent Dummy --option fake=1 --option op_sleep=0
  --validate --class ocf --provider pacemaker --agent nope | -C -r a -N nope | -F -r a -N n1 | --list-options`;

const EDITS = `
  -p fake -v 2 -r a | -p fake -v 2 -r g | -p fake -v 2 -r a -s mine | -p cpu -z -v 2 -r b | -p fake -r a
  -p fake -v 2 -r nope | -p priority -m -v 4 -r g1 | -Qm -p priority -v 4 -r g1 | -p fake -v 3 -r a --output-as=xml
  -p target-role -m -v Stopped -r g | -p target-role -m -v Stopped -r g -f | -p target-role -m -v Stopped -r s
  -p target-role -m -v Stopped -r s -f; -p target-role -m -v Started -r ms; -d target-role -m -r ms
  -p target-role -m -v Stopped -r s; -d target-role -m -r s | -p is-managed -m -v false -r a --recursive
  -p fake -v 2 -r g2 -i mine -Q; -w -r g2; -p fake -v 3 -r g2; -d fake -r g2
  -d fake -r a | -d no -r a | -d cpu -z -r a | -d priority -m -r g1 | -d target-role -m -r g
  -M -r a | -M -r a -N n2 | -M -r a -N n1 | -M -r a -N n1 -f | -M -r a -N n2 -f | -M -r a -N nope | -M -r off
  -M -r c | -M -r c -N n1 | -M -r ms | -M -r s -N n2 --promoted | -M -r ms -N n1 --master | -M -r ms -N n3 -f
  -M -r a -N n2 --promoted | -B -r cp -N n2 -Q | -B -r s | -B -r s -N n2 --promoted | -B -r g1
  -B -r a -N n2; -M -r a -N n2 | -M -r a -N n2; -B -r a -N n3; -U -r a | -M -r a -N n2; -B -r a -N n3; -U -r a -N n3
  -M -r a -N n2; -U -r a -N n3 -f | -B -r ms -N n2; -U -r ms --promoted | -B -r a -N n2; -U -e | -U | -e
  -D -r off -t primitive | -D -r u -t clone | -D -r a -t primitive | -D -r off | -D -r nope -t primitive`;

const FAILCOUNT = `
  -G -r a -N n1 | -G -r a -N n2 -q | --query -r a -N n1 -n monitor -I 10s | -G -r a -N n1 -n monitor | -G -r nope -N n1`;

const STANDBY = `
  -G -N n1 | -N n1 -q | -G -N n1 -l reboot | -G -N nope | -v on -N n2; -G -N n2; -G -N n2 -l forever
  -v on -N n2; -D -N n2; -G -q -N n2 | -v on -N n2 -l reboot; -G -N n2; -D -N n2; -G -N n2`;

const CASES = { crm_resource: QUERIES + EDITS, crm_failcount: FAILCOUNT, crm_standby: STANDBY };

function debian(file: string, tool: string, words: string[]) {
  const env = { ...process.env, PATH: "/usr/sbin:/usr/bin:/bin", CIB_file: file };
  const { status, stdout, stderr } = spawnSync(`/usr/sbin/${tool}`, words, { env, argv0: tool, encoding: "utf8" });
  return { code: status, stdout, stderr };
}

async function ours(file: string, tool: string, words: string[]) {
  const said = { stdout: "", stderr: "" };
  const stream = (name: keyof typeof said) => ({ write: (text: string) => (said[name] += text) });
  const code = await runTool(
    [tool, ...words],
    { CIB_file: file },
    { stdout: stream("stdout"), stderr: stream("stderr") },
  );
  return { code, ...said };
}

/** Pacemaker lists nodes in the order of a hash table, and prints its usage with some errors. */
function comparable({ code, stdout, stderr }, words: string[]) {
  const lines = stdout.split("\n");
  const hasNodes = words.some((word) => ["-W", "-A"].includes(word));
  return code === 0 ? { code, lines: hasNodes ? lines.sort() : lines, stderr } : { code };
}

/** Pacemaker leaves a set behind when it deletes the last value. */
function configurationIn(file: string) {
  const text = readFileSync(file, "utf8").replace(/<(\w+_attributes|utilization) id="[^"]*"\/>/g, "");
  return readCib({ name: file, text }).configuration;
}

describe("beside Debian's tools, on a file", () => {
  let [dir, running] = ["", ""];

  before(function () {
    needs(this, "crm_simulate");
    dir = tempDir();
    running = join(dir, "running.xml");
    copyFileSync(join(import.meta.dirname, "crm-resource.xml"), running);
    for (const events of ["-u n1 -u n2", "-i a_monitor_10000@n1=7"])
      expect(debian(running, "crm_simulate", [...events.split(" "), "-S", "-x", running, "-O", running]).code).to.equal(
        0,
      );
  });

  for (const [tool, table] of Object.entries(CASES)) {
    for (const calls of table.trim().split(/\s*[|\n]\s*/)) {
      it(`${tool} ${calls}`, async () => {
        const [theirFile, ourFile] = [join(dir, "theirs.xml"), join(dir, "ours.xml")];
        for (const file of [theirFile, ourFile]) copyFileSync(running, file);
        for (const words of calls.split("; ").map((call) => call.split(" "))) {
          const expected = comparable(debian(theirFile, tool, words), words);
          expect(comparable(await ours(ourFile, tool, words), words)).to.eql(expected);
        }
        expect(configurationIn(ourFile)).to.eql(configurationIn(theirFile));
      });
    }
  }
});
