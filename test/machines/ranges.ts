// A set of whole numbers as text, such as `1-57,59-59`. It stays short however many edits a campaign makes.

function parse(text: string): number[][] {
  return text === "" ? [] : text.split(",").map((range) => range.split("-").map(Number));
}

/** `number` is no lower than any that is there. */
export function withNumber(text: string, number: number): string {
  const ranges = parse(text);
  const last = ranges.at(-1);
  if (last && number - last[1] <= 1) last[1] = number;
  else ranges.push([number, number]);
  return ranges.map((range) => range.join("-")).join(",");
}

export function missingFrom(text: string, numbers: readonly number[]): number[] {
  const ranges = parse(text);
  return numbers.filter((number) => !ranges.some(([first, last]) => first <= number && number <= last));
}
