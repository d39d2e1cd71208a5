import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isOlder, ROOT, runQuietly, SetupError } from "./shared.mjs";

const OLDEST_REDIS = "7.0";
/** Where src/servers looks when PATH has no redis-server. */
const HOME_IN_CLONE = join(ROOT, ".cache", "redis");
const WRAPPER = "redis-server";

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
  if (onPath === undefined) fetchRedis(HOME_IN_CLONE);
}

/** Leaves a working `redis-server` in `home`. It appears in one step, so that two who fetch at once see no half of one. */
export function fetchRedis(home) {
  const isThere = () => versionOf(join(home, WRAPPER)) !== undefined;
  if (isThere()) return;
  const draft = `${home}.${process.pid}`;
  for (const { name, fetch } of SOURCES) {
    console.error(`Fetching redis-server from ${name} into ${home}...`);
    try {
      mkdirAfresh(draft);
      writeWrapper(draft, fetch(draft));
      const version = parseVersion(runQuietly(join(draft, WRAPPER), ["--version"]));
      if (version === undefined || isOlder(version, OLDEST_REDIS))
        throw new SetupError(`version ${version} is too old`);
      if (isThere()) return;
      rmSync(home, { recursive: true, force: true });
      renameSync(draft, home);
      return;
    } catch (error) {
      if (!(error instanceof SetupError) && error.syscall === undefined) throw error;
      console.error(`  That did not work: ${error.message}`);
    } finally {
      if (existsSync(draft)) rmSync(draft, { recursive: true });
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
function unpackFromDebian(home) {
  const scratch = join(home, "apt");
  const debs = join(scratch, "debs");
  try {
    downloadDebs(debs, []);
  } catch {
    // The machine's package lists may be empty or stale, and only root could renew them.
    downloadDebs(debs, fetchPackageLists(scratch));
  }
  for (const deb of readdirSync(debs)) runQuietly("dpkg", ["-x", join(debs, deb), home]);
  rmSync(scratch, { recursive: true });

  const libraries = ["lib", "usr/lib"]
    .filter((dir) => existsSync(join(home, dir)))
    .flatMap((dir) => readdirSync(join(home, dir)).map((name) => `${dir}/${name}`))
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

function installFromCondaForge(home) {
  const downloads = join(home, "downloads");
  const where = ["--root-prefix", downloads, "--prefix", join(home, "conda")];
  runQuietly("micromamba", ["create", "--yes", ...where, "--override-channels", "-c", "conda-forge", "redis-server"]);
  rmSync(downloads, { recursive: true, force: true });
  return { program: "conda/bin/redis-server", libraries: [] };
}

/** The paths are relative to the wrapper, so that its directory can be moved. */
function writeWrapper(home, { program, libraries }) {
  const libraryPath = libraries.map((dir) => `\${0%/*}/${dir}`).join(":");
  const lines = ["#!/bin/sh", `export LD_LIBRARY_PATH="${libraryPath}"`, `exec "\${0%/*}/${program}" "$@"`];
  writeFileSync(join(home, WRAPPER), `${lines.join("\n")}\n`, { mode: 0o755 });
}

function mkdirAfresh(dir) {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true, mode: 0o755 });
}
