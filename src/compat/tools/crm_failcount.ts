import { hostname } from "node:os";
import { primitiveIdOf } from "../../cib/resources.ts";
import { addScores, formatScore } from "../../cib/values.ts";
import { lastOf, usage } from "../flags.ts";
import { ownName } from "../node-ids.ts";
import { nodeNamed } from "../resource/call.ts";
import { failuresOf, operationAsked, recheck } from "../resource/failures.ts";
import { chosenNode, defineTool } from "../tool.ts";

export const tool = defineTool({
  summary: "Reads and resets how often a resource has failed on a node.",
  usesCib: true,
  flags: {
    query: { spellings: "-G --query | --get-value", help: "print the count" },
    delete: { spellings: "-D --delete | --delete-attr", help: "forget the failures, as crm_resource --cleanup does" },
    update: { spellings: "-v --update | --attr-value", value: "0", help: "the same" },
    resource: { spellings: "-r --resource | --resource-id", value: "ID", help: "which primitive" },
    operation: { spellings: "-n --operation", value: "NAME", help: "only of this operation" },
    interval: { spellings: "-I --interval", value: "DURATION", help: "that operation's interval; default: 0" },
    node: { spellings: "-N --node | -U --uname", value: "NODE", help: "on this node, not the own" },
    lifetime: { spellings: "-l --lifetime | -i --attr-id", value: "LIFETIME", help: "has no effect, as in Pacemaker" },
    quiet: { spellings: "-q --quiet | -Q", help: "print only the value" },
  },
  async run(typed, session) {
    const [command, id] = [lastOf(typed, ["query", "delete", "update"]), typed.get("resource")];
    if (command === undefined) throw usage("error: must specify a command");
    if (command === "update" && typed.get("update") !== "0") throw usage("A fail count can only be set to 0.");
    if (id === undefined) throw usage("error: resource name required");
    const given = new Map<string, string>(typed).set(
      "node",
      chosenNode(typed.get("node"), session) ?? (session.env.CIB_file ? hostname() : await ownName(session)),
    );
    if (command !== "query") {
      const { notes = [], complaints = [] } = await recheck("cleanup", given, session);
      for (const line of given.has("quiet") ? [] : notes) session.print(line);
      for (const line of complaints) session.complain(line);
      return;
    }
    const { status } = await (await session.cib()).scene();
    const node = nodeNamed(given, status);
    const count = (status.nodes.find(({ name }) => name === node)?.instances ?? [])
      .filter(({ resource }) => resource === id || primitiveIdOf(resource) === id)
      .flatMap((record) => failuresOf(record, given))
      .reduce((sum, failure) => addScores(sum, failure.count), 0);
    const only = operationAsked(given);
    const name = `fail-count-${id}${only ? `#${only.action}_${only.intervalMs}` : ""}`;
    session.print(given.has("quiet") ? formatScore(count) : `scope=status  name=${name} value=${formatScore(count)}`);
  },
});
