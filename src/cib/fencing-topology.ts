// Which fencing levels apply to a node, and what to call them.
import type { Configuration, FencingLevel, FencingTarget } from "./configuration.ts";
import { nodeSettings } from "./settings.ts";

/** What commands and messages call all the levels together. */
export const TOPOLOGY_ID = "fencing_topology";

/** The classes of POSIX that can occur in a node's name. JavaScript lacks them. */
const CHARACTER_CLASSES = new Map([
  ["[:alnum:]", "A-Za-z0-9"],
  ["[:alpha:]", "A-Za-z"],
  ["[:digit:]", "0-9"],
  ["[:lower:]", "a-z"],
  ["[:upper:]", "A-Z"],
  ["[:xdigit:]", "0-9A-Fa-f"],
]);

/** Reads an extended regular expression. As in Pacemaker, it may match any part of a name. */
export function readPattern(pattern: string): RegExp | undefined {
  const source = pattern.replace(/\[:\w+:\]/g, (name) => CHARACTER_CLASSES.get(name) ?? name);
  if (/\[:\w+:\]/.test(source)) return undefined;
  try {
    return new RegExp(source);
  } catch {
    return undefined;
  }
}

/** As crm text writes it, but for the colon after a node's name. Equal for equal targets, and only for those. */
export function targetName(target: FencingTarget): string {
  if ("node" in target) return target.node;
  return "pattern" in target ? `pattern:${target.pattern}` : `attr:${target.attribute}=${target.value}`;
}

export function levelName({ index, target }: FencingLevel): string {
  return `fencing level ${index} of ${targetName(target)}`;
}

/** The levels of each target, lowest first. The targets keep the order in which they first appear. */
export function levelsByTarget(levels: readonly FencingLevel[]): Map<string, FencingLevel[]> {
  const byTarget = new Map<string, FencingLevel[]>();
  for (const level of levels) {
    const siblings = byTarget.get(targetName(level.target)) ?? [];
    siblings.push(level);
    byTarget.set(targetName(level.target), siblings);
  }
  for (const siblings of byTarget.values()) siblings.sort((left, right) => left.index - right.index);
  return byTarget;
}

/** One target applies to a node: its name, or else the first pattern or attribute that fits it. */
export function levelsFor(configuration: Configuration, node: string): readonly FencingLevel[] {
  const byTarget = levelsByTarget(configuration.fencingLevels);
  const fits = ({ target }: FencingLevel): boolean => {
    if ("node" in target) return false;
    if ("pattern" in target) return readPattern(target.pattern)?.test(node) === true;
    return nodeSettings(configuration, node).attributes.get(target.attribute) === target.value;
  };
  return byTarget.get(node) ?? [...byTarget.values()].find((levels) => levels.some(fits)) ?? [];
}
