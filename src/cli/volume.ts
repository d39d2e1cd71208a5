import type { Command } from "commander";
import { addCommand } from "./command.ts";
import { registerLocks } from "./volume-locks.ts";

export function registerVolume(program: Command): void {
  const volume = addCommand(program, {
    usage: "volume",
    summary: "Look at the locks of volumes, reuse a released volume, or give one up",
    hasDryRun: true,
    details: '"systole get pv" lists the volumes.',
    examples: ["systole volume locks", "systole volume reuse uploads-disk"],
  });
  registerLocks(volume);
  addCommand<{ namespace?: string }>(volume, {
    usage: "reuse <name> [claim]",
    summary: "Make a Released volume Available again, with the data that it holds",
    details: "With a claim, it is kept for that claim. Without, any claim that it fits may get it.",
    options: { "-n, --namespace <name>": "the namespace of the claim" },
    examples: ["systole volume reuse uploads-disk", "systole volume reuse uploads-disk shop/uploads --wait"],
    run: async (context, [name = "", claim]) =>
      (await import("./manifests-change.ts")).reuseVolume(context, name, claim),
  });
  addCommand(volume, {
    usage: "abandon <name>",
    summary: "Give up a volume, such as a dead node's, so that its claim can be bound to another",
    details: "Its storage is left as it is. On a terminal it asks first, unless given --force.",
    examples: ["systole volume abandon search-pv-2"],
    run: async (context, [name = ""]) => (await import("./manifests-change.ts")).abandonVolume(context, name),
  });
}
