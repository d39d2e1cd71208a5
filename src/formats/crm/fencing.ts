// `fencing_topology`, read and printed.
import type { FencingLevel, FencingTarget } from "../../cib/configuration.ts";
import { levelsByTarget, targetName, TOPOLOGY_ID } from "../../cib/fencing-topology.ts";
import { LIMITS } from "../../cib/limits.ts";
import type { Cursor } from "./cursor.ts";
import type { Word } from "./lexer.ts";
import { spellValue } from "./quote.ts";
import type { TopologyStatement } from "./statement.ts";

const EVERY_NODE: FencingTarget = { pattern: ".*" };
const A_LEVEL = "a device, or several joined by commas";

/** `[NODE: | pattern:REGEX | attr:NAME=VALUE] DEVICE[,DEVICE]... ...`, any number of times. */
export function parseTopology(cursor: Cursor): TopologyStatement {
  const levels: FencingLevel[] = [];
  const lastIndexes = new Map<string, number>();
  let target = EVERY_NODE;
  while (cursor.peek() !== undefined) {
    target = takeTarget(cursor) ?? target;
    if (cursor.peek()?.text.includes(":")) cursor.unexpected(A_LEVEL);
    const word = cursor.take(A_LEVEL);
    const index = (lastIndexes.get(targetName(target)) ?? 0) + 1;
    if (index > LIMITS.levelsPerTarget) {
      cursor.fail(word, `A target can have up to ${LIMITS.levelsPerTarget} fencing levels.`, "Remove some.");
    }
    lastIndexes.set(targetName(target), index);
    levels.push({ index, target, devices: devicesIn(word, cursor) });
  }
  return { kind: "fencing_topology", id: TOPOLOGY_ID, levels };
}

function takeTarget(cursor: Cursor): FencingTarget | undefined {
  if (!cursor.peek()?.text.includes(":")) return undefined;
  const word = cursor.take("a target");
  const [, node] = /^([^:]+):$/.exec(word.text) ?? [];
  if (node !== undefined) return { node };
  const [, pattern] = /^pattern:(.+)$/s.exec(word.text) ?? [];
  if (pattern !== undefined) return { pattern };
  const [, attribute, value] = /^attr:([^=]+)=(.*)$/s.exec(word.text) ?? [];
  if (attribute !== undefined && value !== undefined) return { attribute, value };
  const remedy = 'Write "NODE:" and then a blank, pattern:REGEX or attr:NAME=VALUE.';
  return cursor.fail(word, `${cursor.show(word)} is not a target of fencing levels.`, remedy);
}

/** `a, b` must not pass for two levels: either device alone would then confirm a fence that takes both. */
function devicesIn(word: Word, cursor: Cursor): string[] {
  const devices = word.text.split(",");
  if (!devices.includes("") && word.equalsAt === -1) return devices;
  const remedy = 'Join the devices of one level with commas and no blanks, as in "feed-a,feed-b".';
  return cursor.fail(word, `${cursor.show(word)} is not a list of devices.`, remedy);
}

/** The text has no place for ids or indexes. It keeps the order of each target's levels, which is all that they mean. */
export function topologyLines({ levels }: TopologyStatement): string[] {
  const lines = [...levelsByTarget(levels)].map(([name, siblings]) => {
    const label = siblings.some(({ target }) => "node" in target) ? `${name}:` : name;
    return [spellTarget(label), ...siblings.map(({ devices }) => spellValue(devices.join(",")))].join(" ");
  });
  return [TOPOLOGY_ID, ...lines];
}

/** crmsh prints patterns and attributes bare, so they are quoted only where the lexer needs it. */
function spellTarget(label: string): string {
  return /^[\w.,:=/@%+*?^$|()[\]{}-]+$/.test(label) ? label : spellValue(label);
}
