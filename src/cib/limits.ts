// What a configuration may hold. docs/configuration.md states the same.

export const ID_PATTERN = /^[\p{L}_][\p{L}\p{N}_.-]*$/u;
export const NODE_NAME_PATTERN = /^[A-Za-z0-9_][A-Za-z0-9_.-]*$/;

export const LIMITS = {
  /** As JSON. Every node keeps a copy, and every change sends one. */
  configurationBytes: 8 * 1024 * 1024,
  resources: 10_000,
  constraints: 20_000,
  /** A file that is only simulated may be this many times as large as the three limits above. */
  simulationHeadroom: 2,
  nodes: 256,
  /** Of each kind in the inventory, with the pods and claims that sets are about to make. */
  objectsPerKind: 5000,
  pathBytes: 4095,
  fencingLevels: 2304,
  levelsPerTarget: 9,
  /** The resources and pairs of resources that all constraints stand for. */
  constraintBreadth: 250_000,
  tags: 10_000,
  windows: 512,
  alerts: 64,
  recipientsPerAlert: 64,
  patternLength: 256,
  repetitionsPerPattern: 4,
  /** Agents build file names from a resource's id, and a file name ends at 255 bytes. */
  resourceIdBytes: 128,
  /** Linux allows one environment variable 128 KiB. */
  valueBytes: 64 * 1024,
  operationsPerPrimitive: 64,
  /** With those of the rules nested in it. */
  testsPerRule: 256,
  ruleDepth: 16,
  /** Of objects and lists within each other. It leaves room for `ruleDepth` wherever a rule can stand. */
  structureDepth: 46,
  instancesPerClone: 1024,
  /** Of all clones with a `clone-max`, each counted once for every primitive in it. */
  instances: 100_000,
  /** Checking stops here, so that a hopeless file is refused as quickly as any other. */
  errorsReported: 100,
} as const;

/** Level by level, so that it is safe on what recursive code such as `JSON.stringify` would overflow on. */
export function isDeeperThan(data: unknown, limit: number): boolean {
  let level = typeof data === "object" && data !== null ? [data] : [];
  for (let depth = 0; depth < limit && level.length > 0; depth++) {
    const next: object[] = [];
    for (const holder of level) {
      for (const part of Object.values(holder) as unknown[]) if (typeof part === "object" && part) next.push(part);
    }
    level = next;
  }
  return level.length > 0;
}

const encoder = new TextEncoder();

export function isLargerThan(text: string, limitBytes: number): boolean {
  // A UTF-16 unit takes one to three bytes in UTF-8, which settles most cases without encoding.
  if (text.length * 3 <= limitBytes) return false;
  return text.length > limitBytes || encoder.encode(text).length > limitBytes;
}
