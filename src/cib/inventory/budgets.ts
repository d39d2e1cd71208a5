// What a disruption budget covers, and how much of that must stay.
import type { Configuration } from "../configuration.ts";
import { memoise, memoiseWithin } from "../memoise.ts";
import { primitivesOf } from "../resources.ts";
import { inventoryOf } from "./lookup.ts";
import { DEFAULT_NAMESPACE, podId, readVolumePartId } from "./names.ts";
import type { Labels } from "./selector-schema.ts";
import { matches } from "./selectors.ts";
import type { Budget } from "./workload-schema.ts";

interface Subject {
  readonly id: string;
  readonly isPod: boolean;
  readonly namespace: string;
  readonly labels: Labels;
}

const subjectsOf = memoise((configuration: Configuration): readonly Subject[] => {
  const pods = inventoryOf(configuration).pods.map((pod) => ({
    id: podId(pod),
    isPod: true,
    namespace: pod.namespace,
    labels: pod.labels,
  }));
  const podIds = new Set(pods.map(({ id }) => id));
  const ordinary = primitivesOf(configuration)
    .filter(({ primitive: { id } }) => !podIds.has(id) && !readVolumePartId(id))
    .map(({ primitive: { id }, parents }) => ({
      id,
      isPod: false,
      namespace: DEFAULT_NAMESPACE,
      labels: {
        "systole/resource": id,
        ...Object.fromEntries(parents.map((parent) => [`systole/${parent.kind}`, parent.id])),
      },
    }));
  return [...ordinary, ...pods];
});

/**
 * The ids of the primitives, whether or not the configuration is lowered. An ordinary resource is covered only by a
 * selector that names one of its labels, or else `{}` and `app notin (a)`, meant for pods, would count fence devices too.
 */
export const coveredBy = memoiseWithin((configuration: Configuration, budget: Budget): readonly string[] => {
  const { namespace, selector } = budget;
  if (!selector) return [];
  const namesResources = selector.some(({ key }) => /^systole\/(resource|group|clone)$/.test(key));
  return subjectsOf(configuration)
    .filter(({ isPod }) => isPod || namesResources)
    .filter((subject) => subject.namespace === namespace && matches(selector, subject.labels))
    .map(({ id }) => id);
});

/** How many of the `expected` instances must stay healthy. Kubernetes rounds both kinds of percentage up. */
export function requiredOf({ minAvailable = 0, maxUnavailable }: Budget, expected: number): number {
  const countOf = (share: number | string): number =>
    typeof share === "number" ? share : Math.ceil((parseInt(share, 10) * expected) / 100);
  return maxUnavailable === undefined ? countOf(minAvailable) : Math.max(0, expected - countOf(maxUnavailable));
}
