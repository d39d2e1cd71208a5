import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";

const RETRY_MS = 20;

/** Keeps two commands from doing the same `work` at `path`. The lock is an abstract socket, so it ends with its holder. */
export async function exclusively<T>(path: string, deadline: Deadline, work: () => Promise<T>): Promise<T> {
  const name = `\0systole-local-${createHash("sha256").update(path).digest("hex")}`;
  const lock = createServer((socket) => socket.destroy());
  for (;;) {
    try {
      await once(lock.listen(name), "listening");
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
    if (deadline.passed) {
      throw new SystoleError(
        "timeout",
        `${deadline.timedOut} waiting for another "systole local" to finish with ${path}.`,
      );
    }
    await sleep(RETRY_MS);
  }
  try {
    return await work();
  } finally {
    lock.close();
  }
}
