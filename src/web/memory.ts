// Whether a node serves the dashboard, and where. It outlasts restarts.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { replacePrivateFile } from "../system/private-files.ts";
import type { SiteOptions } from "./site.ts";

const FORMAT = 1;

export function hasSite(dir: string): boolean {
  return existsSync(pathIn(dir));
}

/** `false` forgets it. */
export function rememberSite(dir: string, site: SiteOptions | false): void {
  if (site) replacePrivateFile(pathIn(dir), `${JSON.stringify({ format: FORMAT, ...site })}\n`);
  else rmSync(pathIn(dir), { force: true });
}

/** The server judges the values, as it does those that are typed. */
export function recallSite(dir: string): Record<string, string> {
  try {
    const stored = JSON.parse(readFileSync(pathIn(dir), "utf8").trim()) as SiteOptions & { format?: number };
    if (stored.format !== FORMAT) throw new Error("it has a format that this release does not know");
    const names = ["listen", "cert", "key", "proxy"] as const;
    return Object.fromEntries(names.flatMap((name) => (stored[name] === undefined ? [] : [[name, stored[name]]])));
  } catch (error) {
    const remedy = "Start the node with --web or --no-web.";
    throw new Error(`Cannot read ${pathIn(dir)}: ${messageOf(error)}. ${remedy}`, { cause: error });
  }
}

function pathIn(dir: string): string {
  return join(dir, "web.json");
}
