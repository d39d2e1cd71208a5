/** Made on first use, as that takes a third as long as starting Node. */
let collator: Intl.Collator | undefined;

/** The order in which people list names: `db-9` comes before `db-10`. */
export function compareNames(left: string, right: string): number {
  if (left === right) return 0;
  collator ??= new Intl.Collator("en", { numeric: true });
  return collator.compare(left, right);
}
