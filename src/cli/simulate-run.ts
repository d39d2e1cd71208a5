// `simulate`, and the end of every command that was given --dry-run.
import { formatProblem } from "../cib/problem.ts";
import { isTrial, type Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import { forecast, lossesOf } from "../client/simulation/forecast.ts";
import { forecastWish } from "../client/simulation/wishes.ts";
import { liveScene, readScene, readTime, type Scene } from "../client/simulation/scene.ts";
import { suppose, type Suppositions } from "../client/simulation/suppositions.ts";
import { readSourceFile } from "../client/source-file.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";
import { graphOf } from "./simulate-graph.ts";
import { forecastLines, lossLines } from "./simulate-view.ts";

export interface SimulateOptions extends Suppositions {
  readonly xmlFile?: string;
  readonly now?: string;
  readonly eachNode?: boolean;
  readonly graph?: boolean;
  readonly load?: readonly string[];
}

export async function simulate(context: Context<SimulateOptions>): Promise<void> {
  const { options, output } = context;
  if (options.graph && (options.json || options.eachNode)) {
    throw new SystoleError("usage", `--graph cannot be combined with ${options.json ? "--json" : "--each-node"}.`);
  }
  const now = options.now === undefined ? undefined : readTime(options.now);
  const found = await (options.xmlFile === undefined
    ? liveScene(await context.client(), now)
    : readScene(options.xmlFile, now));
  const loaded = await withLoads(found, options);
  output.note(...loaded.warnings.map(formatProblem));
  const scene = suppose(loaded, options);

  if (options.eachNode) {
    const losses = lossesOf(scene);
    output.result({ nodes: losses }, lossLines(losses));
    return;
  }
  const outlook = forecast(scene);
  if (options.graph) output.document(graphOf(outlook));
  else output.result(outlook, options.json ? [] : forecastLines(outlook, options.verbose));
}

async function withLoads(scene: Scene, { load, force }: Context<SimulateOptions>["options"]): Promise<Scene> {
  if (!load) return scene;
  const { supposeLoad } = await import("../client/simulation/supposed-load.ts");
  return supposeLoad(scene, await Promise.all(load.map((file) => readSourceFile(file))), { force });
}

export async function reportDryRun(context: Context, withheld: Withheld): Promise<void> {
  const { output, options } = context;
  const { changes, warnings } = withheld;
  const scene = await sceneFor(context, withheld);
  if (!scene) return context.sayInstead(changes.join(", and "));
  const outlook = forecastWish(scene, withheld);
  output.note(...warnings.map(formatProblem));
  output.result({ dryRun: true, changes, ...outlook }, [
    ...(changes.length > 0 ? [[paint("bold", "Changes")], ...changes.map((change) => `  ${change}`), ""] : []),
    ...forecastLines(outlook, options.verbose),
    "",
    withheld.message,
  ]);
}

/** A machine can be started or cut off while no controller is there to ask. */
async function sceneFor(context: Context, { wish }: Withheld): Promise<Scene | undefined> {
  try {
    return await liveScene(await context.client(), undefined, isTrial(wish) ? wish : undefined);
  } catch (error) {
    const needsNoCluster = wish.type === "boot" || wish.type === "loss";
    if (!needsNoCluster || !(error instanceof SystoleError)) throw error;
    context.output.warn(`There is no forecast. ${error.message}`);
    return undefined;
  }
}
