// Bundles src/ into dist/. Does nothing when dist/ is up to date, and is safe to run while dist/ is in use.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const ROOT = dirname(import.meta.dirname);
const DIST = join(ROOT, "dist");

const COMMAND = { name: "cli.pack", entry: "src/cli/main.ts" };
const BUNDLES = {
  "daemon.cjs": "src/daemon/main.ts",
  "heartbeat.cjs": "src/daemon/heartbeat-thread.ts",
  "certificates.cjs": "src/servers/certificates.ts",
  "web.cjs": "src/web/server.ts",
  "library.cjs": "src/library/index.ts",
};
const SCRIPTS = "build.mjs compat-tool.sh dashboard.mjs declarations.mjs launcher.cjs licences.mjs pack.mjs".split(" ");
const BUILD_INPUTS = [
  ...["package.json", "package-lock.json", "tsconfig.json", "cib/configuration.schema.json"],
  ...SCRIPTS.map((name) => `scripts/${name}`),
];

/** A bundle that imports another bundle's entry loads that bundle, rather than holding a copy of it. */
const linkBundles = {
  name: "link-bundles",
  setup(build) {
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      const name = Object.keys(BUNDLES).find((name) => join(ROOT, BUNDLES[name]) === resolve(resolveDir, path));
      return name && kind !== "entry-point" ? { path: `./${name}`, external: true } : undefined;
    });
  },
};

// CommonJS starts faster than ESM, and only a script can use V8's code cache on Node 20.
// Only blanks and comments are dropped: a daemon keeps the text in memory, and stack traces should name our functions.
const ESBUILD_OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "cjs",
  minifyWhitespace: true,
  lineLimit: 200,
  supported: { "dynamic-import": false },
  define: {
    "import.meta.url": "importMetaUrl",
    "import.meta.dirname": "__dirname",
    "import.meta.filename": "__filename",
  },
  banner: { js: '"use strict";\nconst importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
  plugins: [linkBundles],
  logLevel: "warning",
  write: false,
};

function hashOf(parts) {
  return parts
    .reduce((hash, part) => hash.update(part).update("\0"), createHash("sha256"))
    .digest("hex")
    .slice(0, 20);
}

function hashInputs() {
  const sources = readdirSync(join(ROOT, "src"), { recursive: true }).map((path) => join("src", path));
  const files = [...BUILD_INPUTS, ...sources.sort()].filter((path) => statSync(join(ROOT, path)).isFile());
  return hashOf([process.version, ...files.flatMap((path) => [path, readFileSync(join(ROOT, path))])]);
}

/** Each is a file of its own, as a package cannot hold links. */
function compatTools() {
  const dir = join(ROOT, "src/compat/tools");
  // `crm` is the command itself under another name, and lives in src/cli/shell.
  return ["crm", ...readdirSync(dir)].map((file) => `compat/${basename(file, ".ts")}`);
}

/** Each output says itself what it was built from, so one that an interrupted or parallel build left is noticed. */
function isUpToDate(stamp) {
  const hasStamp = (file) => existsSync(file) && readFileSync(file, "latin1").startsWith(stamp);
  const stamped = [...Object.keys(BUNDLES), COMMAND.name];
  const copied = ["systole.cjs", ...compatTools()];
  return copied.every((name) => existsSync(join(DIST, name))) && stamped.every((name) => hasStamp(join(DIST, name)));
}

/** `write` fills a temporary file, which then takes the output's place in one step. */
function publish(name, write) {
  const draft = join(DIST, `.${basename(name)}.${process.pid}`);
  write(draft);
  renameSync(draft, join(DIST, name));
}

/** esbuild leaves comments and regular expressions unescaped, and one wide character doubles a source in memory. */
function toAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

async function bundle(name, stamp) {
  const esbuild = await import("esbuild");
  const { outputFiles } = await esbuild.build({ ...ESBUILD_OPTIONS, entryPoints: [BUNDLES[name]] });
  const code = toAscii(outputFiles[0].text);
  publish(name, (file) => writeFileSync(file, `${stamp}\n${code}`, { mode: 0o644 }));
}

async function packCommand(stamp) {
  const { pack } = await import("./pack.mjs");
  const bytes = await pack(stamp, { ...ESBUILD_OPTIONS, entryPoints: [COMMAND.entry] }, toAscii);
  publish(COMMAND.name, (file) => writeFileSync(file, bytes, { mode: 0o644 }));
}

async function buildDashboard() {
  const { dashboardFiles } = await import("./dashboard.mjs");
  mkdirSync(join(DIST, "dashboard"), { recursive: true, mode: 0o755 });
  for (const [name, bytes] of await dashboardFiles(ROOT)) {
    publish(`dashboard/${name}`, (file) => writeFileSync(file, bytes, { mode: 0o644 }));
  }
}

async function describeBundles() {
  const [{ declarationFiles }, { licences }] = await Promise.all([
    import("./declarations.mjs"),
    import("./licences.mjs"),
  ]);
  for (const [name, text] of [...declarationFiles(ROOT), ["LICENSES.txt", licences(ROOT)]]) {
    publish(name, (file) => writeFileSync(file, text, { mode: 0o644 }));
  }
}

async function build() {
  const stamp = `// inputs ${hashInputs()}`;
  if (isUpToDate(stamp)) return;

  mkdirSync(join(DIST, "compat"), { recursive: true, mode: 0o755 });
  const launcher = readFileSync(join(ROOT, "scripts/launcher.cjs"));
  publish("systole.cjs", (file) => writeFileSync(file, launcher, { mode: 0o755 }));
  const tool = readFileSync(join(ROOT, "scripts/compat-tool.sh"));
  for (const name of compatTools()) publish(name, (file) => writeFileSync(file, tool, { mode: 0o755 }));

  // The stamped outputs come last, and so vouch for these too.
  await buildDashboard();
  await describeBundles();
  const results = await Promise.allSettled([
    packCommand(stamp),
    ...Object.keys(BUNDLES).map((name) => bundle(name, stamp)),
  ]);
  const failure = results.find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}

try {
  await build();
} catch (error) {
  if (error.code === "ERR_MODULE_NOT_FOUND") console.error("The build needs its packages. Run: npm ci --include=dev");
  // esbuild has printed its own errors, with their lines.
  else console.error(error.errors ? "The build failed." : `The build failed: ${error.message}`);
  process.exitCode = 1;
}
