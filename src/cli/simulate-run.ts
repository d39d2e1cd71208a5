// `simulate`, and the end of every command that was given --dry-run.
import { formatProblem } from "../cib/problem.ts";
import { isTrial, type Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import { bootNode, failNode, failOperation, reconfigure, setTicket, standBy } from "../client/simulation/events.ts";
import { forecast, lossesOf } from "../client/simulation/forecast.ts";
import { forecastWish } from "../client/simulation/wishes.ts";
import { liveScene, readScene, readTime, type Scene } from "../client/simulation/scene.ts";
import { readSourceFile } from "../client/source-file.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";
import { graphOf } from "./simulate-graph.ts";
import { forecastLines, lossLines } from "./simulate-view.ts";

export interface SimulateOptions {
  readonly xmlFile?: string;
  readonly now?: string;
  readonly eachNode?: boolean;
  readonly graph?: boolean;
  readonly load?: readonly string[];
  readonly nodeUp?: readonly string[];
  readonly nodeStandby?: readonly string[];
  readonly nodeFail?: readonly string[];
  readonly ticketGrant?: readonly string[];
  readonly ticketRevoke?: readonly string[];
  readonly opFail?: readonly string[];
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
  output.note(...found.warnings.map(formatProblem));
  const scene = suppose(await withLoads(context, found), options);

  if (options.eachNode) {
    const losses = lossesOf(scene);
    output.result({ nodes: losses }, lossLines(losses));
    return;
  }
  const outlook = forecast(scene);
  if (options.graph) output.document(graphOf(outlook));
  else output.result(outlook, options.json ? [] : forecastLines(outlook, options.verbose));
}

async function withLoads({ options, output }: Context<SimulateOptions>, scene: Scene): Promise<Scene> {
  if (!options.load) return scene;
  const [{ rehearse }, { proposeLoad }] = await Promise.all([
    import("../client/load.ts"),
    import("../client/proposals.ts"),
  ]);
  const proposal = proposeLoad("update", await Promise.all(options.load.map((file) => readSourceFile(file))));
  output.note(...(await rehearse(scene.configuration, proposal, options)));
  return reconfigure(scene, proposal.apply(scene.configuration).configuration);
}

/** Operations fail last, so that one can fail where the other suppositions send it. */
function suppose(scene: Scene, options: SimulateOptions): Scene {
  const suppositions: [readonly string[] | undefined, (scene: Scene, word: string) => Scene][] = [
    [options.nodeUp, bootNode],
    [options.nodeStandby, standBy],
    [options.nodeFail, failNode],
    [options.ticketGrant, (draft, name) => setTicket(draft, name, { granted: true })],
    [options.ticketRevoke, (draft, name) => setTicket(draft, name, { granted: false })],
    [options.opFail, failOperation],
  ];
  return suppositions.reduce((draft, [words = [], apply]) => words.reduce(apply, draft), scene);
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
