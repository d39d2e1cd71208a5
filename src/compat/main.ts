// Runs one of Pacemaker's tools. The build gives each file in tools/ a script of the same name in dist/compat.
import { formatProblem } from "../cib/problem.ts";
import { openCib, type CibAccess } from "../client/cib-access.ts";
import { resolveDir } from "../client/directory.ts";
import { EXIT_CODES, type SystoleError } from "../client/errors.ts";
import { messageOf } from "../system/errors.ts";
import { usage } from "./flags.ts";
import type { Tool } from "./tool.ts";

const TOOLS = new Map<string, () => Promise<{ readonly tool: Tool }>>([
  ["attrd_updater", () => import("./tools/attrd_updater.ts")],
  ["cibadmin", () => import("./tools/cibadmin.ts")],
  ["crm_attribute", () => import("./tools/crm_attribute.ts")],
  ["crm_failcount", () => import("./tools/crm_failcount.ts")],
  ["crm_master", () => import("./tools/crm_master.ts")],
  ["crm_mon", () => import("./tools/crm_mon.ts")],
  ["crm_node", () => import("./tools/crm_node.ts")],
  ["crm_resource", () => import("./tools/crm_resource.ts")],
  ["crm_standby", () => import("./tools/crm_standby.ts")],
  ["crm_verify", () => import("./tools/crm_verify.ts")],
  ["crm_simulate", () => import("./tools/crm_simulate.ts")],
  ["crmadmin", () => import("./tools/crmadmin.ts")],
  ["pacemakerd", () => import("./tools/pacemakerd.ts")],
  ["stonith_admin", () => import("./tools/stonith_admin.ts")],
]);

interface Streams {
  readonly stdout: { readonly write: (text: string) => unknown };
  readonly stderr: Streams["stdout"];
}

/** Takes the tool's name and its arguments, and gives the exit code. */
export async function runTool(
  [name = "", ...words]: readonly string[],
  env = process.env,
  streams: Streams = process,
): Promise<number> {
  const write = (text: string): void => void streams.stdout.write(text);
  const print = (line: string): void => write(`${line}\n`);
  const complain = (line: string): void => void streams.stderr.write(`${line}\n`);
  const warn = (line: string): void => complain(`${name}: ${line}`);
  const dir = resolveDir(undefined, env);
  let opened: CibAccess | undefined;
  const cib = async (timeoutMs?: number): Promise<CibAccess> => (opened ??= await openCib(env, { dir, timeoutMs }));
  try {
    const load = TOOLS.get(name);
    if (!load) throw usage(`There is no such tool. There are ${[...TOOLS.keys()].join(", ")}.`);
    await (await load()).tool(name, words, { dir, env, format: "text", print, write, warn, complain, cib });
    return 0;
  } catch (error) {
    const { exitCode = EXIT_CODES.failed, problems = [] } = error as Partial<SystoleError>;
    for (const problem of problems) warn(formatProblem(problem));
    warn(messageOf(error));
    return exitCode;
  } finally {
    opened?.close();
  }
}
