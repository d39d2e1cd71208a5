// Answers what `doctor` and `report` ask about this machine. It changes nothing.
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "../cib/configuration.ts";
import { agentName } from "../cib/resources.ts";
import type { AgentState, Checkup, CheckupReply, Question, Reply } from "../cluster/checkups.ts";
import { findAgent, mayCallOut, readMetadata } from "../runtime/catalog.ts";
import { isProgram } from "../runtime/host.ts";
import { credentialsHome, hasCredentials } from "../servers/credentials.ts";
import { messageOf } from "../system/errors.ts";
import { packLogs, readLogTails } from "../system/log-tails.ts";

const AGENTS_AT_ONCE = 4;
/** Well within an errand's patience, so that one agent that hangs does not hide all the others. */
const METADATA_PATIENCE_MS = 10_000;

/** Never rejects. */
export async function replyTo(question: Question, dir: string): Promise<Reply> {
  try {
    if (question.type === "checkup") return await checkUp(question, dir);
    return { packed: await packLogs(await readLogTails(dir, question.since)) };
  } catch (error) {
    return { trouble: messageOf(error) };
  }
}

async function checkUp({ agents, programs }: Checkup, dir: string): Promise<CheckupReply> {
  return {
    agents: Object.fromEntries(await statesOf(agents)),
    missingPrograms: programs.filter((path) => !isProgram(path)),
    certifiedUntil: hasCredentials(dir) ? Math.min(endOf(dir, "node.crt"), endOf(dir, "ca.crt")) : undefined,
  };
}

async function statesOf(agents: readonly Agent[]): Promise<Map<string, AgentState>> {
  const states = new Map(agents.map((agent): [string, AgentState] => [agentName(agent), stateUnasked(agent)]));
  const queue = agents.filter((agent) => states.get(agentName(agent)) === "silent");
  const work = async (): Promise<void> => {
    for (let agent = queue.shift(); agent; agent = queue.shift()) {
      const metadata = await readMetadata(agent).catch(() => undefined);
      if (metadata) states.set(agentName(agent), metadata.actions);
    }
  };
  const workers = Array.from({ length: AGENTS_AT_ONCE }, work);
  await Promise.race([Promise.all(workers), sleep(METADATA_PATIENCE_MS, undefined, { ref: false })]);
  queue.length = 0;
  return states;
}

function stateUnasked(agent: Agent): AgentState {
  if (findAgent(agent) === undefined) return "missing";
  return mayCallOut(agent) ? "not-asked" : "silent";
}

function endOf(dir: string, certificate: string): number {
  return Date.parse(new X509Certificate(readFileSync(join(credentialsHome(dir), certificate))).validTo);
}
