// Attributes that last until a reboot, as the tools read and write them.
import { callAttribute } from "../client/local-daemon.ts";
import type { AttributeCall, Handling } from "../cluster/attributes.ts";
import type { Session } from "./tool.ts";
import { incrementIn } from "./values.ts";

/** Names and values. A node that is down has none. */
export async function readTransient(
  { dir }: Session,
  node: string | undefined,
  name?: string,
): Promise<readonly (readonly [string, string])[]> {
  const outcome = await callAttribute(dir, node, { type: "read", name });
  return outcome.type === "done" ? outcome.values : [];
}

/** A write to a node that is down fares as one made just before it went down. Agents would retry a failure for ever. */
export async function writeTransient(session: Session, node: string | undefined, call: AttributeCall): Promise<void> {
  const { type } = await callAttribute(session.dir, node, call);
  if (type === "down" && call.type !== "delete")
    session.warn(`${node ?? "The node"} is down, so it keeps no such attribute.`);
}

export function updateOf(name: string, value: string, handling: Handling = {}): AttributeCall {
  const amount = incrementIn(value);
  return amount === undefined ? { type: "set", name, value, ...handling } : { type: "add", name, amount, ...handling };
}
