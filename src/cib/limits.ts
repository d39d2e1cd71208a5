// What a configuration may hold. docs/configuration.md states the same.

export const ID_PATTERN = /^[\p{L}_][\p{L}\p{N}_.-]*$/u;
export const NODE_NAME_PATTERN = /^[A-Za-z0-9_][A-Za-z0-9_.-]*$/;

export const LIMITS = {
  /** As JSON. Every node keeps a copy, and every change sends one. */
  configurationBytes: 8 * 1024 * 1024,
  resources: 10_000,
  constraints: 20_000,
  nodes: 256,
  fencingLevels: 2304,
  levelsPerTarget: 9,
  patternLength: 256,
  /** Agents build file names from a resource's id, and a file name ends at 255 bytes. */
  resourceIdBytes: 128,
  /** Linux allows one environment variable 128 KiB. */
  valueBytes: 64 * 1024,
  operationsPerPrimitive: 64,
  /** With those of the rules nested in it. */
  testsPerRule: 256,
  ruleDepth: 16,
  instancesPerClone: 1024,
  /** With each clone counted as often as it may run. */
  instances: 100_000,
  /** Checking stops here, so that a hopeless file is refused as quickly as any other. */
  errorsReported: 100,
} as const;

const encoder = new TextEncoder();

export function isLargerThan(text: string, limitBytes: number): boolean {
  // A UTF-16 unit takes one to three bytes in UTF-8, which settles most cases without encoding.
  if (text.length * 3 <= limitBytes) return false;
  return text.length > limitBytes || encoder.encode(text).length > limitBytes;
}
