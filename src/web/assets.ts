// The files of the dashboard, as the build left them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../runtime/package-root.ts";

export interface Asset {
  readonly body: Uint8Array;
  readonly type: string;
}

/** A request's path is only ever looked up here, so that it cannot name another file. */
const FILES = new Map([
  ["/", { name: "index.html", type: "text/html; charset=utf-8" }],
  ["/main.js", { name: "main.js", type: "text/javascript; charset=utf-8" }],
  ["/main.css", { name: "main.css", type: "text/css; charset=utf-8" }],
  ["/icon.svg", { name: "icon.svg", type: "image/svg+xml" }],
]);

const loaded = new Map<string, Asset>();

/** "/" is the page. */
export function assetAt(path: string): Asset | undefined {
  const file = FILES.get(path);
  if (!file) return undefined;
  const asset = loaded.get(path) ?? {
    body: readFileSync(join(packageRoot(), "dist", "dashboard", file.name)),
    type: file.type,
  };
  loaded.set(path, asset);
  return asset;
}
