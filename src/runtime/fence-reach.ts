// Asks a fence device that has no list of nodes whether it reaches the one to be fenced.
import type { FenceCall } from "../cib/definition.ts";
import { OCF } from "../cib/ocf.ts";
import type { AgentResult } from "../cib/status.ts";
import { fenceArguments, fenceArgumentsAgainst } from "./fence-protocol.ts";

/** A fence agent's answer to `status` for a plug that it knows, and that is off. */
const PLUG_IS_OFF = 2;

/** How an agent ended, with its own exit code, and what it printed. */
export type Reply = AgentResult & { readonly printed: string };
type Ask = (args: ReadonlyMap<string, string>, timeoutMs: number) => Promise<Reply>;

/** The failure to report in place of the fence. Undefined if the device may be used. */
export async function objectionTo(call: FenceCall, ask: Ask): Promise<AgentResult | undefined> {
  const { hostCheck, device, plug } = call;
  if (!hostCheck) return undefined;
  const { listTimeoutMs, statusTimeoutMs } = hostCheck;
  const method = hostCheck.method === "as-offered" ? await offeredMethod(call, ask) : hostCheck.method;
  if (method === "none") return undefined;
  if (method === "status") {
    const reply = await ask(fenceArgumentsAgainst(call, "status"), statusTimeoutMs);
    return reply.rc === OCF.success || reply.rc === PLUG_IS_OFF
      ? undefined
      : failure(`tell the status of ${plug}`, reply);
  }
  const reply = await ask(fenceArguments(device.parameters, "list"), listTimeoutMs);
  if (reply.rc !== OCF.success) return failure("list its plugs", reply);
  if (isListed(plug, reply.printed)) return undefined;
  const exitReason = `it lists no plug ${JSON.stringify(plug)}; name the node's plug in pcmk_host_map`;
  return { ending: "exited", rc: OCF.notConfigured, exitReason };
}

/** Pacemaker's default. The XML is searched rather than parsed, to keep a parser out of the daemon. */
async function offeredMethod({ device, timeoutMs }: FenceCall, ask: Ask): Promise<"dynamic-list" | "status" | "none"> {
  const { printed } = await ask(fenceArguments(device.parameters, "metadata"), timeoutMs);
  const offers = (action: string): boolean => new RegExp(`<action\\s[^<>]*\\bname=["']${action}["']`).test(printed);
  if (offers("list")) return "dynamic-list";
  return offers("status") ? "status" : "none";
}

/** Agents print `PLUG,ALIAS` on each line, or bare names. A node may be on several plugs, as in `3,4`. */
function isListed(plugs: string, list: string): boolean {
  const text = list.toLowerCase();
  const names = new Set([...text.split(/[,;\n]/).map((name) => name.trim()), ...text.split(/[\s,;]+/)]);
  return plugs.split(",").every((plug) => plug !== "" && names.has(plug.toLowerCase()));
}

function failure(task: string, { ending, rc, exitReason }: Reply): AgentResult {
  const reason = exitReason?.trim() ? exitReason : `exit code ${rc}`;
  return { ending, rc: ending === "missing" ? rc : OCF.error, exitReason: `it cannot ${task}: ${reason}` };
}
