import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SAMPLE, tool } from "../compat/status-rig.ts";
import { CASES, describeCases } from "../conformance/cases.ts";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";

const timeless = (text: string) => text.replace(/Last updated.*|<last_update.*/g, "");

/** Systole's graph has no pseudo actions, and its own order. */
const withoutTransition = (text: string) => text.replace(/Executing Cluster Transition:[^]*?\n\n/, "");

async function both(line: string, file: string) {
  const [name, ...args] = line.split(" ");
  const theirs = spawnSync(`/usr/sbin/${name}`, args, {
    argv0: name,
    env: { CIB_file: file, TZ: process.env.TZ },
    encoding: "utf8",
  });
  const ours = await tool(line, file);
  const [actual, expected] = [ours, theirs].map(({ stdout }) => withoutTransition(timeless(stdout)));
  return { actual, expected, code: ours.code };
}

describe("crm_mon and crm_simulate beside Debian's", () => {
  const temp = tempDir();
  before(function () {
    needs(this, "crm_simulate");
  });
  const write = (text: string) => {
    writeFileSync(join(temp, "cib.xml"), text);
    return join(temp, "cib.xml");
  };
  const same = async (line: string, file = SAMPLE) => {
    const { actual, expected, code } = await both(line, file);
    expect(expected).not.to.equal("");
    expect(actual).to.equal(expected);
    expect(code).to.equal(0);
  };

  for (const flags of [
    ...["-1", "-1rfAotcL", "-1 -rR", "-1nr", "-1br", "-1bnD", "-1Df", "-1Do", "-1Q", "-s", "-1 -L cli-", "-1 -m2"],
    ...["-1r --node=n2", "-1f --resource=g1", "-1r --resource=ms", "-1 --node=none", "-1 --include=none,options"],
    ...["-1 -I all -U nodes -U operations", "--output-as=xml", "-X", "-X -n", "-X --resource=g1", "-X --node=n2"],
  ]) {
    it(`crm_mon ${flags}`, () => same(`crm_mon ${flags}`));
  }

  for (const property of ["maintenance-mode", "stop-all-resources"]) {
    it(`crm_mon under ${property}`, () => {
      const pair = `<nvpair id="o0" name="${property}" value="true"/>`;
      return same(
        "crm_mon -1r -U failures",
        write(readFileSync(SAMPLE, "utf8").replace('<nvpair id="o1"', `${pair}$&`)),
      );
    });
  }

  for (const flags of ["-L", "-LR", "-LRAc", "-LR -t 2024-01-01", "-LR -d n3 -g T -q 1", "-LR --output-as=xml"]) {
    it(`crm_simulate ${flags}`, () => same(`crm_simulate ${flags}`));
  }

  describeCases("on Pacemaker's regression cases", () => {
    // Debian's release knows neither the newer names of properties nor all of the newer placements.
    for (const [line, share] of [
      ["crm_mon -1 -r", 0.7],
      ["crm_simulate -LR", 0.6],
    ] as const) {
      it(`${line} prints the same for most, and fails on none that it can read`, async function () {
        this.timeout(120_000);
        const names = readdirSync(CASES).filter((name) => name.endsWith(".xml"));
        const alike = [];
        for (const name of names.filter((_, index) => index % 8 === 0)) {
          const text = readFileSync(join(CASES, name), "utf8").replaceAll('name="fencing-', 'name="stonith-');
          const { actual, expected, code } = await both(line, write(text));
          expect(code, name).to.be.oneOf([0, 65]);
          if (code === 0 && expected !== "") alike.push(actual === expected);
        }
        expect(alike.filter(Boolean).length / alike.length).to.be.above(share);
      });
    }
  });
});
