import * as z from "zod";
import { HistoryEntry } from "./history.ts";
import { Status } from "./status.ts";

/** The data of each server-sent event, by the event's name. */
export const Events = z.object({
  status: Status,
  history: z.array(HistoryEntry).readonly().describe("The entries that are new, oldest first."),
  lost: z.object({ message: z.string() }).describe("The cluster cannot be seen. The next `status` ends that."),
  ping: z.object({}).describe("Sent every 2 s, so that silence can be told from calm."),
});
export type Events = z.infer<typeof Events>;
