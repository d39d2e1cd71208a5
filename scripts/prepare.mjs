// npm runs this before it packs, after `npm ci`, and in its temporary clone when it installs from a git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { ensurePackages } from "./setup/packages.mjs";
import { manifest, ROOT, runAloud, SetupError } from "./setup/shared.mjs";

/**
 * For `npm install -g git+…`, npm prepares the clone with an install that inherits -g. That links the clone into the
 * global directory. npm then unpacks the package through the link, and deletes the clone. A directory in the link's
 * place keeps it. The links of `npm link` and `npm install -g .` are meant, and stay.
 */
function replaceLinkToTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global_prefix: prefix } = process.env;
  if (!isGitInstall || !prefix) return;
  const target = join(prefix, "lib", "node_modules", manifest("package.json").name);
  if (!lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (!existsSync(target) || realpathSync(target) !== realpathSync(ROOT)) return;
  unlinkSync(target);
  mkdirSync(target);
}

try {
  ensurePackages();
  if (runAloud(process.execPath, ["scripts/build.mjs"])) replaceLinkToTemporaryClone();
  else process.exitCode = 1;
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
