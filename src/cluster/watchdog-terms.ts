// What both sides must agree on for a watchdog to count as a fence.
import type { Configuration } from "../cib/configuration.ts";
import { clusterSettings, nodeSettings } from "../cib/settings.ts";
import type { WatchdogTerms } from "./ledger.ts";

/** Clocks may run this much apart. */
const DRIFT = 1.1;

/** Undefined if the configuration wants no watchdog on this node. */
export function wantedTerms(configuration: Configuration, node: string): WatchdogTerms | undefined {
  const { fencingEnabled, watchdogDevice, watchdogTimeoutMs, quorumTimeoutMs } = clusterSettings(configuration);
  const device = nodeSettings(configuration, node).watchdogDevice ?? watchdogDevice;
  return fencingEnabled && device !== undefined ? { device, timeoutMs: watchdogTimeoutMs, quorumTimeoutMs } : undefined;
}

export function isSameTerms(a: WatchdogTerms | undefined, b: WatchdogTerms | undefined): boolean {
  return a?.device === b?.device && a?.timeoutMs === b?.timeoutMs && a?.quorumTimeoutMs === b?.quorumTimeoutMs;
}

/**
 * From a committed verdict to the reset. The timeout counts three times: a node may pause between its check and its feed,
 * and Linux feeds the device once more when the daemon dies.
 */
export function resetWithinMs({ timeoutMs, quorumTimeoutMs }: WatchdogTerms): number {
  return (quorumTimeoutMs + 3 * timeoutMs) * DRIFT;
}
