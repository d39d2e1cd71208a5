import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

const made: string[] = [];

process.on("exit", () => {
  for (const dir of made) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
});

// Mocha ends its parallel workers with SIGTERM, and death by a signal would skip the handlers of "exit".
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
  process.once(signal, () => process.exit(128 + constants.signals[signal]));
}

/** A new, empty directory that is removed when this process exits. */
export function tempDir(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "systole-")));
  made.push(dir);
  return dir;
}
