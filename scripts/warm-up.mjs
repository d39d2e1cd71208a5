// Runs the built command once, and writes V8's compiled code to the file named by the argument.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const { main, createCache } = createRequire(import.meta.url)("../dist/systole.cjs").load();
const dir = mkdtempSync(join(tmpdir(), "systole-warm-up-"));
try {
  await main(["status", "--dir", dir]);
} finally {
  rmSync(dir, { recursive: true });
}
writeFileSync(process.argv[2], createCache(), { mode: 0o644 });
