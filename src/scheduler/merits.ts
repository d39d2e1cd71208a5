/** Sorts the best first: the first merit in which two differ decides, and `true` beats `false`. */
export function byMerits<T>(items: readonly T[], meritsOf: (item: T) => readonly (number | boolean)[]): T[] {
  if (items.length < 2) return [...items];
  return items
    .map((item) => ({ item, merits: meritsOf(item) }))
    .sort((a, b) => {
      const position = a.merits.findIndex((merit, index) => merit !== b.merits[index]);
      return position < 0 ? 0 : Number(b.merits[position] ?? 0) - Number(a.merits[position] ?? 0);
    })
    .map(({ item }) => item);
}
