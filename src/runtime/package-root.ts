import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

let root: string | undefined;

/** The directory of systole's package.json, whether this code runs from `src/` or from a bundle in `dist/`. */
export function packageRoot(): string {
  // The bundles are CommonJS and have `__dirname`; the sources are modules and have `import.meta`.
  root ??= nearestPackage(typeof __dirname === "string" ? __dirname : dirname(fileURLToPath(import.meta.url)));
  return root;
}

function nearestPackage(start: string): string {
  for (let dir = start; dir !== dirname(dir); dir = dirname(dir)) {
    if (existsSync(join(dir, "package.json"))) return dir;
  }
  throw new Error(`There is no package.json above ${start}. Install systole again.`);
}
