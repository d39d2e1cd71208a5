// The nodes of one pass, as their labels make them.
import type { Labels, NodeTerms, Requirement } from "../../cib/inventory/selector-schema.ts";
import { labelOf, labelsOfNode, matches, matchesAny, selectorFor } from "../../cib/inventory/selectors.ts";
import type { PodSpec } from "../../cib/inventory/workload-schema.ts";
import type { Cluster, Node } from "../state.ts";

export class Terrain {
  readonly nodes: readonly Node[];
  private readonly labels: readonly Labels[];
  private readonly byName: ReadonlyMap<string, Node>;
  private readonly admitted = new Map<NodeTerms | string, readonly Node[]>();

  constructor({ configuration, nodes }: Cluster) {
    this.nodes = nodes;
    this.labels = nodes.map(({ name }) => labelsOfNode(configuration, name));
    this.byName = new Map(nodes.map((node) => [node.name, node]));
  }

  named(name: string | undefined): Node | undefined {
    return name === undefined ? undefined : this.byName.get(name);
  }

  labelsOf(node: Node): Labels {
    return this.labels[node.index] ?? {};
  }

  /** Nodes that agree in it count as one place. A node without the label is in none. */
  placeOf(node: Node, topologyKey: string): string | undefined {
    return labelOf(this.labelsOf(node), topologyKey);
  }

  /** Without terms, all of them. */
  within(terms: NodeTerms | undefined): readonly Node[] {
    if (!terms) return this.nodes;
    let nodes = this.admitted.get(terms);
    if (nodes) return nodes;
    const text = JSON.stringify(terms);
    nodes = this.admitted.get(text) ?? this.nodes.filter((node) => matchesAny(terms, this.labelsOf(node)));
    this.admitted.set(terms, nodes).set(text, nodes);
    return nodes;
  }

  admits(terms: NodeTerms | undefined, node: Node): boolean {
    return !terms || this.within(terms).includes(node);
  }

  /** What the node lacks for a pod. Of the terms of its affinity, the one that comes closest counts. */
  unmetOn(node: Node, { nodeSelector, nodeAffinity = [] }: PodSpec): Requirement[] {
    const isUnmet = (requirement: Requirement): boolean => !matches([requirement], this.labelsOf(node));
    const [closest = []] = nodeAffinity.map((term) => term.filter(isUnmet)).sort((a, b) => a.length - b.length);
    return [...selectorFor(nodeSelector).filter(isUnmet), ...closest];
  }
}
