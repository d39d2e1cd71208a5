/** Agents put the names of nodes in lower case. */
export function isSameNodeName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** The name as the cluster spells it. One that fits exactly comes first. */
export function findNodeName(names: readonly string[], typed: string): string | undefined {
  return names.includes(typed) ? typed : names.find((name) => isSameNodeName(name, typed));
}
