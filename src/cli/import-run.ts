// `systole import`: the report, and under --apply the adoption.
import type { Configuration } from "../cib/configuration.ts";
import { writtenResourcesOf } from "../cib/resources.ts";
import { SystoleError } from "../client/errors.ts";
import { adopt, membersOf } from "../client/import/adoption.ts";
import { type Members, type Survey, survey } from "../client/import/survey.ts";
import { readSourceFile } from "../client/source-file.ts";
import type { Context } from "./context.ts";
import { type Line, paint } from "./output.ts";
import { forecastLines, nameSome } from "./simulate-view.ts";
import { table } from "./table.ts";

const RESUME = "systole configure property maintenance-mode=false";
const ADOPTED = [
  "It is stored, in maintenance mode, and every node has probed what runs. Nothing was started or stopped.",
  `  systole status\n  ${RESUME} --dry-run\n  ${RESUME}`,
];

export async function runImport(context: Context<{ apply?: boolean }>, file: string): Promise<void> {
  const { options, output } = context;
  const found = await survey(await readSourceFile(file), await membersIfAny(context));
  const { configuration, omissions, cautions, plan, status } = found;
  const applied = options.apply === true && options.dryRun !== true;
  if (applied && omissions.length > 0 && !options.force) {
    const problems = omissions.map(({ id, why }) => ({ severity: "error" as const, cause: `${id}: ${why}.` }));
    const message = "Not all of it carries over. To go on without these, add --force. Nothing was changed.";
    throw new SystoleError("invalid", message, problems);
  }
  if (applied) await adopt(await context.client(), found);
  const ending = applied ? ADOPTED : ["Nothing was changed. To take the cluster over, see --apply in --help."];
  output.result({ applied, carried: carriedBy(configuration), omissions, cautions, hasStatus: Boolean(status), plan }, [
    ...reportLines(found, options.verbose),
    "",
    ...ending,
  ]);
}

async function membersIfAny(context: Context): Promise<Members | undefined> {
  try {
    return await membersOf(await context.client());
  } catch (error) {
    if (error instanceof SystoleError && error.kind === "unreachable") return undefined;
    throw error;
  }
}

/** The names of each kind of thing that there is any of. */
function carriedBy(configuration: Configuration): Record<string, string[]> {
  const { nodes, templates, constraints, tags, fencingLevels, alerts = [] } = configuration;
  const namesIn = (sets: Configuration["properties"]): string[] => sets.flatMap(({ values }) => Object.keys(values));
  const kinds = {
    nodes: nodes.map(({ name }) => name),
    resources: writtenResourcesOf(configuration).map(({ resource }) => resource.id),
    ...Object.fromEntries(
      Object.entries({ templates, constraints, tags, alerts }).map(([kind, objects]) => [
        kind,
        objects.map(({ id }) => id),
      ]),
    ),
    levels: fencingLevels.map(({ devices }) => devices.join("+")),
    properties: namesIn(configuration.properties),
    defaults: namesIn([...configuration.resourceDefaults, ...configuration.operationDefaults]),
  };
  return Object.fromEntries(Object.entries(kinds).filter(([, names]) => names.length > 0));
}

function reportLines({ configuration, omissions, cautions, status, plan }: Survey, verbose = false): Line[] {
  const section = (title: string, lines: readonly Line[]): Line[] =>
    lines.length > 0 ? [[paint("bold", title)], ...lines, ""] : [];
  const carried = Object.entries(carriedBy(configuration)).map(([kind, names]) => [
    `${kind} (${names.length})`,
    verbose ? names.join(", ") : nameSome(names, 12),
  ]);
  const left = omissions.map(({ id, why }) => [paint("red", id), why]);
  const premise = status
    ? "from the status in the file, once maintenance mode is off"
    : 'as if nothing ran: the file has no status, as that of "cibadmin --query" has';
  return [
    ...section("Carries over", table(carried, "  ")),
    ...section("Does not carry over", table(left, "  ")),
    ...section(
      "Needs attention",
      cautions.map((caution) => `  ${caution}`),
    ),
    [paint("bold", "The first plan"), `, ${premise}`],
    "",
    ...forecastLines(plan, verbose),
  ];
}
