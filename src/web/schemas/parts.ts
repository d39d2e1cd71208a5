import * as z from "zod";

export const Texts = z.array(z.string()).readonly();
export const Time = z.string().meta({ format: "date-time" });
export const Ending = z.enum(["exited", "timeout", "missing"]).describe("`missing`: the agent could not be launched.");

/** Present and true, or absent. */
export function flag(meaning: string): z.ZodOptional<z.ZodLiteral<true>> {
  return z.literal(true).optional().describe(meaning);
}
