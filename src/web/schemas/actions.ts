import * as z from "zod";
import { Texts } from "./parts.ts";

export const Name = z.string().min(1).max(512);

const resource = Name.describe("A primitive, a group, a clone or a tag.");

export const Action = z
  .discriminatedUnion("type", [
    z.strictObject({ type: z.enum(["start", "stop", "cleanup", "clear"]), resource }),
    z.strictObject({
      type: z.literal("move"),
      resource,
      node: Name.optional().describe("Without it, away from where it runs."),
    }),
    z.strictObject({ type: z.enum(["standby", "online", "drain", "uncordon"]), node: Name }),
  ])
  .meta({ id: "Action", description: "What `systole resource TYPE` or `systole node TYPE` does." });
export type Action = z.infer<typeof Action>;

export const PlanStep = z.object({
  action: z
    .string()
    .describe("Such as `stop`, `start`, `promote` or `fence`. In a drain: `move`, `stop` or `stay`, and no other."),
  resource: z.string().optional(),
  node: z.string().optional(),
  to: z.string().optional().describe("Where it goes, in a drain or a live migration."),
  text: z.string().describe("The step in words, with its reason."),
});
export type PlanStep = z.infer<typeof PlanStep>;

export const Plan = z.object({
  version: z.number().describe("Of the configuration that was planned on. Send it with the action."),
  changes: Texts.describe("To the configuration."),
  steps: z.array(PlanStep).readonly().describe("In an order in which they could run."),
  warnings: Texts,
  obstacles: Texts.describe("With any, the action would be refused."),
});
export type Plan = z.infer<typeof Plan>;

export const Order = z.strictObject({
  action: Action,
  version: z.int().min(0).optional().describe("Refuse the action unless the configuration still has this version."),
});
export type Order = z.infer<typeof Order>;

export const Accepted = z.object({
  version: z.number().describe("Of the configuration, as the action left it."),
  changes: Texts,
  change: z.string().optional().describe("The id under which the history and the logs show what comes of it."),
});
export type Accepted = z.infer<typeof Accepted>;
