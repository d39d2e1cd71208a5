// The `configure` commands that only print: `show` and `versions`.
import type { Configuration } from "../cib/configuration.ts";
import { SystoleError } from "../client/errors.ts";
import { selectStatements } from "../client/objects.ts";
import { assemble } from "../formats/crm/assemble.ts";
import { printStatements } from "../formats/crm/printer.ts";
import { readVersion } from "./command.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";
import { table } from "./table.ts";
import { localTime } from "./time.ts";

const CHANGES_LISTED = 3;

export async function show(context: Context<{ status?: boolean }>, words: readonly string[]): Promise<void> {
  if (context.options.status) return showWithStatus(context, words);
  const { configuration, version } = await (await context.client()).configuration();
  if (words[0] === "xml") await printAsXml(context, selected(configuration, words.slice(1)), version);
  else if (words[0] === "json") await printAsJson(context, configuration, words.slice(1));
  else await print(context, configuration, words);
}

async function showWithStatus(context: Context, words: readonly string[]): Promise<void> {
  if (words.join(" ") !== "xml") throw new SystoleError("usage", '--status goes with "show xml", and with no ids.');
  const { configuration, status } = await (await context.client()).observe();
  const { printStatus } = await import("../formats/xml/status-print.ts");
  await printXml(context, () => printStatus(configuration, status));
}

export async function versions(context: Context, number: string | undefined): Promise<void> {
  if (number === undefined) return listVersions(context);
  const version = readVersion(number);
  const { configuration } = await (await context.client()).version(version);
  return print(context, configuration, []);
}

async function listVersions(context: Context): Promise<void> {
  const kept = (await (await context.client()).versions()).map(({ version, at, who, changes }) => ({
    version,
    at: new Date(at).toISOString(),
    who,
    changes,
  }));
  const rows = kept.map(({ version, at, who, changes }) => {
    const more = changes.length > CHANGES_LISTED ? [`${changes.length - CHANGES_LISTED} more`] : [];
    return [
      String(version),
      paint("dim", localTime(at)),
      who,
      [...changes.slice(0, CHANGES_LISTED), ...more].join("; "),
    ];
  });
  context.output.result({ versions: kept }, table(rows));
}

async function print(context: Context, configuration: Configuration, ids: readonly string[]): Promise<void> {
  if (context.options.json) await printAsJson(context, configuration, ids);
  else context.output.document(printStatements(selectStatements(configuration, ids)));
}

async function printAsJson(context: Context, configuration: Configuration, ids: readonly string[]): Promise<void> {
  const { printJson } = await import("../formats/json.ts");
  context.output.document(printJson(selected(configuration, ids)));
}

async function printAsXml(context: Context, configuration: Configuration, version: number): Promise<void> {
  const { printCib } = await import("../formats/xml/print.ts");
  await printXml(context, () => printCib(configuration, { header: { epoch: version } }));
}

async function printXml(context: Context, print: () => string): Promise<void> {
  const { NotXml } = await import("../formats/xml/markup.ts");
  try {
    context.output.document(print());
  } catch (error) {
    if (error instanceof NotXml)
      throw new SystoleError("failed", `${error.message} Use "systole configure show json".`);
    throw error;
  }
}

function selected(configuration: Configuration, ids: readonly string[]): Configuration {
  return ids.length === 0 ? configuration : assemble(selectStatements(configuration, ids), configuration).configuration;
}
