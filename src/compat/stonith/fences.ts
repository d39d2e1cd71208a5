// stonith_admin: fencing a node, and what has been fenced.
import { setTimeout as sleep } from "node:timers/promises";
import { nodeNumbers } from "../../cib/pacemaker.ts";
import { cutPower, restorePower } from "../../client/fence-devices.ts";
import { surroundingsOf } from "../../client/local-daemon.ts";
import { clearNodeState } from "../../client/nodes.ts";
import { markup } from "../../formats/xml/markup.ts";
import { NO_FINDINGS, type Findings } from "../findings.ts";
import { nodeNumbered } from "../node-ids.ts";
import { fenceLine } from "../status/history-text.ts";
import type { Fence } from "../status/snapshot.ts";
import { ctime } from "../status/words.ts";
import { fenceXml } from "../status/xml.ts";
import { millisecondsOf, type Asking } from "./flags.ts";

export async function switchPower(asking: Asking, action: Fence["action"]): Promise<Findings> {
  const { subject: node, given } = asking;
  const [toleranceMs, delayMs] = [millisecondsOf(given, "tolerance"), millisecondsOf(given, "delay")];
  const isRecent = (fence: Fence): boolean =>
    fence.ok && fence.action === action && Date.now() - Date.parse(fence.at) < toleranceMs;
  if (toleranceMs > 0 && (await fencesOf(asking, node)).some(isRecent)) return NO_FINDINGS;
  await sleep(delayMs);
  const client = await asking.client();
  await (action === "on" ? restorePower(client, node) : cutPower(client, node, action));
  return NO_FINDINGS;
}

export async function confirm(asking: Asking): Promise<Findings> {
  const client = await asking.client();
  const underway = await clearNodeState(client, asking.subject);
  await client.waitFor(underway.goal, underway);
  return NO_FINDINGS;
}

export async function history(asking: Asking): Promise<Findings> {
  const { subject, given } = asking;
  const node = subject === "*" ? undefined : subject;
  if (given.has("cleanup")) {
    await (await asking.client()).forgetFences(node);
    const line = `cleaning up fencing-history for node ${subject}`;
    return { lines: given.has("quiet") ? [] : [line], elements: [] };
  }
  const all = await fencesOf(asking, node);
  const shown = given.has("verbose") ? all : all.filter(({ ok }) => ok).slice(-1);
  const elements = [markup("history", {}, shown.map(fenceXml))];
  if (given.has("quiet")) return { lines: shown.map(({ at }) => String(Math.floor(Date.parse(at) / 1000))), elements };
  return { lines: shown.length > 0 ? shown.map(fenceLine) : ["0 events found"], elements };
}

export async function lastFenced(asking: Asking): Promise<Findings> {
  const target = asking.given.has("byNumber") ? await numbered(asking) : asking.subject;
  const last = (await fencesOf(asking, target)).findLast(({ ok, action }) => ok && action !== "on");
  if (!last) return { lines: [`Node ${asking.subject} has never been fenced`], elements: [] };
  const when = ctime(Date.parse(last.at));
  return {
    lines: [`Node ${asking.subject} last fenced at: ${when}`],
    elements: [markup("last-fenced", { target, when })],
  };
}

async function numbered({ session, subject }: Asking): Promise<string> {
  const { members, sections } = await surroundingsOf(session.dir);
  return nodeNumbered(nodeNumbers(members, sections.nodes), subject) ?? subject;
}

async function fencesOf(asking: Asking, node: string | undefined): Promise<Fence[]> {
  const entries = await (await asking.client()).history();
  return entries.filter((entry) => entry.type === "fence").filter(({ target }) => target === (node ?? target));
}
