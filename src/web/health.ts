import { z } from "zod";
import type { Client } from "../client/client.ts";
import { messageOf } from "../system/errors.ts";

export const Health = z.object({ status: z.enum(["ok", "degraded", "down"]), problems: z.array(z.string()) });
export type Health = z.infer<typeof Health>;

export async function healthOf(client: Client): Promise<Health> {
  try {
    const { quorum } = await client.status();
    return quorum ? { status: "ok", problems: [] } : { status: "down", problems: ["The cluster has no quorum."] };
  } catch (error) {
    return { status: "down", problems: [messageOf(error)] };
  }
}
