export interface Figure {
  readonly what: string;
  readonly unit: "ms" | "%" | "MB";
  readonly samples: readonly number[];
  /** The least that the same work could cost, measured in the same run. */
  readonly floor: { readonly what: string; readonly samples: readonly number[] };
  readonly target: { readonly timesFloor: number } | { readonly atMost: number };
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
  const [result, limit, resultUnit] =
    "timesFloor" in target
      ? [median(samples) / median(floor.samples), target.timesFloor, "× the floor"]
      : [median(samples), target.atMost, ` ${unit}`];
  const verdict = `${result.toFixed(2)}${resultUnit}; target ≤ ${limit}: ${result <= limit ? "met" : "MISSED"}`;
  return [what, row("systole", samples), row(floor.what, floor.samples), `  ${verdict}`].join("\n");
}
