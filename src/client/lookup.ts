// From the names that users type to the things that they mean, or to an error that suggests one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Configuration, Resource } from "../cib/configuration.ts";
import { lower } from "../cib/inventory/lower.ts";
import { readVolumePartId } from "../cib/inventory/names.ts";
import { didYouMean, quote } from "../cib/problem.ts";
import { findResource, resourcesOf } from "../cib/resources.ts";
import { closest } from "../cib/suggest.ts";
import type { NodeOverview, Overview } from "../cluster/overview.ts";
import { SystoleError } from "./errors.ts";

export function noSuch(noun: string, name: string, known: Iterable<string>, otherwise = ""): SystoleError {
  const remedy = didYouMean(closest(name, known)) ?? otherwise;
  return new SystoleError("no-such-object", `There is no ${noun} ${quote(name)}. ${remedy}`.trim());
}

const SEE_STATUS = 'Run "systole status" for the list.';

/** One that is configured, or the one that stands for a pod. */
export function requireResource(configuration: Configuration, id: string): Resource {
  const configured = findResource(configuration, id);
  if (configured) return configured;
  const lowered = lower(configuration);
  const [resource, part] = [findResource(lowered, id), readVolumePartId(id)];
  if (resource && part) {
    const cause = `${id} is part of the volume ${part.volume}, and the cluster runs it as needed.`;
    throw new SystoleError("usage", `${cause} Name the resource or the pod that uses the volume.`);
  }
  if (resource) return resource;
  const known = resourcesOf(lowered).map((nested) => nested.resource.id);
  throw noSuch("resource", id, known, SEE_STATUS);
}

export function requireNode({ nodes }: Overview, name: string): NodeOverview {
  const node = nodes.find((candidate) => candidate.name === name);
  if (node) return node;
  const known = nodes.map((candidate) => candidate.name);
  throw noSuch("node", name, known, `The nodes are ${known.join(", ")}.`);
}

/** The node that a command means when it names none: the one whose directory this is, or the only one. */
export function localNode(dir: string, { nodes }: Overview): string {
  const names = nodes.map(({ name }) => name);
  const name = names.length === 1 ? names[0] : nameIn(dir);
  if (name !== undefined) return name;
  throw new SystoleError("usage", `Name a node: ${names.join(", ")}. ${dir} is not the directory of one of them.`);
}

function nameIn(dir: string): string | undefined {
  try {
    return (JSON.parse(readFileSync(join(dir, "node.json"), "utf8")) as { name?: string }).name;
  } catch {
    return undefined;
  }
}
