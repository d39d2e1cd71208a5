// The bundles hold other people's packages, whose licences ask to travel with them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const IMPORTED_PACKAGE = /\b(?:from |import |import\()"((?:@[\w.-]+\/)?\w[\w.-]*)[/"]/g;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = "=".repeat(80);

/** The licence of every package that src/ imports, and of all that those depend on. */
export function licences(root) {
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  const paths = new Set(importedPackages(root).flatMap((name) => locate(packages, "", name) ?? []));
  for (const path of paths) {
    for (const name of Object.keys(packages[path].dependencies ?? {})) paths.add(locate(packages, path, name));
  }
  const sections = [...paths].sort().map((path) => sectionOn(join(root, path)));
  return ["The files in this directory hold code of the following packages.\n", ...sections].join("\n");
}

function importedPackages(root) {
  const sources = readdirSync(join(root, "src"), { recursive: true }).filter((path) => /\.tsx?$/.test(path));
  const texts = sources.map((path) => readFileSync(join(root, "src", path), "utf8"));
  return texts.flatMap((text) => [...text.matchAll(IMPORTED_PACKAGE)].map(([, name]) => name));
}

/** The lockfile's key for the package that Node would find from `importer`. */
function locate(packages, importer, name) {
  const levels = importer.split(/(?=\/node_modules\/)/);
  const bases = levels.map((_, index) => levels.slice(0, levels.length - index).join(""));
  return [...bases, ""].map((base) => join(base, "node_modules", name)).find((path) => path in packages);
}

function sectionOn(dir) {
  const { name, version, license, repository } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  const own = readdirSync(dir).filter((file) => LICENCE_FILE.test(file));
  // Where a package leaves its licence out, scripts/licences may have the one of its repository.
  const files = [...own.map((file) => join(dir, file)), join(import.meta.dirname, "licences", `${name}.txt`)];
  const texts = files.filter(existsSync).map((file) => readFileSync(file, "utf8").trim());
  const pointer = `It comes with no licence file. Its source is at ${repository?.url ?? repository}.`;
  const title = [name, version, license && `(${license})`].filter(Boolean).join(" ");
  return `${RULE}\n${title}\n${RULE}\n\n${texts.join("\n\n") || pointer}\n`;
}
