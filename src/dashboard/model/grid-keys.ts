// Where a key takes the focus in the grid.

export interface Cell {
  readonly row: number;
  readonly column: number;
}

/** The nearest cell that exists. `last` is the bottom right one. */
export function within({ row, column }: Cell, last: Cell): Cell {
  return { row: Math.max(0, Math.min(row, last.row)), column: Math.max(0, Math.min(column, last.column)) };
}

/** Undefined for a key that does not move it. */
export function cellAfter(key: string, ctrl: boolean, { row, column }: Cell, last: Cell): Cell | undefined {
  const moves: Record<string, Cell> = {
    ArrowUp: { row: row - 1, column },
    ArrowDown: { row: row + 1, column },
    ArrowLeft: { row, column: column - 1 },
    ArrowRight: { row, column: column + 1 },
    Home: { row: ctrl ? 0 : row, column: 0 },
    End: { row: ctrl ? last.row : row, column: last.column },
  };
  const target = moves[key];
  return target && within(target, last);
}
