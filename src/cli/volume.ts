import type { Command } from "commander";
import { addCommand } from "./command.ts";

export function registerVolume(program: Command): void {
  const volume = addCommand(program, {
    usage: "volume",
    summary: "Look at the locks of volumes, reuse a released volume, or give one up",
    details: '"systole get pv" lists the volumes.',
    examples: ["systole volume locks", "systole volume reuse uploads-disk"],
  });
  void volume;
}
