import { SystoleError } from "../../client/errors.ts";
import type { NodeOverview, Overview } from "../../cluster/overview.ts";
import { lastOf, usage } from "../flags.ts";
import { numbersOf } from "../node-ids.ts";
import { durationOf, nodeNamed } from "../resource/call.ts";
import { defineTool, liveClient } from "../tool.ts";

export const tool = defineTool({
  summary: "Tells which node is the controller, and whether it has anything left to do.",
  flags: {
    controller: { spellings: "-D --dc_lookup", help: "print the controller's name" },
    node: { spellings: "-S --status", value: "NODE", help: "print that node's state, such as S_IDLE" },
    nodes: { spellings: "-N --nodes", help: "print every node" },
    timeout: { spellings: "-t --timeout", value: "DURATION", help: "give up after this long" },
    quiet: { spellings: "-q --quiet", help: "print only the name or the state" },
  },
  async run(given, session) {
    const command = lastOf(given, ["controller", "node", "nodes"]);
    if (command === undefined) throw usage("Must specify a command option");
    const tell = (essence: string, sentence: string): void => session.print(given.has("quiet") ? essence : sentence);
    const client = await liveClient(session, durationOf("--timeout", given.get("timeout") ?? "0") || undefined);
    const latest = await client.status();
    // Scripts poll for S_IDLE right after a change, which must not find the calm before it.
    const overview = command === "node" && latest.quorum ? await client.freshStatus() : latest;
    const nodes = overview.nodes.filter(({ witness }) => !witness);
    if (command === "controller") {
      const { controller } = overview;
      if (controller === null) throw new SystoleError("unreachable", "There is no controller.");
      tell(controller, `Designated Controller is: ${controller}`);
    } else if (command === "nodes") {
      const numbers = await numbersOf(session);
      for (const { name } of nodes) tell(name, `cluster node: ${name} (${numbers.get(name) ?? name})`);
    } else {
      const asked = nodeNamed(given, { nodes });
      for (const node of nodes.filter(({ name }) => name === asked)) {
        const state = stateOf(node, overview);
        tell(state, `Controller on ${node.name} in state ${state}: ok`);
      }
    }
  },
});

function stateOf({ name, state }: NodeOverview, { controller, settled }: Overview): string {
  if (state === "lost" || state === "offline") throw new SystoleError("unreachable", `${name} does not answer.`);
  if (controller === null || state === "pending") return "S_PENDING";
  if (name !== controller) return "S_NOT_DC";
  return settled ? "S_IDLE" : "S_TRANSITION_ENGINE";
}
