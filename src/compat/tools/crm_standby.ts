import { parseBoolean } from "../../cib/values.ts";
import { lastOf } from "../flags.ts";
import { defineTool } from "../tool.ts";
import { FLAGS, runAttribute } from "./crm_attribute.ts";

export const tool = defineTool({
  summary: "Reads and writes whether a node is in standby, in which it runs no resources.",
  usesCib: true,
  flags: {
    query: FLAGS.query,
    update: { ...FLAGS.update, help: "on or off" },
    delete: FLAGS.delete,
    node: { ...FLAGS.node, help: "this node, not the own" },
    lifetime: { ...FLAGS.lifetime, help: "reboot or forever; without it, an update is forever and the rest mean both" },
    id: { spellings: "-i --id | --attr-id", value: "ID", help: "the id of the value" },
    quiet: FLAGS.quiet,
  },
  async run(given, session) {
    const run = (lifetime: string, more: Record<string, string> = {}, print = session.print): Promise<void> => {
      const flags = new Map([...Object.entries({ name: "standby", lifetime, ...more }), ...given]);
      return runAttribute(flags as Parameters<typeof runAttribute>[0], { ...session, print });
    };
    const command = lastOf(given, ["query", "update", "delete"]) ?? "query";
    if (command === "update" || given.has("lifetime")) return run("forever");
    if (command === "delete") return run("forever").then(() => run("reboot"));
    // Either attribute puts the node in standby.
    let permanent = "";
    await run("forever", { default: "off" }, (line) => (permanent = line));
    if (parseBoolean(permanent.replace(/^.* value=/, ""))) session.print(permanent);
    else await run("reboot", { default: "off" });
  },
});
