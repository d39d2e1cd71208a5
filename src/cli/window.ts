import type { Command } from "commander";
import { noSuch } from "../client/lookup.ts";
import { addCommand } from "./command.ts";
import { windowLines } from "./window-view.ts";

const NONE = 'There are no windows. "systole configure window --help" says how to add one.';

export function registerWindow(program: Command): void {
  const window = addCommand(program, {
    usage: "window",
    summary: "Show the maintenance windows",
    details: '"systole configure window" adds one, and "systole configure delete" ends and removes it.',
    examples: ["systole window list"],
  });
  addCommand(window, {
    usage: "list [id]",
    aliases: ["show", "status"],
    summary: "List the windows with their last and next openings, in your own time zone",
    examples: ["systole window list", "systole window list patch-node2 --json"],
    async run(context, [id]) {
      const { windows: all = [] } = await (await context.client()).status();
      const ids = all.map((each) => each.id);
      if (id !== undefined && !ids.includes(id)) throw noSuch("window", id, ids, 'Run "systole window list" for them.');
      const windows = all.filter((each) => each.id === (id ?? each.id));
      context.output.result({ windows }, windows.length > 0 ? windows.flatMap(windowLines) : [NONE]);
    },
  });
}
