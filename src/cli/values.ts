// `resource meta`, `resource param` and `node attribute` share one grammar: OWNER set|delete|show NAME [VALUE].
import type { Command } from "commander";
import { readValue, writeValue, type Holder } from "../client/values.ts";
import { addCommand, chooseWord, expectWords } from "./command.ts";
import { reportEdit } from "./outcome.ts";

interface ValuesSpec {
  readonly name: string;
  readonly list: Holder["list"];
  readonly summary: string;
  readonly examples: readonly string[];
}

export function addValuesCommand(parent: Command, { name: commandName, list, summary, examples }: ValuesSpec): void {
  addCommand(parent, {
    usage: `${commandName} <${list === "node" ? "node" : "id"}> <set|delete|show> <name> [value]`,
    summary,
    details: 'Put "--" before a value that begins with a dash.',
    examples,
    async run(context, [id = "", word = "", name = "", ...rest]) {
      const verb = chooseWord(word, ["set", "delete", "show"]);
      expectWords(verb, [name, ...rest], verb === "set" ? ["NAME", "VALUE"] : ["NAME"]);
      const client = await context.client();
      if (verb !== "show") return reportEdit(context, await writeValue(client, { list, id }, name, rest[0]));
      const value = await readValue(client, { list, id }, name);
      context.output.result({ id, name, value }, [
        list === "node" ? `scope=nodes  name=${name} value=${value}` : value,
      ]);
    },
  });
}
