// A client may be of another release, so what it sends is checked before it can reach the ledger.
import * as z from "zod";
import { NodeName } from "../cib/configuration.ts";
import { formatProblem } from "../cib/problem.ts";
import { readConfiguration } from "../cib/shape.ts";
import type { Answer, Request } from "../cluster/requests.ts";
import { decode, NewerFormatError } from "../store/format.ts";
import { thisRelease } from "../system/release.ts";

const Envelope = z.object({ id: z.string().max(128), who: z.string().max(256), wish: z.unknown() });

const Port = z.int().min(1).max(65_535);
const Site = z.strictObject({ host: z.string().regex(/^[\w.:-]{1,253}$/), storePort: Port, sentinelPort: Port });

const DrainOptions = z.strictObject({
  timeoutMs: z.number().min(0),
  graceMs: z.number().min(0).optional(),
  detachTimeoutMs: z.number().min(0),
  reattachTimeoutMs: z.number().min(0),
  retries: z.int().min(0),
  volumesAtOnce: z.int().min(1),
  force: z.boolean(),
  ignoreEverywhere: z.boolean(),
  leaveUnmanaged: z.boolean(),
  leavePinned: z.boolean(),
});

const Trial = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("fence"), node: z.string(), cut: z.enum(["off", "reboot"]).optional() }),
  z.strictObject({ type: z.literal("clearstate"), node: z.string(), timesUp: z.int() }),
  z.strictObject({ type: z.literal("dismiss"), node: z.string() }),
  z.strictObject({
    type: z.literal("ticket"),
    ticket: z.string().min(1).max(256),
    change: z.enum(["grant", "revoke", "standby", "activate"]),
  }),
]);

const Wish = z.discriminatedUnion("type", [
  ...Trial.options,
  z.strictObject({
    type: z.literal("edit"),
    base: z.int(),
    configuration: z.unknown(),
    bumps: z.literal(true).optional(),
  }),
  z.strictObject({ type: z.literal("sync") }),
  z.strictObject({
    type: z.enum(["cleanup", "refresh"]),
    resources: z.array(z.string()).optional(),
    node: z.string().optional(),
  }),
  z.strictObject({ type: z.literal("fail"), resources: z.array(z.string()), node: z.string() }),
  z.strictObject({
    type: z.literal("enrol"),
    ticket: z.string().max(128),
    name: NodeName,
    witness: z.literal(true).optional(),
    site: Site.optional(),
  }),
  z.strictObject({ type: z.enum(["drain", "plan-drain"]), node: z.string(), options: DrainOptions }),
  z.strictObject({ type: z.literal("cancel-drain"), node: z.string() }),
  z.strictObject({ type: z.literal("locate"), site: Site }),
  z.strictObject({ type: z.literal("observe"), trial: Trial.optional() }),
  z.strictObject({ type: z.literal("explain"), resource: z.string().optional() }),
]);

/** The request, or its refusal. Throws if there is not even an id to answer to. */
export function readRequest(text: string): Request | Answer {
  try {
    return check(decode(text, "a request"));
  } catch (error) {
    if (!(error instanceof NewerFormatError)) throw error;
    const { id } = Envelope.pick({ id: true }).parse(JSON.parse(text));
    const cause = `The controller runs systole ${thisRelease()}, which cannot read this request's newer format.`;
    return refusal(id, `${cause} Upgrade systole on the nodes, or use their release of the command.`);
  }
}

function refusal(id: string, reason: string): Answer {
  return { id, outcome: { type: "refused", kind: "invalid", reason } };
}

function check(request: unknown): Request | Answer {
  const { id, who, wish: unchecked } = Envelope.parse(request);
  const { data: wish } = Wish.safeParse(unchecked);
  if (!wish) return refusal(id, "The controller does not know this request. Upgrade systole on the nodes.");
  if (wish.type !== "edit") return { id, who, wish };
  const read = readConfiguration(wish.configuration);
  if ("problems" in read) return refusal(id, read.problems.map(formatProblem).join("\n"));
  return { id, who, wish: { ...wish, configuration: read.configuration } };
}
