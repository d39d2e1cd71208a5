// G1 by the count: how many copies of a service may run, and how many may be promoted.
import type { Configuration } from "../../src/cib/configuration.ts";
import { cloneOf, primitiveIdOf } from "../../src/cib/resources.ts";
import type { Machine } from "./machine.ts";

/** What the meta attributes of a clone say, read without the shipped settings. */
export interface Quota {
  readonly isUnique: boolean;
  /** Undefined for one on each node. */
  readonly copies: number | undefined;
  readonly promoted: number;
}

/** Undefined unless the primitive is in a clone. */
export function quotaOf(configuration: Configuration, id: string): Quota | undefined {
  const clone = cloneOf(configuration, id);
  if (!clone) return undefined;
  const meta = Object.assign({}, ...clone.meta.map(({ values }) => values));
  return {
    isUnique: meta["globally-unique"] === "true",
    copies: meta["clone-max"] === undefined ? undefined : Number(meta["clone-max"]),
    promoted: meta.promotable === "true" ? Number(meta["promoted-max"] ?? 1) : 0,
  };
}

/** Only the instances of an anonymous clone share a lane's name. */
export function ownersAllowed(configuration: Configuration, lane: string): number {
  const quota = quotaOf(configuration, lane);
  return quota && !quota.isUnique ? (quota.copies ?? Infinity) : 1;
}

/** The node of each instance of a primitive that is promoted, or may be. */
export function promotedOn(machines: readonly Machine[], id: string): string[] {
  return machines.flatMap(({ name, agents }) =>
    [...agents.promoted].filter((lane) => primitiveIdOf(lane) === id).map(() => name),
  );
}
