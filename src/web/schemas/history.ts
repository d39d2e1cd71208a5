import * as z from "zod";
import { Ending, Texts, Time } from "./parts.ts";
import { DrainEnding } from "./status.ts";

const Seen = z.object({
  at: Time.describe("By the clock of `node`."),
  node: z.string().describe("The node that saw it."),
  change: z.string().optional().describe("The id of the change that it is part of."),
});

export const HistoryEntry = z
  .discriminatedUnion("type", [
    Seen.extend({
      type: z.literal("operation"),
      resource: z.string(),
      action: z.string(),
      ok: z.boolean(),
      tookMs: z.number(),
      why: z.string(),
      ending: Ending,
      rc: z.number(),
      exitReason: z.string().optional(),
      failure: z.string().optional().describe("If it failed, the id of the change that recovers from that."),
    }),
    Seen.extend({
      type: z.literal("fence"),
      target: z.string(),
      device: z.string(),
      action: z.enum(["off", "reboot", "on"]),
      level: z.number().optional(),
      ok: z.boolean(),
      why: z.string(),
      error: z.string().optional(),
    }),
    Seen.extend({
      type: z.literal("member"),
      member: z.string(),
      state: z.enum(["up", "condemned", "away", "down", "joined", "removed"]),
      silentMs: z.number().optional().describe("For how long it had not been heard, if it was lost."),
      why: z.string(),
    }),
    Seen.extend({
      type: z.literal("ticket"),
      ticket: z.string(),
      state: z.enum(["granted", "revoked", "standby", "active"]),
    }),
    Seen.extend({
      type: z.literal("window"),
      window: z.string(),
      target: z.string(),
      state: z.enum(["opened", "hindered", "closed"]),
      why: z.string(),
    }),
    Seen.extend({
      type: z.literal("drain"),
      member: z.string(),
      state: z.enum(["begun", "evicting", "forcing", ...DrainEnding.options]),
      why: z.string(),
    }),
    Seen.extend({
      type: z.literal("lock"),
      volume: z.string(),
      resource: z.string(),
      who: z.string(),
      locks: Texts,
      ok: z.boolean(),
      error: z.string().optional(),
    }),
    Seen.extend({ type: z.literal("controller"), term: z.number() }),
    Seen.extend({ type: z.literal("clock"), byMs: z.number() }),
    Seen.extend({ type: z.literal("configuration"), version: z.number(), who: z.string(), changes: Texts }),
  ])
  .meta({ id: "HistoryEntry" });
export type HistoryEntry = z.infer<typeof HistoryEntry>;

export const History = z.object({ entries: z.array(HistoryEntry).readonly().describe("Oldest first.") });
export type History = z.infer<typeof History>;
