// What `configure` works on: the stored configuration or, in a shell or a script, that with the pending changes.
import type { Configuration } from "../cib/configuration.ts";
import type { Statement } from "../formats/crm/statement.ts";
import { selectStatements } from "../client/picking.ts";
import type { Context } from "./context.ts";

export async function storedConfiguration(context: Context): Promise<Configuration> {
  return (await (await context.cib()).configuration()).configuration;
}

export async function workingConfiguration(context: Context): Promise<Configuration> {
  const read = (): Promise<Configuration> => storedConfiguration(context);
  return context.options.pending?.view(read) ?? read();
}

/** As `selectStatements`, where `changed` stands for what is not committed. */
export async function pick(context: Context, working: Configuration, words: readonly string[]): Promise<Statement[]> {
  const pending = words.includes("changed") ? context.options.pending : undefined;
  return selectStatements(working, words, await pending?.viewOfSealed(() => storedConfiguration(context)));
}
