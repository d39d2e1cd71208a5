// A node's logs: from its directory if that is on this machine, and else from its daemon.
import type { LogReply } from "../../cluster/checkups.ts";
import { type LogTail, readLogTails, unpackLogs } from "../../system/log-tails.ts";
import type { Client } from "../client.ts";
import type { Deadline } from "../deadline.ts";
import { askNode, type Attempt, attempt } from "../doctor/asking.ts";

/** In the daemon's log, and on its console. */
const TIMESTAMP = /(?:^|"timestamp":")(\d{4}-\d\d-\d\dT[\d:.]+Z)/;

export interface LogSources {
  readonly nodeDirs: ReadonlyMap<string, string>;
  readonly client: Attempt<Client>;
  readonly deadline: Deadline;
}

export async function logsOf(node: string, since: number, sources: LogSources): Promise<Attempt<LogTail[]>> {
  const { value: tails, why = "" } = await fetchLogs(node, since, sources);
  return tails ? { value: tails.map((tail) => ({ ...tail, text: linesSince(tail.text, since) })) } : { why };
}

async function fetchLogs(
  node: string,
  since: number,
  { nodeDirs, client, deadline }: LogSources,
): Promise<Attempt<LogTail[]>> {
  const dir = nodeDirs.get(node);
  if (dir !== undefined) return { value: await readLogTails(dir, since) };
  if (!client.value) return { why: client.why };
  const reply = await askNode<LogReply>(client.value, node, { type: "logs", since }, deadline);
  return reply.value ? attempt(deadline, () => unpackLogs(reply.value.packed)) : { why: reply.why };
}

/** A line without a time goes with the one before it. */
function linesSince(text: string, since: number): string {
  let isRecent = true;
  const isWanted = (line: string): boolean => {
    const time = TIMESTAMP.exec(line)?.[1];
    if (time !== undefined) isRecent = Date.parse(time) >= since;
    return isRecent;
  };
  return since === 0 ? text : text.split("\n").filter(isWanted).join("\n");
}
