import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** The directory of a node or a local cluster: the one given, else `SYSTOLE_DIR`, else the user's default. */
export function resolveDir(given?: string, env: NodeJS.ProcessEnv = process.env): string {
  const chosen = given ?? env.SYSTOLE_DIR;
  if (chosen !== undefined && chosen !== "") return resolve(chosen);
  if (process.getuid?.() === 0) return "/var/lib/systole";
  const stateHome = env.XDG_STATE_HOME ?? "";
  return join(isAbsolute(stateHome) ? stateHome : join(homedir(), ".local", "state"), "systole");
}
