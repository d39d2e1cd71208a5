/** Where a string stands in plain data. The items of a list stand where the list does. */
export interface Place {
  readonly field: string;
  /** The field that holds `holder`. */
  readonly within: string;
  readonly holder: Readonly<Record<string, unknown>>;
  /** The item before it, in a list. */
  readonly previous?: unknown;
}

/** No configuration nests as deep. A line of a log might, and loses what lies below. */
const DEPTH_LIMIT = 200;

/** A copy of plain data, with every string in it changed. */
export function mapStrings<Data>(data: Data, change: (text: string, place: Place) => string): Data {
  const walk = (value: unknown, place: Place, depth: number): unknown => {
    if (typeof value === "string") return change(value, place);
    if (typeof value !== "object" || value === null) return value;
    if (depth > DEPTH_LIMIT) return null;
    if (Array.isArray(value)) {
      return value.map((item, index, list: unknown[]) =>
        walk(item, { ...place, previous: list[index - 1] }, depth + 1),
      );
    }
    const holder = value as Place["holder"];
    const entries = Object.entries(holder);
    return Object.fromEntries(
      entries.map(([field, item]) => [field, walk(item, { field, within: place.field, holder }, depth + 1)]),
    );
  };
  return walk(data, { field: "", within: "", holder: {} }, 0) as Data;
}
