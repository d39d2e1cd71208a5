// The machine's own node as a systemd service.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SystoleError } from "../client/errors.ts";
import { identityPath } from "../daemon/founding.ts";
import { daemonCommand, type Service } from "./service.ts";

const UNIT = "systole.service";
const HEADER = '# Written by systole, which keeps it up to date. Make changes with "systemctl edit systole".';
const SYSTEMCTL_TIMEOUT_MS = 120_000;

export function isSystemdRunning(): boolean {
  return existsSync("/run/systemd/system");
}

export function unitText(dir: string): string {
  return `${HEADER}
[Unit]
Description=systole cluster resource manager
ConditionPathExists=${identityPath(dir).replaceAll("%", "%%")}
# At shutdown the order is reversed, so resources move away while the network and their storage are still there.
Wants=network-online.target resource-agents-deps.target
After=network-online.target resource-agents-deps.target time-sync.target remote-fs.target dbus.service
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=${daemonCommand(dir).map(quote).join(" ")}
EnvironmentFile=-/etc/default/systole
# Services and the store share this control group. They outlive the daemon, and the next one adopts them.
KillMode=process
OOMPolicy=continue
TasksMax=infinity
# Soon enough to be back within node-timeout.
Restart=on-failure
RestartSec=200ms
# A newer format, a corrupt ledger, a dismissed node: no restart mends these.
RestartPreventExitStatus=78
# A clean stop lasts as long as the resources take to move. Cut short, it ends in a fence.
TimeoutStopSec=30min

[Install]
WantedBy=multi-user.target
`;
}

function quote(word: string): string {
  const escaped = word.replace(/[%$]/g, "$&$&");
  return /^[\w./-]+$/.test(word) ? word : JSON.stringify(escaped);
}

export class SystemdService implements Service {
  readonly #dir: string;
  readonly #unitPath: string;
  readonly #systemctl: string;

  constructor(dir: string, { unitDir, systemctl } = { unitDir: "/etc/systemd/system", systemctl: "systemctl" }) {
    this.#dir = dir;
    this.#unitPath = join(unitDir, UNIT);
    this.#systemctl = systemctl;
  }

  enable(): void {
    this.#install();
    this.#order("enable", UNIT);
  }

  disable(): void {
    if (!existsSync(this.#unitPath)) return;
    this.#order("disable", UNIT);
    this.#succeeds("reset-failed", UNIT);
  }

  start(): void {
    this.#install();
    this.#order("start", UNIT);
  }

  /** Also ends a round of restarts. The caller does the waiting, by its own deadline. */
  stop(): void {
    if (existsSync(this.#unitPath)) this.#order("stop", "--no-block", UNIT);
  }

  failure(): string | undefined {
    return this.#succeeds("is-active", "--quiet", UNIT) ? undefined : 'See "journalctl -u systole" for the reason.';
  }

  /** A unit without our header is the operator's. Ours names Node and systole by paths that an upgrade may change. */
  #install(): void {
    const [wanted, present] = [unitText(this.#dir), existsSync(this.#unitPath) && readFileSync(this.#unitPath, "utf8")];
    if (present === wanted || (present && !present.startsWith(HEADER))) return;
    writeFileSync(this.#unitPath, wanted, { mode: 0o644, flush: true });
    this.#order("daemon-reload");
  }

  #succeeds(...args: string[]): boolean {
    return spawnSync(this.#systemctl, args, { stdio: "ignore", timeout: SYSTEMCTL_TIMEOUT_MS }).status === 0;
  }

  #order(...args: string[]): void {
    const { status, error, stderr } = spawnSync(this.#systemctl, args, {
      encoding: "utf8",
      timeout: SYSTEMCTL_TIMEOUT_MS,
    });
    if (status === 0) return;
    throw new SystoleError("failed", `"systemctl ${args.join(" ")}" failed: ${error?.message ?? stderr.trim()}`);
  }
}
