// Values of the configuration, as the tools read and write them. A write waits for its commit, never for the cluster.
import { findNodeName } from "../cib/node-names.ts";
import { formatProblem } from "../cib/problem.ts";
import { SystoleError } from "../client/errors.ts";
import { requireOwnNode, surroundingsOf } from "../client/local-daemon.ts";
import { entriesAt, withEntry, type Entry, type Place } from "../client/sections.ts";
import type { Sections } from "../cluster/inquiries.ts";
import type { Session } from "./tool.ts";
import { onlyOne, valueAfter } from "./values.ts";

/** Shorter than an agent's default timeout, so that it is told why. */
const EDIT_MS = 15_000;

/** A place as it was typed. Without `node`, the daemon's own. */
export interface Asked {
  readonly list: Place["list"];
  readonly node?: string;
  readonly set?: string;
}

export async function readConfigured(session: Session, asked: Asked): Promise<Entry[]> {
  const { place, sections } = await locate(session, asked);
  return entriesAt(sections, place);
}

/** A value of undefined deletes. Gives the entry that was there. */
export async function writeConfigured(
  session: Session,
  asked: Asked,
  name: string,
  value?: string,
): Promise<Entry | undefined> {
  const { place } = await locate(session, asked);
  const { connect } = await import("../client/client.ts");
  const client = await connect({ dir: session.dir, timeoutMs: EDIT_MS });
  let old: Entry | undefined;
  try {
    const { warnings } = await client.edit((configuration) => {
      old = onlyOne(entriesAt(configuration, place).filter((entry) => entry.name === name));
      return withEntry(configuration, place, name, value === undefined ? value : valueAfter(old?.value, value));
    });
    // An agent that keeps values in a set of its own needs no telling that they mean nothing to the cluster.
    for (const warning of asked.set === undefined ? warnings : []) session.warn(formatProblem(warning));
    return old;
  } finally {
    client.close();
  }
}

async function locate(
  { dir }: Session,
  { list, node: typed, set }: Asked,
): Promise<{ place: Place; sections: Sections }> {
  const { name, members, sections } = await surroundingsOf(dir);
  if (list !== "attributes" && list !== "utilization") return { place: { list, set }, sections };
  if (typed === undefined) requireOwnNode(dir);
  const wanted = typed ?? name;
  const node = findNodeName(members, wanted);
  if (node !== undefined) return { place: { list, node, set }, sections };
  throw new SystoleError(
    "no-such-object",
    `Could not map name=${wanted} to a UUID. The nodes are ${members.join(", ")}.`,
  );
}
