import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { SERVERS } from "./servers.ts";

const onPath = (program: string) =>
  (process.env.PATH ?? "").split(delimiter).some((dir) => existsSync(join(dir, program)));

const NEEDS = {
  root: () => process.getuid?.() === 0,
  namespaces: () =>
    ["ip", "nft", "nsenter", "redis-cli"].every(onPath) &&
    spawnSync("unshare", ["--net", "--mount", "--pid", "--fork", "nft", "add table bridge trial"]).status === 0,
  mounts: () => spawnSync("unshare", ["--mount", "true"]).status === 0,
  "loop devices": () => ["mkfs.ext4", "mkswap"].every(onPath) && spawnSync("losetup", ["--find"]).status === 0,
  podman: () => ["podman", "crun"].every(onPath),
  qemu: () => ["qemu-system-x86_64", "busybox", "cpio", "apt-get"].every(onPath),
  crm_simulate: () => onPath("crm_simulate") || existsSync("/usr/sbin/crm_simulate"),
  crmsh: () => existsSync("/usr/sbin/crm"),
  chromium: () => onPath("chromium"),
  promtool: () => onPath("promtool"),
  openssl: () => onPath("openssl"),
  zsh: () => onPath("zsh"),
  "systemd-analyze": () => onPath("systemd-analyze"),
  "redis-8": () => existsSync(SERVERS["redis-8"]),
  valkey: () => existsSync(SERVERS.valkey),
  ceph: () => ["ceph", "ceph-mon", "ceph-osd", "rbd"].every(onPath),
  postgresql: () => onPath("pg_createcluster") && existsSync("/usr/lib/postgresql/15/bin/pg_ctl"),
  "Debian's redis-server": () => existsSync("/etc/redis/redis.conf"),
  "pacemaker-resource-agents": () => existsSync("/usr/lib/ocf/resource.d/pacemaker/Stateful"),
  "cgroup v2": () => readFileSync("/proc/mounts", "utf8").includes(" cgroup2 rw"),
  ping: () => onPath("ping") && existsSync("/usr/lib/ocf/resource.d/pacemaker/ping"),
  "resource-agents": () => existsSync(join(process.env.OCF_ROOT ?? "/usr/lib/ocf", "resource.d/heartbeat/Dummy")),
};

/** What this machine lacks, in words. Empty if it has all. */
export function missingNeeds(...wanted: (keyof typeof NEEDS)[]): string {
  return wanted.filter((need) => !NEEDS[need]()).join(" and ");
}

/**
 * Skips the running test, or from a `before` hook its whole suite, unless this machine has what it needs.
 * CI installs everything, so there a missing need is a failure.
 */
export function needs(context: Mocha.Context, ...wanted: (keyof typeof NEEDS)[]): void {
  const missing = missingNeeds(...wanted);
  if (missing !== "") skipForLackOf(context, missing);
}

export function skipForLackOf(context: Mocha.Context, missing: string): void {
  if (process.env.CI === "true") throw new Error(`This test needs ${missing}, and nothing may be skipped in CI.`);

  // Titles are all that reaches the reporter from a parallel worker.
  aboutToBeSkipped(context).title += ` (needs ${missing})`;
  context.skip();
}

function aboutToBeSkipped(context: Mocha.Context): { title: string } {
  const running = context.runnable();
  if (running.type === "test") return running;
  return running.title.startsWith('"before each"') ? context.currentTest : running.parent;
}
