/** Compares as JSON would, whatever the order of keys. Validation bounds the depth. */
export function isSame(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (!isStructure(left) || !isStructure(right)) return false;
  const isWithin = (part: Structure, whole: Structure): boolean =>
    Object.keys(part).every(
      (key) => part[key] === undefined || (Object.hasOwn(whole, key) && whole[key] !== undefined),
    );
  return (
    isWithin(left, right) &&
    isWithin(right, left) &&
    Object.keys(left).every((key) => left[key] === undefined || isSame(left[key], right[key]))
  );
}

type Structure = Readonly<Record<string, unknown>>;

function isStructure(value: unknown): value is Structure {
  return typeof value === "object" && value !== null;
}
