// A client may be of another release, so what it sends is checked before it can reach the ledger.
import * as z from "zod";
import { NodeName } from "../cib/configuration.ts";
import { formatProblem } from "../cib/problem.ts";
import { readConfiguration } from "../cib/shape.ts";
import type { Answer, Request } from "../cluster/requests.ts";
import { decode } from "../store/format.ts";

const Envelope = z.object({ id: z.string().max(128), who: z.string().max(256), wish: z.unknown() });

const Port = z.int().min(1).max(65_535);
const Site = z.strictObject({ host: z.string().regex(/^[\w.:-]{1,253}$/), storePort: Port, sentinelPort: Port });

const Wish = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("edit"), base: z.int(), configuration: z.unknown() }),
  z.strictObject({ type: z.literal("sync") }),
  z.strictObject({
    type: z.enum(["cleanup", "refresh"]),
    resources: z.array(z.string()).optional(),
    node: z.string().optional(),
  }),
  z.strictObject({ type: z.literal("fence"), node: z.string() }),
  z.strictObject({ type: z.literal("clearstate"), node: z.string(), timesUp: z.int() }),
  z.strictObject({
    type: z.literal("enrol"),
    ticket: z.string().max(128),
    name: NodeName,
    witness: z.literal(true).optional(),
    site: Site.optional(),
  }),
  z.strictObject({ type: z.literal("dismiss"), node: z.string() }),
  z.strictObject({ type: z.literal("locate"), site: Site }),
  z.strictObject({ type: z.literal("explain"), resource: z.string().optional() }),
]);

/** The request, or its refusal. Throws if there is not even an id to answer to. */
export function readRequest(text: string): Request | Answer {
  const { id, who, wish: unchecked } = Envelope.parse(decode(text, "a request"));
  const refuse = (reason: string): Answer => ({ id, outcome: { type: "refused", kind: "invalid", reason } });
  const { data: wish } = Wish.safeParse(unchecked);
  if (!wish) return refuse("The controller does not know this request. Upgrade systole on the nodes.");
  if (wish.type !== "edit") return { id, who, wish };
  const read = readConfiguration(wish.configuration);
  if ("problems" in read) return refuse(read.problems.map(formatProblem).join("\n"));
  return { id, who, wish: { ...wish, configuration: read.configuration } };
}
