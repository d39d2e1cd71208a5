import type { Command } from "commander";
import { addCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";
import { statusLines } from "./status-view.ts";

export function registerStatus(program: Command): void {
  addCommand<{ watch?: boolean }>(program, {
    usage: "status",
    summary: "Show the nodes, the resources and what has failed",
    options: { "--watch": "show each change, until interrupted or until --timeout has passed" },
    examples: ["systole status", "systole status --json | jq .resources"],
    async run(context) {
      if (context.options.watch) return watch(context);
      const client = await context.client();
      const overview = await client.status();
      const store = await client.storeStatus(overview);
      context.output.result({ ...overview, store }, statusLines(overview, store));
    },
  });
}

async function watch(context: Context): Promise<void> {
  const { output, options } = context;
  const client = await context.client();
  const end = options.timeout === undefined ? undefined : client.deadline();
  let shown = "";
  for await (const sighting of client.watch()) {
    const store = sighting.type === "overview" ? await client.storeStatus(sighting.overview) : undefined;
    const seen = JSON.stringify(sighting.type === "overview" ? [sighting.overview, store] : sighting.type);
    if (seen !== shown && sighting.type === "overview") {
      output.frame({ ...sighting.overview, store }, statusLines(sighting.overview, store));
    } else if (seen !== shown && sighting.type !== "overview") {
      const message = `No cluster is reachable. Waiting for ${sighting.waitingFor}.`;
      output.frame({ error: { kind: "unreachable", message } }, [[paint("red", message)]]);
    }
    shown = seen;
    if (end?.passed || output.readerHasLeft) return;
  }
}
