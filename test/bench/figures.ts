export interface Figure {
  readonly what: string;
  readonly unit: "ms" | "%" | "MB" | "×";
  readonly samples: readonly number[];
  /** The least that the same work could cost, measured in the same run. */
  readonly floor?: { readonly what: string; readonly samples: readonly number[] };
  readonly target: { readonly timesFloor: number } | { readonly atMost: number } | { readonly atLeast: number };
}

export function median(samples: readonly number[]): number {
  if (samples.length === 0) throw new Error("Nothing was measured.");
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function formatFigure({ what, unit, samples, floor, target }: Figure): string {
  const number = (value: number) => value.toFixed(unit === "%" ? 2 : 1);
  const row = (label: string, values: readonly number[]) => {
    const range = `${number(Math.min(...values))} to ${number(Math.max(...values))}`;
    return `  ${label.padEnd(44)} ${number(median(values)).padStart(8)} ${unit.padEnd(2)}  (${range}, n=${values.length})`;
  };
  const [result, resultUnit] =
    "timesFloor" in target ? [median(samples) / median(floor.samples), "× the floor"] : [median(samples), ` ${unit}`];
  const [limit] = Object.values(target);
  const [sign, isMet] = "atLeast" in target ? ["≥", result >= limit] : ["≤", result <= limit];
  const verdict = `${result.toFixed(2)}${resultUnit}; target ${sign} ${limit}: ${isMet ? "met" : "MISSED"}`;
  return [what, row("systole", samples), ...(floor ? [row(floor.what, floor.samples)] : []), `  ${verdict}`].join("\n");
}
