// What fencing levels must satisfy: alone, against the devices that they name, and together.
import type { Configuration, FencingLevel, FencingTarget } from "./configuration.ts";
import { checkNodeName } from "./constraint-checks.ts";
import { levelName, targetName, TOPOLOGY_ID } from "./fencing-topology.ts";
import { fenceDevicesIn, mayReach } from "./fencing.ts";
import { checkAttributes } from "./option-checks.ts";
import { didYouMean, error, type Problem, quote, type Subject, warning } from "./problem.ts";
import { findResource } from "./resources.ts";
import { closest } from "./suggest.ts";

export function* checkFencingLevels(configuration: Configuration): Iterable<Problem> {
  const seen = new Set<string>();
  for (const level of configuration.fencingLevels) {
    const name = levelName(level);
    if (seen.has(name)) {
      const remedy = "Give each an index of its own, or join their devices into one level.";
      yield error(about(targetName(level.target)), `There is more than one ${name}.`, remedy);
    }
    seen.add(name);
    yield* checkTarget(level.target);
    yield* checkDevices(configuration, level);
  }
}

function* checkTarget(target: FencingTarget): Iterable<Problem> {
  if ("node" in target) {
    yield* checkNodeName(TOPOLOGY_ID, target.node);
  } else if ("attribute" in target) {
    yield* checkAttributes(TOPOLOGY_ID, [[target.attribute, target.value]]);
  }
}

function* checkDevices(configuration: Configuration, level: FencingLevel): Iterable<Problem> {
  const known = fenceDevicesIn(configuration);
  const { target, devices } = level;
  const seen = new Set<string>();
  for (const id of devices) {
    const naming = `The ${levelName(level)} names ${quote(id)}`;
    const device = known.get(id);
    if (seen.has(id)) {
      yield error(about(id), `${naming} twice.`, "Remove one of them.");
    } else if (!device && findResource(configuration, id)) {
      yield error(about(id), `${naming}, which is not a fence device.`, "Name a primitive of the class stonith.");
    } else if (!device) {
      const remedy = didYouMean(closest(id, known.keys())) ?? "Define it, or take it out of the level.";
      yield error(about(id), `${naming}, which does not exist.`, remedy);
    } else if ("node" in target && !mayReach(device, target.node)) {
      const remedy = `Add ${target.node} to its pcmk_host_list or pcmk_host_map.`;
      yield warning(about(id), `${naming}, which does not cover that node, so the level is never used.`, remedy);
    }
    seen.add(id);
  }
}

function about(word: string): Subject {
  return { id: TOPOLOGY_ID, word };
}
