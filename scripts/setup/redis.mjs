import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isOlder, ROOT, runQuietly, SetupError } from "./shared.mjs";

const OLDEST_REDIS = "7.0";
const HOME = join(ROOT, ".cache", "redis");
/** Where src/servers looks when PATH has no redis-server. */
const WRAPPER = join(HOME, "redis-server");

const SOURCES = [
  { name: "Debian's packages", fetch: unpackFromDebian },
  { name: "conda-forge", fetch: installFromCondaForge },
];

/** Sees to it that there is a real redis-server: the one on PATH, or else a private copy under .cache/. */
export function ensureRedis() {
  const onPath = versionOf("redis-server");
  if (onPath !== undefined && isOlder(onPath, OLDEST_REDIS)) {
    throw new SetupError(
      `The redis-server on PATH is ${onPath}, and systole needs ${OLDEST_REDIS} or later. Upgrade it, or take it off PATH.`,
    );
  }
  if (onPath !== undefined || versionOf(WRAPPER) !== undefined) return;

  for (const { name, fetch } of SOURCES) {
    console.error(`Fetching redis-server from ${name} into ${relative(ROOT, HOME)}...`);
    try {
      mkdirAfresh(HOME);
      writeWrapper(fetch());
      const version = parseVersion(runQuietly(WRAPPER, ["--version"]));
      if (version === undefined || isOlder(version, OLDEST_REDIS))
        throw new SetupError(`version ${version} is too old`);
      return;
    } catch (error) {
      rmSync(HOME, { recursive: true, force: true });
      if (!(error instanceof SetupError)) throw error;
      console.error(`  That did not work: ${error.message}`);
    }
  }
  const sudo = process.getuid() === 0 ? "" : "sudo ";
  throw new SetupError(
    `No redis-server could be had. Run: ${sudo}apt-get update && ${sudo}apt-get install redis-server`,
  );
}

function versionOf(program) {
  try {
    return parseVersion(runQuietly(program, ["--version"]));
  } catch {
    return undefined;
  }
}

function parseVersion(banner) {
  return /\bv=([\d.]+)/.exec(banner)?.[1];
}

/** Downloading and unpacking need no root and start no service, as installing would. */
function unpackFromDebian() {
  const scratch = join(HOME, "apt");
  const debs = join(scratch, "debs");
  try {
    downloadDebs(debs, []);
  } catch {
    // The machine's package lists may be empty or stale, and only root could renew them.
    downloadDebs(debs, fetchPackageLists(scratch));
  }
  for (const deb of readdirSync(debs)) runQuietly("dpkg", ["-x", join(debs, deb), HOME]);
  rmSync(scratch, { recursive: true });

  const libraries = ["lib", "usr/lib"]
    .filter((dir) => existsSync(join(HOME, dir)))
    .flatMap((dir) => readdirSync(join(HOME, dir)).map((name) => `${dir}/${name}`))
    .filter((dir) => dir.includes("-linux-"));
  return { program: "usr/bin/redis-server", libraries };
}

/** redis-tools holds the program and redis-server the link to it; apt knows which libraries this machine lacks. */
function downloadDebs(dir, aptOptions) {
  mkdirAfresh(dir);
  const plan = runQuietly("apt-get", [
    ...aptOptions,
    "--simulate",
    "--no-install-recommends",
    "install",
    "redis-tools",
  ]);
  const libraries = [...plan.matchAll(/^Inst (lib\S+)/gm)].map(([, name]) => name);
  runQuietly("apt-get", [...aptOptions, "download", "redis-server", "redis-tools", ...libraries], dir);
}

/** Returns the options that make apt use these lists. */
function fetchPackageLists(dir) {
  mkdirSync(join(dir, "state/lists/partial"), { recursive: true });
  mkdirSync(join(dir, "cache/archives/partial"), { recursive: true });
  const settings = [`Dir::State=${dir}/state`, "Dir::State::status=/var/lib/dpkg/status", `Dir::Cache=${dir}/cache`];
  const options = settings.flatMap((setting) => ["-o", setting]);
  runQuietly("apt-get", [...options, "update"]);
  return options;
}

function installFromCondaForge() {
  const downloads = join(HOME, "downloads");
  const where = ["--root-prefix", downloads, "--prefix", join(HOME, "conda")];
  runQuietly("micromamba", ["create", "--yes", ...where, "--override-channels", "-c", "conda-forge", "redis-server"]);
  rmSync(downloads, { recursive: true, force: true });
  return { program: "conda/bin/redis-server", libraries: [] };
}

/** The paths are relative to the wrapper, so that the clone can be moved. */
function writeWrapper({ program, libraries }) {
  const libraryPath = libraries.map((dir) => `\${0%/*}/${dir}`).join(":");
  const lines = ["#!/bin/sh", `export LD_LIBRARY_PATH="${libraryPath}"`, `exec "\${0%/*}/${program}" "$@"`];
  writeFileSync(WRAPPER, `${lines.join("\n")}\n`, { mode: 0o755 });
}

function mkdirAfresh(dir) {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true, mode: 0o755 });
}
