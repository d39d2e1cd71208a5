// Gets a fresh clone ready to run: npm packages, a redis-server and the build. It needs no root, changes nothing outside
// the project, and is quick and silent when all is there. Until the packages are in, only Node's own modules can be used.
import { ensurePackages } from "./setup/packages.mjs";
import { ensureRedis } from "./setup/redis.mjs";
import { isOlder, manifest, runAloud, SetupError } from "./setup/shared.mjs";

function checkMachine() {
  if (process.platform !== "linux") throw new SetupError(`systole runs on Linux, and this is ${process.platform}.`);
  const oldest = manifest("package.json").engines.node.replace(">=", "");
  if (isOlder(process.versions.node, oldest)) {
    throw new SetupError(`systole needs Node ${oldest} or later, and this is ${process.version}.`);
  }
}

try {
  checkMachine();
  ensurePackages();
  ensureRedis();
  if (!runAloud(process.execPath, ["scripts/build.mjs"])) process.exitCode = 1;
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
