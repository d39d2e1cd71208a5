import { readFileSync } from "node:fs";

/** A random UUID. Asking the kernel takes microseconds, and loading `node:crypto` a tenth as long as starting Node. */
export function uniqueId(): string {
  try {
    return readFileSync("/proc/sys/kernel/random/uuid", "latin1").trim();
  } catch {
    return crypto.randomUUID();
  }
}
