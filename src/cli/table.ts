import type { Line, Span } from "./output.ts";

const GAP = 2;

/** Lines up the cells of each column. The last cell of a row takes no padding, and widens no column. */
export function table(rows: readonly (readonly Span[])[], indent = ""): Line[] {
  const trimmed = rows.map((row) => row.slice(0, row.findLastIndex((cell) => widthOf(cell) > 0) + 1));
  const widths: number[] = [];
  for (const row of trimmed) {
    row.slice(0, -1).forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  }
  return trimmed.map((row) => {
    const line: Span[] = [indent];
    row.forEach((cell, column) => {
      line.push(cell);
      if (column < row.length - 1) line.push(" ".repeat((widths[column] ?? 0) - widthOf(cell) + GAP));
    });
    return line;
  });
}

function widthOf(cell: Span): number {
  return (typeof cell === "string" ? cell : cell.text).length;
}
