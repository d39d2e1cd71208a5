import type { StoreAddress } from "./address.ts";
import { Connection } from "./connection.ts";
import { Keys } from "./keys.ts";

const COMMAND_TIMEOUT_MS = 3000;

/** Removes all that the members have told each other, and the versions that they kept. The history stays. */
export async function forgetMembers(address: StoreAddress): Promise<void> {
  const { notices, index, heartbeats, arrivals, requests, editions, audit } = new Keys(address.cluster);
  const connection = new Connection(address, COMMAND_TIMEOUT_MS);
  try {
    await connection.attempted();
    await connection.use((redis) => redis.del(notices, index, heartbeats, arrivals, requests, editions, audit));
  } finally {
    connection.close();
  }
}
