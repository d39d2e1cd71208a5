// What may come next on a command line. It reads the same declarations as `--help`.
import type { Command } from "commander";
import { CLUSTER_PROPERTIES, knownNames, OPERATION_DEFAULTS, RESOURCE_META } from "../../cib/options.ts";
import { objectIds, resourcesOf } from "../../cib/resources.ts";
import { SystoleError } from "../../client/errors.ts";
import { workingConfiguration } from "../configure-working.ts";
import { Context } from "../context.ts";
import { findCommand, isLevel } from "./words.ts";

/** Nobody waits longer for a tab. */
const PATIENCE_MS = 1500;

const SETTINGS = new Map([
  ["property", knownNames(CLUSTER_PROPERTIES)],
  ["get_property", knownNames(CLUSTER_PROPERTIES)],
  ["rsc_defaults", knownNames(RESOURCE_META)],
  ["op_defaults", knownNames(OPERATION_DEFAULTS)],
]);

/** The last of `words` is the one begun, and may be empty. Without a cluster there are no ids, and no complaint. */
export async function candidatesFor(
  { options }: Context,
  program: Command,
  level: readonly string[],
  words: readonly string[],
): Promise<string[]> {
  const context = new Context({ ...options, timeout: PATIENCE_MS, verbose: false });
  const begun = words.at(-1) ?? "";
  try {
    const { operands, expectsValue } = withoutFlags(program, words.slice(0, -1));
    const before = ["help", "cd"].includes(operands[0] ?? "") ? operands.slice(1) : operands;
    const { command, used } = await findCommand(program, level, before);
    const { expectsValue: expectsOwnValue, operands: given } = withoutFlags(command, before.slice(used));
    if (expectsValue || expectsOwnValue) return [];
    const all = begun.startsWith("-") ? flagsOf(command) : await operandsOf(context, command, given.length);
    return [...new Set(all)].filter((word) => word.startsWith(begun)).sort();
  } catch (error) {
    if (error instanceof SystoleError) return [];
    throw error;
  } finally {
    await context.close();
  }
}

/** Drops the flags that `command` declares, with their values. */
function withoutFlags(command: Command, words: readonly string[]): { operands: string[]; expectsValue: boolean } {
  const optionOf = (word = ""): Command["options"][number] | undefined =>
    command.options.find(({ long, short }) => word.split("=")[0] === long || word === short);
  const takesValue = (word = ""): boolean => optionOf(word)?.required === true && !word.includes("=");
  const operands = words.filter((word, index) => !optionOf(word) && !takesValue(words[index - 1]));
  return { operands, expectsValue: takesValue(words.at(-1)) };
}

function flagsOf(command: Command): string[] {
  const help = command.createHelp();
  help.showGlobalOptions = true;
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)].flatMap(({ long }) => long ?? []);
}

async function operandsOf(context: Context, command: Command, position: number): Promise<readonly string[]> {
  if (isLevel(command)) {
    return position > 0
      ? []
      : command
          .createHelp()
          .visibleCommands(command)
          .map((inner) => inner.name());
  }
  const last = command.registeredArguments.at(-1);
  const placeholder = (command.registeredArguments[position] ?? (last?.variadic ? last : undefined))?.name() ?? "";
  const settings = SETTINGS.get(command.name());
  if (settings) return settings;
  if (placeholder.includes("|")) return placeholder.split("|");
  if (/^nodes?$/.test(placeholder)) return nodeNames(context);
  if (!/^(ids?|members?|resource|words|group|path)$/.test(placeholder)) return [];
  const configuration = await workingConfiguration(context);
  if (command.parent?.name() === "configure" && /^(ids?|path)$/.test(placeholder)) return objectIds(configuration);
  const resources = resourcesOf(configuration).map(({ resource }) => resource.id);
  const nodes =
    ["location", "node"].includes(command.name()) && placeholder === "words" ? await nodeNames(context) : [];
  return [...resources, ...configuration.tags.map(({ id }) => id), ...nodes];
}

async function nodeNames(context: Context): Promise<string[]> {
  const cib = await context.cib();
  const nodes = cib.client ? (await cib.client.status()).nodes : (await cib.configuration()).configuration.nodes;
  return nodes.map(({ name }) => name);
}
