import type { Command } from "commander";
import { formatDuration } from "../cib/values.ts";
import { DEFAULT_DRAIN_OPTIONS } from "../cluster/drains.ts";
import { addCommand } from "./command.ts";
import { DRAIN_FLAGS, type DrainFlags } from "./drain-options.ts";

export function addDrainCommand(node: Command): void {
  addCommand<DrainFlags>(node, {
    usage: "drain [node...]",
    summary: "Cordon nodes and empty them, within the disruption budgets",
    details: `It returns when every volume is released there and in use elsewhere. The cluster carries the drain out, so it
goes on without this command: run it again to follow it. Without a name, the node whose directory this is.
--timeout is the drain's own (default: ${formatDuration(DEFAULT_DRAIN_OPTIONS.timeoutMs)}). With --force, what is left by then is stopped whatever the budgets
say. That bypasses no lock and no fence.`,
    options: DRAIN_FLAGS,
    examples: [
      "systole node drain node2 --dry-run",
      "systole node drain node2 --timeout 30m",
      "systole node drain --each --exec 'ssh $SYSTOLE_NODE apt-get -y upgrade'",
    ],
    run: async (context, words) => (await import("./drain-run.ts")).runDrain(context, words),
  });
}
