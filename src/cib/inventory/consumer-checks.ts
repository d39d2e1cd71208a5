// Where the inventory meets the resources that operators write: the claims that those name, and the ids that they take.
import type { Configuration, Resource, Template } from "../configuration.ts";
import { memoise } from "../memoise.ts";
import { didYouMean, error, type Problem, quote, warning } from "../problem.ts";
import { cloneOf, findResource, objectIds, writtenResourcesOf } from "../resources.ts";
import { closest } from "../suggest.ts";
import { CLAIMS_META, consumersOf } from "./consumers.ts";
import { findItem, inventoryOf } from "./lookup.ts";
import { keyOf, podId, readVolumePartId, subjectOf } from "./names.ts";
import { VOLUMES_PARAMETER } from "./parts.ts";
import { ordinalsOf, podNameOf, setOf } from "./sets.ts";
import { ownAgent, standIn } from "./stand-in.ts";

/** Each guess at a missing claim goes through all the claims, and warnings have no limit. */
const MOST_GUESSES = 10;

/** The id of each pod that exists or that a set is about to make, with the subject that asks for it. */
export const podIdsOf = memoise((configuration: Configuration): ReadonlyMap<string, string> => {
  const { sets, pods } = inventoryOf(configuration);
  const owners = new Map(pods.map((pod) => [podId(pod), subjectOf("pods", pod)]));
  for (const set of sets.filter(({ deleting }) => !deleting)) {
    for (const ordinal of ordinalsOf(set)) {
      owners.set(podId({ namespace: set.namespace, name: podNameOf(set, ordinal) }), subjectOf("sets", set));
    }
  }
  return owners;
});

/** With a bare primitive for each of `podIdsOf`, so that orders among pods can be judged before those exist. */
export function withPodOutlines(configuration: Configuration): Configuration {
  const outline = { agent: ownAgent("pod"), parameters: {}, meta: {}, operations: {} };
  const pods = [...podIdsOf(configuration).keys()].map((id) => standIn(id, outline));
  return pods.length === 0 ? configuration : { ...configuration, resources: [...configuration.resources, ...pods] };
}

export function* checkReservedIds(configuration: Configuration): Iterable<Problem> {
  const inventory = inventoryOf(configuration);
  const owners = podIdsOf(configuration);
  for (const word of objectIds(configuration)) {
    const id = owners.get(word);
    if (id !== undefined) {
      yield error({ id }, `${id} needs the id ${quote(word)}, which is taken.`, "Rename one of the two.");
    } else if (readVolumePartId(word)) {
      yield error({ id: word }, `Ids such as ${quote(word)} are kept for the parts of volumes.`, "Choose another.");
    }
  }
  for (const pod of inventory.pods) {
    const [id, owner] = [subjectOf("pods", pod), owners.get(podId(pod))];
    if (readVolumePartId(podId(pod))) {
      yield error({ id }, `${id} would have the id of a part of a volume.`, "Rename it.");
    } else if (owner !== id && !pod.deleting && !setOf(inventory, pod)) {
      yield error({ id }, `${id} has the name of a pod of ${owner ?? ""}.`, "Rename one of the two.");
    }
  }
}

export function* checkConsumers(configuration: Configuration): Iterable<Problem> {
  if (configuration.resourceDefaults.some(({ values }) => Object.hasOwn(values, CLAIMS_META))) {
    const subject = { id: "rsc_defaults", word: CLAIMS_META };
    yield error(subject, "rsc_defaults: claims cannot have a default.", "Set it on each resource or group.");
  }
  for (const { resource } of writtenResourcesOf(configuration)) yield* checkWritten(resource);
  for (const template of configuration.templates) yield* checkWritten(template);

  const inventory = inventoryOf(configuration);
  let guessesLeft = MOST_GUESSES;
  for (const { id: resourceId, pod, claims } of consumersOf(configuration)) {
    if (pod?.owner || pod?.deleting) continue;
    const id = pod ? subjectOf("pods", pod) : resourceId;
    if (!pod) yield* checkMayConsume(configuration, id);
    for (const word of claims.filter((key) => !findItem(inventory, "claims", key))) {
      const guess = guessesLeft-- > 0 ? closest(word, inventory.claims.map(keyOf)) : undefined;
      const remedy = didYouMean(guess) ?? "It does not start until there is.";
      yield warning({ id, word }, `${id}: there is no claim ${quote(word)}.`, remedy);
    }
  }
}

function* checkWritten({ id, meta, parameters }: Resource | Template): Iterable<Problem> {
  if (meta.some(({ rule, values }) => rule && Object.hasOwn(values, CLAIMS_META))) {
    yield error({ id, word: CLAIMS_META }, `${id}: claims under a rule is not supported.`, "Set it without one.");
  }
  if (parameters.some(({ values }) => Object.hasOwn(values, VOLUMES_PARAMETER))) {
    const cause = `${id}: ${VOLUMES_PARAMETER} is the cluster's to set.`;
    yield error({ id, word: VOLUMES_PARAMETER }, cause, 'Name the claims in "meta claims=…".');
  }
}

function* checkMayConsume(configuration: Configuration, id: string): Iterable<Problem> {
  const subject = { id, word: CLAIMS_META };
  const [clone, resource] = [cloneOf(configuration, id), findResource(configuration, id)];
  if (clone) {
    const cause = `${id} is in the clone ${clone.id}, whose instances cannot have claims.`;
    yield error(subject, cause, "Use a StatefulSet, which gives each replica its own.");
  } else if (resource?.kind === "primitive" && resource.agent.class === "stonith") {
    yield error(subject, `${id}: a fence device cannot have claims.`, "It must work when nothing else does.");
  }
}
