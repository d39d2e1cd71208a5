// Agents ask `crm_node` for their node's name only after this has told them a version. Otherwise they take the host's.
import { usage } from "../flags.ts";
import { defineTool } from "../tool.ts";

export const tool = defineTool({
  summary: "Tells agents which release of Pacemaker's tools systole stands in for. It starts nothing.",
  flags: {},
  run() {
    throw usage('This stands in for Pacemaker, and only prints its --version. To run a node, use "systole daemon".');
  },
});
