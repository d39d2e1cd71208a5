import { build, type Plugin } from "esbuild";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Rule } from "./rules.ts";

const ROOT = join(import.meta.dirname, "..", "..");

export type Simulator = typeof import("./batch.ts");

let dir: string | undefined;
let bundles = 0;

/** Bundles the simulator with the shipped code, less one rule if given, and returns the file. No source is changed. */
export async function bundleSimulator(without?: Rule): Promise<string> {
  if (dir === undefined) {
    const made = (dir = mkdtempSync(join(tmpdir(), "systole-simulator-")));
    process.on("exit", () => rmSync(made, { recursive: true, force: true }));
  }
  const outfile = join(dir, `${++bundles}.cjs`);
  const entryPoints = [join(import.meta.dirname, "batch.ts")];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    platform: "node",
    logLevel: "error",
    plugins: without ? [removal(without)] : [],
  });
  return outfile;
}

/** The rule's files as they would be without it, by path. Throws unless each of its texts stands exactly once. */
export function sourcesWithout({ name, cuts }: Rule): Map<string, string> {
  const sources = new Map<string, string>();
  for (const { file, text, instead } of cuts) {
    const path = join(ROOT, file);
    const tokens = text.match(/\w+|\S/g) ?? [];
    const anyLayout = new RegExp(tokens.map((token) => token.replace(/\W/g, "\\$&")).join("\\s*"), "g");
    const source = sources.get(path) ?? readFileSync(path, "utf8");
    const places = source.match(anyLayout)?.length ?? 0;
    if (places !== 1) throw new Error(`The rule "${name}" stands ${places} times in ${file}. Update rules.ts.`);
    sources.set(
      path,
      source.replace(anyLayout, () => instead),
    );
  }
  return sources;
}

function removal(rule: Rule): Plugin {
  const sources = sourcesWithout(rule);
  return {
    name: "remove-rule",
    setup(plugin) {
      plugin.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        sources.has(path) ? { contents: sources.get(path), loader: "ts" } : undefined,
      );
    },
  };
}
