// Values of the inventory, as `get` and `describe` print them.
import type { Labels, NodeTerms, Selector } from "../cib/inventory/selector-schema.ts";
import { formatRequirement } from "../cib/inventory/selectors.ts";
import type { AccessMode, VolumeSource } from "../cib/inventory/storage-schema.ts";
import type { Entry } from "../client/selection.ts";
import { standingOf, type Standing } from "../client/standing.ts";
import type { Stock } from "../client/stock.ts";
import { paint, type Colour, type Span } from "./output.ts";

/** No cell is left empty, so that `awk` can count columns. */
export const NONE = "<none>";

const COLOURS: Record<Standing, Colour> = {
  Available: "green",
  Bound: "green",
  Running: "green",
  Released: "yellow",
  Pending: "yellow",
  Starting: "yellow",
  Stopped: "yellow",
  Terminating: "yellow",
  Unknown: "red",
  Failed: "red",
};

const MODES: Record<AccessMode, string> = {
  ReadWriteOnce: "RWO",
  ReadWriteOncePod: "RWOP",
  ReadWriteMany: "RWX",
  ReadOnlyMany: "ROX",
};

export function standingCell(stock: Stock, entry: Entry): Span | undefined {
  const standing = standingOf(stock, entry);
  return standing && paint(COLOURS[standing], standing);
}

export function modesText(modes: readonly AccessMode[]): string {
  return modes.map((mode) => MODES[mode]).join(",");
}

export function pairsOf(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

export function selectorText(selector: Selector | undefined): string | undefined {
  return selector?.map(formatRequirement).join(",");
}

export function termsText(terms: NodeTerms | undefined): string | undefined {
  return terms?.map(selectorText).join(" or ");
}

export function sourceText(source: VolumeSource): string {
  if (source.type !== "rbd") return `${source.type}:${source.path}`;
  return `rbd:${[source.pool, source.options.namespace, source.image].filter(Boolean).join("/")}`;
}

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

/** In the largest unit of which there are two. */
export function ageText(createdAt: number | undefined, now = Date.now()): string {
  if (createdAt === undefined) return "<unknown>";
  const seconds = Math.max(0, (now - createdAt) / 1000);
  const [unit, size] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
