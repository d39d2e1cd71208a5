// What a disruption budget covers, and how much of that must stay.
import type { Configuration } from "../configuration.ts";
import { memoiseWithin } from "../memoise.ts";
import { primitivesOf } from "../resources.ts";
import { inventoryOf } from "./lookup.ts";
import { DEFAULT_NAMESPACE, podId, readVolumePartId } from "./names.ts";
import { matches } from "./selectors.ts";
import type { Budget, Pod } from "./workload-schema.ts";

/** A primitive that is no pod, with the ids of what it is in. */
interface Lineage {
  readonly id: string;
  readonly group?: string;
  readonly clone?: string;
}

const RESOURCE_LABELS = [
  ["systole/resource", "id"],
  ["systole/group", "group"],
  ["systole/clone", "clone"],
] as const;

/** The ids of the primitives, whether or not the configuration is lowered. */
export const coveredBy = memoiseWithin((configuration: Configuration, budget: Budget): readonly string[] => {
  const { pods } = inventoryOf(configuration);
  const podIds = new Set(pods.map(podId));
  const ordinary = primitivesOf(configuration).flatMap(({ primitive: { id }, parents }) => {
    const [group, clone] = ["group", "clone"].map((kind) => parents.find((parent) => parent.kind === kind)?.id);
    return !podIds.has(id) && coversResource(budget, { id, group, clone }) ? id : [];
  });
  return [...ordinary, ...pods.filter((pod) => coversPod(budget, pod)).map(podId)];
});

export function coversPod({ namespace, selector }: Budget, pod: Pod): boolean {
  return selector !== undefined && pod.namespace === namespace && matches(selector, pod.labels);
}

/** The selector must name one of its labels. Otherwise `{}` or `app notin (a)`, meant for pods, would count fence devices. */
export function coversResource({ namespace, selector = [] }: Budget, lineage: Lineage): boolean {
  const namesResources = selector.some(({ key }) => RESOURCE_LABELS.some(([label]) => label === key));
  if (!namesResources || namespace !== DEFAULT_NAMESPACE || readVolumePartId(lineage.id)) return false;
  const labels = RESOURCE_LABELS.flatMap(([label, field]): [string, string][] => {
    const value = lineage[field];
    return value === undefined ? [] : [[label, value]];
  });
  return matches(selector, Object.fromEntries(labels));
}

/** How many of the `expected` instances must stay healthy. Kubernetes rounds both kinds of percentage up. */
export function requiredOf({ minAvailable = 0, maxUnavailable }: Budget, expected: number): number {
  const countOf = (share: number | string): number =>
    typeof share === "number" ? share : Math.ceil((parseInt(share, 10) * expected) / 100);
  return maxUnavailable === undefined ? countOf(minAvailable) : Math.max(0, expected - countOf(maxUnavailable));
}
