import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const made: string[] = [];

process.on("exit", () => {
  for (const dir of made) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
});

/** A new, empty directory that is removed when this process exits. */
export function tempDir(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "systole-")));
  made.push(dir);
  return dir;
}
