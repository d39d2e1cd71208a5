import type { Command } from "commander";
import { compatDir } from "../system/compat-dir.ts";
import { addCommand } from "./command.ts";

export function registerCompat(program: Command): void {
  const compat = addCommand(program, {
    usage: "compat",
    summary: "Find the stand-ins for Pacemaker's tools",
    examples: ["systole compat path"],
  });
  addCommand(compat, {
    usage: "path",
    summary: "Print the directory that holds crm_attribute, crm_master, attrd_updater and the like",
    details: "Agents have it on their PATH already. Put it first on yours to use the tools in a shell.",
    examples: ["systole compat path"],
    run({ output }) {
      output.result({ path: compatDir() }, [compatDir()]);
    },
  });
}
