// The `configure` commands that only print: `show`, `save` and `versions`.
import { writeFileSync } from "node:fs";
import type { Configuration } from "../cib/configuration.ts";
import { SystoleError } from "../client/errors.ts";
import { obscured } from "../client/picking.ts";
import { assemble } from "../formats/crm/assemble.ts";
import { printStatements } from "../formats/crm/printer.ts";
import { messageOf } from "../system/errors.ts";
import { PRIVATE_FILE } from "../system/private-files.ts";
import { readVersion } from "./command.ts";
import { pick, workingConfiguration } from "./configure-working.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";
import { table } from "./table.ts";
import { localTime } from "./time.ts";

const CHANGES_LISTED = 3;

export async function show(context: Context<{ status?: boolean }>, words: readonly string[]): Promise<void> {
  if (context.options.status && words.join(" ") !== "xml") {
    throw new SystoleError("usage", '--status goes with "show xml", and with no ids.');
  }
  context.output.document(
    await (context.options.status ? asXml(async () => (await context.cib()).xml()) : textOf(context, words)),
  );
}

export async function save(context: Context, words: readonly string[]): Promise<void> {
  const path = words.at(-1) ?? "";
  const text = await textOf(context, words.slice(0, -1));
  if (path === "-") {
    context.output.document(text);
    return;
  }
  if (context.options.dryRun) return context.sayInstead(`write the configuration to ${path}`);
  try {
    // It may hold passwords.
    writeFileSync(path, text, { mode: PRIVATE_FILE });
  } catch (error) {
    throw new SystoleError("failed", `Cannot write ${path}: ${messageOf(error)}`);
  }
}

async function textOf(context: Context, words: readonly string[]): Promise<string> {
  const { pending } = context.options;
  if (pending && !pending.isEmpty) return print(context, { configuration: await workingConfiguration(context) }, words);
  return print(context, await (await context.cib()).configuration(), words);
}

export async function versions(context: Context, number: string | undefined): Promise<void> {
  if (number === undefined) return listVersions(context);
  const version = readVersion(number);
  const { configuration } = await (await context.client()).version(version);
  context.output.document(await print(context, { configuration }, []));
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

/** `words` may begin with the format. */
async function print(
  context: Context,
  { configuration, version }: { readonly configuration: Configuration; readonly version?: number },
  words: readonly string[],
): Promise<string> {
  const named = words[0] === "xml" || words[0] === "json" ? words[0] : undefined;
  const format = named ?? (context.options.json ? "json" : "crm");
  const globs = words.flatMap((word) => /^obscure:(.*)/s.exec(word)?.[1] ?? []);
  const ids = words.slice(named ? 1 : 0).filter((word) => !word.startsWith("obscure:"));
  const statements = obscured(await pick(context, configuration, ids), globs);
  if (format === "crm") return printStatements(statements);
  const whole = obscured(configuration, globs);
  const selected = ids.length === 0 ? whole : assemble(statements, whole).configuration;
  if (format === "json") return (await import("../formats/json.ts")).printJson(selected);
  const { printCib } = await import("../formats/xml/print.ts");
  return asXml(() => printCib(selected, { header: { epoch: version ?? 0 } }));
}

async function asXml(print: () => Promise<string> | string): Promise<string> {
  const { NotXml } = await import("../formats/xml/markup.ts");
  try {
    return await print();
  } catch (error) {
    if (!(error instanceof NotXml)) throw error;
    throw new SystoleError("failed", `${error.message} Use "systole configure show json".`);
  }
}
