import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageRoot } from "../../src/runtime/package-root.ts";
import { tempDir } from "../support/temp.ts";

const SOURCES = {
  "src/cli/main.ts": `
    export async function main([command]: string[]): Promise<number> {
      if (command === "daemon") console.log((await import("../daemon/main.ts")).whereAmI());
      if (command === "never") await new Promise(() => undefined);
      return command === "code" ? 41 : 0;
    }`,
  "src/daemon/main.ts": "export const whereAmI = () => import.meta.url;",
  "src/daemon/heartbeat-thread.ts": "export {};",
  "src/servers/certificates.ts": "export {};",
  "src/web/server.ts": "export {};",
  "src/library/index.ts": "export {};",
  "src/library/api.d.ts": "export {};",
  "scripts/dashboard.mjs": "export const dashboardFiles = () => [];",
  "src/compat/tools/cibadmin.ts": "export {};",
};

/** A project with our scripts, settings and packages, but a few lines for its source, so that it builds in no time. */
export function miniature() {
  const dir = join(tempDir(), "a clone");
  const path = (name: string) => join(dir, name);
  const write = (name: string, text: string) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text, { mode: 0o755 });
  };
  const node = (args: string[], env = {}) => {
    const { NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
    return spawnSync(process.execPath, args, { cwd: dir, env: { ...inherited, ...env }, encoding: "utf8" });
  };

  const support = ["needs.ts", "servers.ts", "reporter.cjs"].map((name) => `test/support/${name}`);
  for (const name of [
    "scripts",
    "cib",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    ".mocharc.json",
    ...support,
  ]) {
    cpSync(join(packageRoot(), name), path(name), { recursive: true });
  }
  for (const [name, text] of Object.entries(SOURCES)) write(name, text);
  symlinkSync(join(packageRoot(), "node_modules"), path("node_modules"));
  return { path, write, node };
}
