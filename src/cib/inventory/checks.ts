// Whether an inventory makes sense. What the cluster adds by itself must never be an error, or it would refuse every
// later edit. So sets and classes are judged by what they would make, and what they have made is passed over.
import type { Configuration } from "../configuration.ts";
import { repeated } from "../essential-checks.ts";
import { error, type Problem, quote } from "../problem.ts";
import { checkConsumers, checkReservedIds } from "./consumer-checks.ts";
import { checkLabels, checkMetadata } from "./field-checks.ts";
import { checkMounts } from "./mount-checks.ts";
import { HOSTNAME_LABEL, SECTIONS, subjectOf } from "./names.ts";
import { labelOf } from "./selectors.ts";
import { checkSharing } from "./sharing-checks.ts";
import { checkClaim, checkClass, checkVolume } from "./storage-checks.ts";
import { checkBudget, checkPod, checkSet } from "./workload-checks.ts";

/** What must hold before it can be lowered. */
export function* checkInventoryEssentials(configuration: Configuration): Iterable<Problem> {
  const { inventory } = configuration;
  if (!inventory) return;
  for (const section of SECTIONS) {
    for (const id of repeated(inventory[section].map((item) => subjectOf(section, item)))) {
      yield error({ id }, `${id} is defined more than once.`, "Give each a name of its own.");
    }
  }
  yield* checkReservedIds(configuration);
}

export function* checkInventory(configuration: Configuration): Iterable<Problem> {
  yield* checkNodeLabels(configuration);
  yield* checkConsumers(configuration);
  const { inventory } = configuration;
  if (!inventory) return;
  for (const section of SECTIONS) {
    for (const item of inventory[section]) yield* checkMetadata(section, item);
  }
  for (const storageClass of inventory.classes) yield* checkClass(configuration, storageClass);
  for (const volume of inventory.volumes) if (!volume.provisioned) yield* checkVolume(configuration, volume);
  for (const claim of inventory.claims) yield* checkClaim(subjectOf("claims", claim), claim);
  yield* checkSharing(configuration);
  for (const set of inventory.sets) yield* checkSet(configuration, set);
  for (const pod of inventory.pods) yield* checkPod(configuration, pod);
  yield* checkMounts(configuration);
  for (const budget of inventory.budgets) yield* checkBudget(budget);
}

function* checkNodeLabels({ nodes }: Configuration): Iterable<Problem> {
  if (!nodes.some(({ labels }) => labels)) return;
  for (const { name, labels = {} } of nodes) yield* checkLabels(name, labels);
  const hostOf = ({ name, labels = {} }: (typeof nodes)[number]): string => labelOf(labels, HOSTNAME_LABEL) ?? name;
  const shared = repeated(nodes.map(hostOf));
  for (const node of nodes) {
    const word = hostOf(node);
    if (word === node.name || !shared.has(word)) continue;
    const cause = `${node.name}: another node has ${HOSTNAME_LABEL}=${quote(word)} too.`;
    yield error({ id: node.name, word }, cause, "That label ties a volume to one machine, so it must be unique.");
  }
}
