// `configure get_property` and `configure ptest`.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { valuesOf } from "../cib/attributes.ts";
import { CLUSTER_PROPERTIES, findOption, knownNames } from "../cib/options.ts";
import { formatScore, parseBoolean, SECOND_MS } from "../cib/values.ts";
import { SystoleError } from "../client/errors.ts";
import type { Scene } from "../client/simulation/scene.ts";
import { chooseWord } from "./command.ts";
import { workingConfiguration } from "./configure-working.ts";
import type { Context } from "./context.ts";

export async function getProperty(context: Context<{ true?: boolean }>, names: readonly string[]): Promise<void> {
  const { options, output } = context;
  if (names.length === 0) {
    output.result(knownNames(CLUSTER_PROPERTIES), knownNames(CLUSTER_PROPERTIES));
    return;
  }
  const values = valuesOf((await workingConfiguration(context)).properties);
  const answers = names.map((name): [string, string] => {
    const spellings = findOption(CLUSTER_PROPERTIES, name)?.names ?? [name];
    const value = spellings.map((each) => values.get(each)).find((each) => each !== undefined) ?? defaultOf(name);
    if (options.true) return [name, String(parseBoolean(value ?? "") ?? false)];
    if (value === undefined) throw new SystoleError("no-such-object", `${name}: Property not set`);
    return [name, value];
  });
  output.result(
    Object.fromEntries(answers),
    answers.map(([, value]) => value),
  );
}

function defaultOf(name: string): string | undefined {
  const [field = "", option] =
    Object.entries(CLUSTER_PROPERTIES.honoured).find(([, { names }]) => names.includes(name)) ?? [];
  const fallback = option?.fallback;
  if (typeof fallback !== "number") return fallback?.toString();
  return field.endsWith("Ms") ? `${fallback / SECOND_MS}s` : formatScore(fallback);
}

export async function ptest(context: Context, words: readonly string[]): Promise<void> {
  const wishes = words.map((word) =>
    chooseWord(word.replace(/^v+$/, "v"), ["actions", "nograph", "scores", "utilization", "v"]),
  );
  const { rehearse } = await import("../client/load.ts");
  const { reconfigure } = await import("../client/simulation/events.ts");
  const { forecast } = await import("../client/simulation/forecast.ts");
  const { forecastLines } = await import("./simulate-view.ts");
  const { options, output } = context;
  const scene = await (await context.cib()).scene();
  const proposal = options.pending?.whole;
  if (proposal) output.note(...(await rehearse(scene.configuration, proposal, options)));
  const supposed = proposal ? reconfigure(scene, proposal.apply(scene.configuration).configuration) : scene;
  const flags = [...(wishes.includes("scores") ? ["-s"] : []), ...(wishes.includes("utilization") ? ["-U"] : [])];
  if (options.crm || flags.length > 0) return runSimulator(supposed, flags);
  const outlook = forecast(supposed);
  output.result(outlook, forecastLines(outlook, options.verbose ?? wishes.some((wish) => wish !== "nograph")));
}

/** crm_simulate's report is what crmsh prints. */
async function runSimulator({ configuration, status }: Scene, flags: readonly string[]): Promise<void> {
  const { printStatus } = await import("../formats/xml/status-print.ts");
  const { callTool } = await import("./shell/delegation.ts");
  // The file may hold passwords; only its owner can enter this directory.
  const dir = mkdtempSync(join(tmpdir(), "systole-ptest-"));
  try {
    writeFileSync(join(dir, "cib.xml"), printStatus(configuration, status));
    await callTool(["crm_simulate", "-R", "-x", join(dir, "cib.xml"), ...flags]);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
