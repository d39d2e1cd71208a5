// A temporary directory for local machines, which are ended and removed however the test run ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const FENCE_LOCAL = fileURLToPath(new URL("../../agents/fence_local", import.meta.url));

// It acts when its input closes, which the kernel sees to even if mocha is killed.
const JANITOR = `
  read -r _
  find "$1" -name machine -type f | sort | while IFS= read -r file; do
    machine=\${file%/machine}
    "$0" --dir "\${machine%/*}" --plug "\${machine##*/}" --action kill
  done
  rm -rf "$1"`;

export interface Sandbox {
  readonly dir: string;
  /** Ends every machine anywhere under `dir`, and removes it. Safe to repeat. */
  remove(): Promise<void>;
}

export function createSandbox(): Sandbox {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "systole-test-")));
  const janitor = spawn("sh", ["-c", JANITOR, FENCE_LOCAL, dir], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const done = once(janitor, "exit");
  janitor.unref();
  (janitor.stdin as Socket).unref();
  return {
    dir,
    async remove() {
      janitor.ref();
      janitor.stdin.end();
      await done;
    },
  };
}
