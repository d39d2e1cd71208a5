import { join } from "node:path";
import { packageRoot } from "../runtime/package-root.ts";

/** Where the build puts the stand-ins for Pacemaker's tools. */
export function compatDir(): string {
  return join(packageRoot(), "dist", "compat");
}
