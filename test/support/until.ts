import { setTimeout as sleep } from "node:timers/promises";

type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

/**
 * Polls until `check` gives something truthy, and returns that. A check that throws counts as "not yet", so it may
 * hold assertions; if time runs out, its last error is part of the failure.
 */
export async function until<T>(
  description: string,
  check: () => T | Promise<T>,
  timeoutMs = 30_000,
): Promise<Truthy<T>> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 5; ; pauseMs = Math.min(pauseMs * 1.5, 100)) {
    let lastError: unknown;
    try {
      const value = await check();
      if (value) return value as Truthy<T>;
    } catch (error) {
      lastError = error;
    }
    if (performance.now() > deadline) {
      const detail = lastError instanceof Error ? `: ${lastError.message}` : "";
      throw new Error(`Waited ${timeoutMs} ms in vain for: ${description}${detail}`, { cause: lastError });
    }
    await sleep(pauseMs);
  }
}
