// `configure get_property` and `configure ptest`.
import { valuesOf } from "../cib/attributes.ts";
import { CLUSTER_PROPERTIES, findOption, knownNames } from "../cib/options.ts";
import { formatScore, parseBoolean, SECOND_MS } from "../cib/values.ts";
import { SystoleError } from "../client/errors.ts";
import { chooseWord } from "./command.ts";
import { workingConfiguration } from "./configure-working.ts";
import type { Context } from "./context.ts";

export async function getProperty(context: Context<{ true?: boolean }>, names: readonly string[]): Promise<void> {
  const { options, output } = context;
  if (names.length === 0) return output.result(knownNames(CLUSTER_PROPERTIES), knownNames(CLUSTER_PROPERTIES));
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
  const { reconfigure } = await import("../client/simulation-events.ts");
  const { forecast } = await import("../client/simulation-forecast.ts");
  const { forecastLines } = await import("./simulate-view.ts");
  const { options, output } = context;
  const scene = await (await context.cib()).scene();
  const proposal = options.pending?.whole;
  if (proposal) output.note(...(await rehearse(scene.configuration, proposal, options)));
  const outlook = forecast(proposal ? reconfigure(scene, proposal.apply(scene.configuration).configuration) : scene);
  output.result(outlook, forecastLines(outlook, options.verbose ?? wishes.some((wish) => wish !== "nograph")));
}
