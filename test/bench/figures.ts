interface Series {
  readonly what: string;
  readonly samples: readonly number[];
}

export interface Figure extends Series {
  readonly unit: "ms" | "%" | "MB" | "×" | "kB/s" | "/s" | "files";
  /** The least that the same work could cost, measured in the same run. */
  readonly floor?: Series;
  /** Something else that does the same work. */
  readonly peer?: Series;
  readonly target:
    | { readonly timesFloor: number }
    | { readonly timesPeer: number }
    | { readonly atMost: number }
    | { readonly atLeast: number };
}

export function median(samples: readonly number[]): number {
  if (samples.length === 0) throw new Error("Nothing was measured.");
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function formatFigure(figure: Figure): string {
  const { what, unit, samples, floor, peer } = figure;
  const number = (value: number) => value.toFixed(unit === "%" ? 2 : 1);
  const row = ({ what: label, samples: values }: Series) => {
    const range = `  (${number(Math.min(...values))} to ${number(Math.max(...values))}, n=${values.length})`;
    const middle = `${number(median(values)).padStart(8)} ${unit.padEnd(2)}`;
    return `  ${label.padEnd(46)} ${middle}${values.length > 1 ? range : ""}`;
  };
  const rows = [{ what: "systole", samples }, floor, peer].filter(Boolean).map(row);
  return [what, ...rows, `  ${verdictOn(figure)}`].join("\n");
}

function verdictOn({ unit, samples, floor, peer, target }: Figure): string {
  const base = "timesFloor" in target ? floor : "timesPeer" in target ? peer : undefined;
  const scaled = (value: number) => (base ? value / median(base.samples) : value);
  const result = scaled(median(samples));
  const measure =
    "timesPeer" in target
      ? `× as long (worst ${scaled(Math.max(...samples)).toFixed(2)}×)`
      : base
        ? "× the floor"
        : ` ${unit}`;
  const [limit] = Object.values(target);
  const [sign, isMet] = "atLeast" in target ? ["≥", result >= limit] : ["≤", result <= limit];
  return `${result.toFixed(2)}${measure}; target ${sign} ${Number(limit.toFixed(3))}: ${isMet ? "met" : "MISSED"}`;
}
