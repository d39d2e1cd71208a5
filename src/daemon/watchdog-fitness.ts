// Whether a device would reset the machine in time. Node has no ioctl, so sysfs tells the settings and wdctl changes them.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { formatDuration, SECOND_MS } from "../cib/values.ts";
import type { WatchdogTerms } from "../cluster/ledger.ts";

/** The numbers of /dev/watchdog, which is another name for the first device. */
const FIRST_DEVICE = "10:130";
/** WDIOF_MAGICCLOSE. A driver without it stops counting when the daemon dies. */
const MAGIC_CLOSE = 0x100;
const WDCTL_TIMEOUT_MS = 2000;

export interface WatchdogTools {
  readonly classDir: string;
  readonly wdctl: string;
}

export const SYSTEM_TOOLS: WatchdogTools = { classDir: "/sys/class/watchdog", wdctl: "wdctl" };

/**
 * Throws unless the device can keep the terms. wdctl disarms a device as it closes it, so it is kept away from one that
 * `mayBeCounting`. Tells whether the device can ever be disarmed.
 */
export function makeFit(terms: WatchdogTerms, mayBeCounting: boolean, tools: WatchdogTools): { canStop: boolean } {
  const { device, timeoutMs } = terms;
  const stats = statSync(device, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${device} does not exist. Load the watchdog's driver, or correct watchdog-device.`);
  // Whatever serves a pipe answers for the timeout.
  if (stats.isFIFO()) return { canStop: true };
  const dir = stats.isCharacterDevice() ? sysfsDirOf(stats.rdev, tools.classDir) : undefined;
  if (dir === undefined) throw new Error(`${device} is not a watchdog that ${tools.classDir} lists.`);

  const canStop = numberIn(dir, "nowayout") !== 1;
  if (canStop && ((numberIn(dir, "options") ?? MAGIC_CLOSE) & MAGIC_CLOSE) === 0) {
    throw new Error(`${device} would stop counting if the daemon died. Load its driver with nowayout=1.`);
  }
  const wantedS = Math.floor(timeoutMs / SECOND_MS);
  // With no way out, wdctl would start the count even if the device is then refused.
  const maySet = canStop && !mayBeCounting && numberIn(dir, "timeout") !== wantedS;
  const complaint = maySet ? setTimeoutOf(device, wantedS, tools.wdctl) : undefined;
  const fault = faultInTimeout(terms, numberIn(dir, "timeout"));
  if (fault !== undefined) throw new Error(complaint === undefined ? fault : `${fault} wdctl failed: ${complaint}`);
  return { canStop };
}

function faultInTimeout({ device, timeoutMs }: WatchdogTerms, actualS: number | undefined): string | undefined {
  if (!actualS) return `The timeout of ${device} cannot be read. The kernel needs CONFIG_WATCHDOG_SYSFS.`;
  const actualMs = actualS * SECOND_MS;
  // One that is much shorter would run out between two feeds.
  if (actualMs <= timeoutMs && actualMs >= timeoutMs / 2) return undefined;
  return (
    `The timeout of ${device} is ${formatDuration(actualMs)}, ${actualMs > timeoutMs ? "longer" : "far shorter"} than ` +
    `watchdog-timeout (${formatDuration(timeoutMs)}). Change that property, or the timeout that the driver is loaded with.`
  );
}

/** Gives wdctl's complaint, if it has one. */
function setTimeoutOf(device: string, timeoutS: number, wdctl: string): string | undefined {
  const { status, stderr, error } = spawnSync(wdctl, ["--settimeout", String(timeoutS), device], {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
    timeout: WDCTL_TIMEOUT_MS,
  });
  return status === 0 ? undefined : (error?.message ?? stderr.trim().split("\n").at(-1));
}

function sysfsDirOf(rdev: number, classDir: string): string | undefined {
  const numbers = `${(rdev >>> 8) & 0xfff}:${(rdev & 0xff) | ((rdev >>> 12) & 0xfff00)}`;
  const names = existsSync(classDir) ? readdirSync(classDir) : [];
  const name = names.find((name) =>
    numbers === FIRST_DEVICE ? name === "watchdog0" : textIn(join(classDir, name), "dev") === numbers,
  );
  return name && join(classDir, name);
}

function numberIn(dir: string, name: string): number | undefined {
  const text = textIn(dir, name);
  return text === undefined ? undefined : Number(text);
}

function textIn(dir: string, name: string): string | undefined {
  return existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8").trim() : undefined;
}
