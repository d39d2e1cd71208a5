import { join } from "node:path";
import { runTool } from "../../src/compat/main.ts";

/** Every kind of node and resource, with a failure, an orphan, a pending start, bans and a ticket. */
export const SAMPLE = join(import.meta.dirname, "status.xml");

/** Runs one of our tools in this process. */
export async function tool(line: string, file = SAMPLE, env = {}) {
  const output = { stdout: "", stderr: "" };
  const into = (name: keyof typeof output) => ({ write: (text: string) => (output[name] += text) });
  const code = await runTool(
    line.split(" "),
    { CIB_file: file, ...env },
    { stdout: into("stdout"), stderr: into("stderr") },
  );
  return { code, ...output };
}
