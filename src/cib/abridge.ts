/** Such as `a, b and 3 more`. Up to `limit` names are all listed; of more than that, the first `shown`. */
export function abridge(names: readonly string[], limit: number, shown = limit): string {
  if (names.length <= limit) return names.join(", ");
  return `${names.slice(0, shown).join(", ")} and ${names.length - shown} more`;
}
