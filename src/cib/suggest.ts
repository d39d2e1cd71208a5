const LONGEST_WORD = 256;

/** The candidate that `word` is most likely a slip for, if any is near enough. The first wins a tie. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST_WORD) return undefined;
  const typed = word.toLowerCase();
  let allowedSlips = typed.length <= 5 ? 1 : 2;
  let best: string | undefined;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - typed.length) > allowedSlips) continue;
    const slips = slipsBetween(typed, candidate.toLowerCase(), allowedSlips);
    if (slips > allowedSlips) continue;
    best = candidate;
    allowedSlips = slips - 1;
  }
  return best;
}

/** Letters added, dropped, changed, or swapped with their neighbour. Gives up once there are more than `limit`. */
function slipsBetween(left: string, right: string, limit: number): number {
  let twoAbove: number[] = [];
  let above = Array.from({ length: right.length + 1 }, (_, column) => column);
  for (let row = 1; row <= left.length; row++) {
    const current = [row];
    for (let column = 1; column <= right.length; column++) {
      const swapped = left[row - 1] === right[column - 2] && left[row - 2] === right[column - 1];
      current[column] = Math.min(
        (above[column] ?? Infinity) + 1,
        (current[column - 1] ?? Infinity) + 1,
        (above[column - 1] ?? Infinity) + (left[row - 1] === right[column - 1] ? 0 : 1),
        swapped ? (twoAbove[column - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    if (Math.min(...current) > limit) return Infinity;
    [twoAbove, above] = [above, current];
  }
  return above[right.length] ?? Infinity;
}
