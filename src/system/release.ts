import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../runtime/package-root.ts";

let release: string | undefined;

/** This systole's version. It is read once, since an upgrade replaces the package under a running daemon. */
export function thisRelease(): string {
  release ??= (JSON.parse(readFileSync(join(packageRoot(), "package.json"), "utf8")) as { version: string }).version;
  return release;
}
