// What each pod asks of the pods around it and of its node, worked out once for each inventory.
import type { Inventory } from "../../cib/inventory/schema.ts";
import { bytesOf, thousandthsOf } from "../../cib/inventory/quantity.ts";
import type { Selector } from "../../cib/inventory/selector-schema.ts";
import type { Pod, PodSpec, PodTerm } from "../../cib/inventory/workload-schema.ts";
import { memoise } from "../../cib/memoise.ts";
import { LabelIndex } from "./label-index.ts";

/** Terms that say the same are one object. */
export interface Term {
  readonly selector: Selector;
  readonly topologyKey: string;
}

export interface PodRules {
  readonly affinity: readonly Term[];
  readonly antiAffinity: readonly Term[];
  /** A weight below 0 is a wish to keep apart. */
  readonly wishes: readonly { readonly term: Term; readonly weight: number }[];
  /** The terms, of any pod, that pick this one. */
  readonly pickedBy: Term[];
  /** Such as `9200/TCP`. */
  readonly hostPorts: readonly string[];
  /** In thousandths of a core, and in bytes. */
  readonly requests: { readonly cpu: number; readonly memory: number };
}

export const NO_RULES: PodRules = {
  affinity: [],
  antiAffinity: [],
  wishes: [],
  pickedBy: [],
  hostPorts: [],
  requests: { cpu: 0, memory: 0 },
};

export const podRulesOf = memoise(({ pods }: Inventory): ReadonlyMap<Pod, PodRules> => {
  const terms = new Map<string, Term & { readonly namespaces: readonly string[] }>();
  const termOf = (pod: Pod, { selector, topologyKey, namespaces = [pod.namespace] }: PodTerm): Term => {
    const fresh = { selector, topologyKey, namespaces };
    const key = JSON.stringify(fresh);
    if (!terms.has(key)) terms.set(key, fresh);
    return terms.get(key) ?? fresh;
  };
  const rules = new Map(pods.map((pod) => [pod, rulesOf(pod.spec, (term) => termOf(pod, term))]));
  const index = new LabelIndex(terms.size > 0 ? pods : []);
  for (const term of terms.values()) {
    for (const pod of index.pick(term.selector))
      if (term.namespaces.includes(pod.namespace)) rules.get(pod)?.pickedBy.push(term);
  }
  return rules;
});

function rulesOf(spec: PodSpec, termOf: (term: PodTerm) => Term): PodRules {
  const { podAffinity, podAntiAffinity, container, hostNetwork, requests } = spec;
  const required = (terms: readonly PodTerm[]): Term[] => terms.filter(({ weight }) => !weight).map(termOf);
  const wished = (terms: readonly PodTerm[], sign: 1 | -1): PodRules["wishes"] =>
    terms.flatMap((term) => (term.weight ? { term: termOf(term), weight: sign * term.weight } : []));
  return {
    affinity: required(podAffinity),
    antiAffinity: required(podAntiAffinity),
    wishes: [...wished(podAffinity, 1), ...wished(podAntiAffinity, -1)],
    pickedBy: [],
    hostPorts: container.ports.flatMap(({ port, hostPort, protocol }) => {
      const taken = hostNetwork ? port : hostPort;
      return taken ? `${taken}/${protocol.toUpperCase()}` : [];
    }),
    requests: { cpu: thousandthsOf(requests.cpu ?? "0"), memory: bytesOf(requests.memory ?? "0") },
  };
}
