import { manifest, runAloud, SetupError } from "./shared.mjs";

// The flags overrule NODE_ENV=production, a user's own `omit`, and the -g or --dry-run of an npm that runs `prepare`.
// No package of ours needs its install script.
const INSTALL = [
  ...["ci", "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"],
  ...["--global=false", "--location=project", "--prefix=.", "--dry-run=false"],
];

/** Installs the npm packages, unless those in node_modules are the ones that the lockfile names. */
export function ensurePackages() {
  const wanted = Object.entries(manifest("package-lock.json").packages).filter(
    ([path, entry]) => path !== "" && (!entry.optional || isForThisMachine(entry)),
  );
  // npm writes its own record last, so an interrupted install has none.
  const isComplete = manifest("node_modules/.package-lock.json") !== undefined;
  if (isComplete && wanted.every(([path, { version }]) => manifest(`${path}/package.json`)?.version === version))
    return;

  console.error("Installing the npm packages...");
  if (!runAloud("npm", INSTALL)) {
    throw new SetupError("The npm packages could not be installed. Run: npm ci --include=dev");
  }
}

/** esbuild's program is an optional package, one for each kind of machine. */
function isForThisMachine({ os, cpu }) {
  return os?.includes(process.platform) && cpu?.includes(process.arch);
}
