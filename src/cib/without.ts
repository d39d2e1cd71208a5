export function without<Whole extends object, Field extends keyof Whole>(
  whole: Whole,
  ...fields: readonly Field[]
): Omit<Whole, Field> {
  const kept = Object.entries(whole).filter(([name]) => !fields.some((field) => field === name));
  return Object.fromEntries(kept) as Omit<Whole, Field>;
}
