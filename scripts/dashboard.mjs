// Bundles the dashboard for the browser. src/web/assets.ts serves what this makes.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const COPIED = ["index.html", "icon.svg"];

/** The files of the page, as pairs of a name and its bytes. */
export async function dashboardFiles(root) {
  const source = join(root, "src/dashboard");
  const { outputFiles } = await build({
    absWorkingDir: source,
    entryPoints: ["main.tsx", "styles/main.css"],
    entryNames: "[name]",
    outdir: "out",
    bundle: true,
    format: "esm",
    // The first of each that has light-dark() and AbortSignal.any().
    target: ["chrome123", "firefox124", "safari17.5"],
    // Stated here, since esbuild reads no tsconfig.json of a package that lies under node_modules.
    jsx: "automatic",
    jsxImportSource: "preact",
    minify: true,
    logLevel: "warning",
    write: false,
  });
  return [
    ...outputFiles.map(({ path, contents }) => [basename(path), contents]),
    ...COPIED.map((name) => [name, readFileSync(join(source, name))]),
  ];
}
