// Questions to a cluster that may be in any state. Each is given little time, and its failure is a value.
import type { Question, Reply } from "../../cluster/checkups.ts";
import { messageOf } from "../../system/errors.ts";
import type { Client } from "../client.ts";
import { Deadline } from "../deadline.ts";

const STEP_MS = 20_000;
/** Of the time that is left, so that a step that hangs leaves some for the others. */
const STEP_SHARE = 0.5;

export type Attempt<Value> =
  { readonly value: Value; readonly why?: never } | { readonly value?: never; readonly why: string };

export async function attempt<Value>(
  deadline: Deadline,
  step: (deadline: Deadline) => Promise<Value>,
): Promise<Attempt<Value>> {
  try {
    return { value: await step(new Deadline(Math.round(Math.min(STEP_MS, STEP_SHARE * deadline.remainingMs)))) };
  } catch (error) {
    return { why: messageOf(error).replace(/\.$/, "") };
  }
}

/** The caller vouches that `Answer` is what answers this question. */
export function askNode<Answer extends Reply>(
  client: Client,
  node: string,
  question: Question,
  deadline: Deadline,
): Promise<Attempt<Answer>> {
  return attempt(deadline, async (within) => {
    const report = await client.send(node, { type: "look", sites: [], question }, within);
    if (!report) throw new Error("it did not answer");
    if (!report.reply) throw new Error("it runs an older release, which cannot be asked");
    if ("trouble" in report.reply) throw new Error(report.reply.trouble);
    return report.reply as Answer;
  });
}
