// Attributes that last until a reboot, as the tools read and write them.
import { isSameNodeName } from "../cib/node-names.ts";
import { callAttribute, viewIfAlone, type AttributeOutcome } from "../client/local-daemon.ts";
import type { AttributeCall, Handling } from "../cluster/attributes.ts";
import type { Session } from "./tool.ts";
import { incrementIn } from "./values.ts";

/** Names and values. A node that is down has none. */
export async function readTransient(
  session: Session,
  node: string | undefined,
  name?: string,
): Promise<readonly (readonly [string, string])[]> {
  const outcome = await ask(session, node, { type: "read", name });
  return outcome.type === "done" ? outcome.values : [];
}

/** A write to a node that is down fares as one made just before it went down. Agents would retry a failure for ever. */
export async function writeTransient(session: Session, node: string | undefined, call: AttributeCall): Promise<void> {
  const { type } = await ask(session, node, call);
  if (type === "down" && call.type !== "delete")
    session.warn(`${node ?? "The node"} is down, so it keeps no such attribute.`);
}

/** To an agent on a node without quorum, the silent nodes are down. Its retries would hold up its own stop. */
async function ask({ dir, env }: Session, node: string | undefined, call: AttributeCall): Promise<AttributeOutcome> {
  const isAgentsCallOut = env.OCF_RESOURCE_INSTANCE && node !== undefined && node !== env.OCF_RESKEY_CRM_meta_on_node;
  const voters = isAgentsCallOut ? (await viewIfAlone(dir))?.observation.voters : undefined;
  const isSilent = voters?.some(({ name, heard }) => !heard && isSameNodeName(name, node ?? ""));
  return isSilent ? { type: "down" } : callAttribute(dir, node, call);
}

export function updateOf(name: string, value: string, handling: Handling = {}): AttributeCall {
  const amount = incrementIn(value);
  return amount === undefined ? { type: "set", name, value, ...handling } : { type: "add", name, amount, ...handling };
}
