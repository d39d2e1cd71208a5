export interface Edge {
  readonly first: string;
  readonly then: string;
}

/** The edges that lie on a cycle or downstream of one: those left when all that can go first is peeled away. */
export function edgesBehindCycles<Link extends Edge>(edges: readonly Link[]): Link[] {
  const successors = new Map<string, string[]>(edges.map(({ first }) => [first, []]));
  const awaited = new Map<string, number>();
  for (const { first, then } of edges) {
    successors.get(first)?.push(then);
    awaited.set(then, (awaited.get(then) ?? 0) + 1);
  }
  const free = new Set([...successors.keys()].filter((vertex) => !awaited.has(vertex)));
  // Iterating a Set visits what is added on the way.
  for (const vertex of free) {
    for (const successor of successors.get(vertex) ?? []) {
      const left = (awaited.get(successor) ?? 0) - 1;
      awaited.set(successor, left);
      if (left === 0) free.add(successor);
    }
  }
  return edges.filter(({ first }) => !free.has(first));
}

/** The edges of one cycle, in order; none if there is no cycle. */
export function findCycle<Link extends Edge>(edges: readonly Link[]): Link[] {
  const stuck = edgesBehindCycles(edges);
  const edgeInto = new Map(stuck.map((edge) => [edge.then, edge]));
  // Every stuck edge follows another, so walking backwards must come round.
  const walked = new Set<Link>();
  let edge = stuck[0];
  while (edge && !walked.has(edge)) {
    walked.add(edge);
    edge = edgeInto.get(edge.first);
  }
  const path = [...walked];
  return edge ? path.slice(path.indexOf(edge)).reverse() : [];
}
