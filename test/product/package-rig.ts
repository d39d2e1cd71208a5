// A copy of the working tree to pack and install from, and users to run the result. The checkout's own dist/ and the
// machine's global directory are never touched.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { packageRoot } from "../../src/runtime/package-root.ts";

const NOT_IN_A_CLONE = [".cache", ".git", "dist", "node_modules"];
const NOBODY = 65534;
/** What an npm above us, or a cluster of the developer's, would pass on. */
const NOT_INHERITED = /^(npm_(?!config_(registry|cache)$)|SYSTOLE_|XDG_|NODE_|INIT_CWD$)/;
const QUIET_NPM = { npm_config_audit: "false", npm_config_update_notifier: "false" };

export class User {
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly #ids: { uid?: number; gid?: number };

  constructor(home: string, env: NodeJS.ProcessEnv, uid?: number) {
    mkdirSync(home, { recursive: true });
    if (uid !== undefined) chownSync(home, uid, uid);
    const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
    const PATH = process.env.PATH.split(delimiter).filter((dir) => !dir.includes("node_modules"));
    this.home = home;
    this.env = { ...Object.fromEntries(inherited), PATH: PATH.join(delimiter), ...QUIET_NPM, ...env };
    this.#ids = { uid, gid: uid };
  }

  spawn = (program: string, args: string[], { cwd = this.home, env = {} } = {}) =>
    spawn(program, args, { cwd, env: { ...this.env, ...env }, ...this.#ids });

  run = async (...call: Parameters<User["spawn"]>) => {
    const child = this.spawn(...call);
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { code, stdout, stderr };
  };

  /** Gives standard output, and throws unless the program exits 0. */
  ok = async (...call: Parameters<User["spawn"]>) => {
    const { code, stdout, stderr } = await this.run(...call);
    if (code !== 0) throw new Error(`"${call[0]} ${call[1].join(" ")}" exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  };
}

/** Whoever runs the tests, with their own settings for npm, and a global directory in the sandbox. */
export function installer(sandbox: string, name: string) {
  const prefix = join(sandbox, name);
  const env = {
    npm_config_prefix: prefix,
    npm_config_prefer_offline: "true",
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  };
  return Object.assign(new User(prefix, env), { prefix });
}

/** Under root, another user, who owns nothing but a new home. `prefix` is where their `systole` is installed. */
export function operator(sandbox: string, name: string, prefix: string) {
  chmodSync(sandbox, 0o755);
  const home = join(sandbox, name);
  const user = new User(
    home,
    { HOME: home, npm_config_cache: join(home, ".npm") },
    process.getuid() === 0 ? NOBODY : undefined,
  );
  user.env.PATH = [join(prefix, "bin"), user.env.PATH].join(delimiter);
  return Object.assign(user, { systole: (...args: string[]) => user.ok("systole", args) });
}

/** A repository with one commit, which holds the working tree as it is now. */
export async function snapshot(sandbox: string): Promise<string> {
  const dir = join(sandbox, "repository");
  const filter = (path: string) => !NOT_IN_A_CLONE.includes(relative(packageRoot(), path));
  cpSync(packageRoot(), dir, { recursive: true, filter, verbatimSymlinks: true });
  const git = (...args: string[]) =>
    new User(dir, {}).ok("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args]);
  await git("init");
  await git("add", ".");
  await git("commit", "--no-gpg-sign", "--message", "Snapshot");
  return dir;
}

/** A directory for PATH with the system's programs, but for those that match. */
export function programsWithout(dir: string, unwanted: RegExp): string {
  mkdirSync(dir);
  const sources = ["/bin", "/usr/bin", dirname(process.execPath)];
  const programs = new Map(sources.flatMap((source) => readdirSync(source).map((name) => [name, join(source, name)])));
  for (const [name, path] of programs) if (!unwanted.test(name)) symlinkSync(path, join(dir, name));
  return dir;
}
