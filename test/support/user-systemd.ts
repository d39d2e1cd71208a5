// A real systemd that can touch nothing: a user instance, run by nobody, with a control group and units of its own.
import { execFileSync, spawn } from "node:child_process";
import {
  chmodSync,
  chownSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { until } from "./until.ts";

const NOBODY = 65534;
const AS_NOBODY = `setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups`;

export async function startUserSystemd(units: Record<string, string>) {
  const dir = mkdtempSync(join(tmpdir(), "systole-systemd-"));
  const [unitDir, dropInDir, runtimeDir, binDir] = ["units", "drop-ins", "runtime", "bin"].map((name) =>
    join(dir, name),
  );
  const hierarchy = /^\S+ (\S+) cgroup2 /m.exec(readFileSync("/proc/mounts", "utf8"))[1];
  const group = join(hierarchy, basename(dir));
  for (const made of [unitDir, dropInDir, runtimeDir, binDir, group]) mkdirSync(made);
  for (const owned of [dir, runtimeDir, group, join(group, "cgroup.procs")]) chownSync(owned, NOBODY, NOBODY);
  for (const shared of [dir, unitDir, dropInDir]) chmodSync(shared, 0o755);

  const targets = { "default.target": "[Unit]", "basic.target": "[Unit]", "shutdown.target": "[Unit]" };
  for (const [name, text] of Object.entries({ ...targets, ...units }))
    writeFileSync(join(unitDir, name), `${text.replaceAll("$DIR", dir)}\n`);
  const asUser = `${AS_NOBODY} env -i HOME=${dir} XDG_RUNTIME_DIR=${runtimeDir} SYSTEMD_UNIT_PATH=${dropInDir}:${unitDir}`;
  const systemctl = join(binDir, "systemctl");
  writeFileSync(systemctl, `#!/bin/sh\nexec ${asUser} /bin/systemctl --user "$@"\n`, { mode: 0o755 });

  const script = `set -e
    echo $$ >${group}/cgroup.procs
    mount --bind ${hierarchy} /sys/fs/cgroup
    mount -t tmpfs tmpfs /run
    mkdir -p /run/systemd/system
    exec ${asUser} SYSTEMD_GENERATOR_PATH=${dir}/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=${dir}/none /lib/systemd/systemd --user`;
  spawn("unshare", ["--mount", "sh", "-c", script], { stdio: ["ignore", "ignore", "inherit"] });
  const ask = (...args: string[]) => execFileSync(systemctl, args, { encoding: "utf8", stdio: "pipe" }).trim();

  async function stop() {
    writeFileSync(join(group, "cgroup.kill"), "1");
    await until("systemd to end", () => readFileSync(join(group, "cgroup.events"), "utf8").includes("populated 0"));
    const inner = readdirSync(group, { recursive: true, withFileTypes: true }).filter((entry) => entry.isDirectory());
    for (const path of [group, ...inner.map((entry) => join(entry.parentPath, entry.name))].sort().reverse())
      rmdirSync(path);
    rmSync(dir, { recursive: true });
  }

  try {
    await until("systemd to answer", () => ask("is-active", "default.target") === "active");
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    dir,
    dropInDir,
    ask,
    stop,
    property: (unit: string, name: string) => ask("show", unit, "--value", `--property=${name}`),
    env: { PATH: `${binDir}:${process.env.PATH}`, SYSTOLE_SYSTEMD_DIR: dropInDir },
  };
}
