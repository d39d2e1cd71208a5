// The tables of `get`, with kubectl's columns where systole has the same to say.
import { consumersOfClaim, findConsumer } from "../cib/inventory/consumers.ts";
import { volumeOf } from "../cib/inventory/lookup.ts";
import { keyOf, podId } from "../cib/inventory/names.ts";
import type { Item, Section } from "../cib/inventory/schema.ts";
import { isNamespaced, typeNameOf } from "../client/kinds.ts";
import { namespaceOf, type Entry } from "../client/selection.ts";
import { isReady, membersOf, nodeOf, reasonFor } from "../client/standing.ts";
import { resourceIn, type Stock } from "../client/stock.ts";
import {
  ageText,
  modesText,
  NONE,
  pairsOf,
  selectorText,
  sourceText,
  standingCell,
  termsText,
} from "./inventory-cells.ts";
import { paint, type Line, type Span } from "./output.ts";
import { table } from "./table.ts";

export interface Layout {
  readonly wide: boolean;
  readonly allNamespaces?: boolean;
  readonly showLabels?: boolean;
  readonly headers: boolean;
}

/** Cells by their headings. */
type Row = Readonly<Record<string, Span | undefined>>;

interface Columns<S extends Section> {
  readonly usual: (item: Item<S>, stock: Stock) => Row;
  readonly wide: (item: Item<S>, stock: Stock) => Row;
}

const COLUMNS: { readonly [S in Section]: Columns<S> } = {
  classes: {
    usual: ({ provisioner, reclaimPolicy, bindingMode, isDefault }) => ({
      PROVISIONER: provisioner,
      RECLAIMPOLICY: reclaimPolicy,
      VOLUMEBINDINGMODE: bindingMode,
      DEFAULT: isDefault ? "yes" : "no",
    }),
    wide: ({ allowedNodes }) => ({ NODES: termsText(allowedNodes) }),
  },
  volumes: {
    usual: (item, stock) => ({
      CAPACITY: item.capacity,
      "ACCESS MODES": modesText(item.accessModes),
      "RECLAIM POLICY": item.reclaimPolicy,
      STATUS: standingCell(stock, { section: "volumes", item }),
      CLAIM: item.claimRef && `${item.claimRef.namespace}/${item.claimRef.name}`,
      STORAGECLASS: item.storageClass,
    }),
    wide: ({ volumeMode, source, nodeAffinity }) => ({
      VOLUMEMODE: volumeMode,
      SOURCE: sourceText(source),
      NODES: termsText(nodeAffinity),
    }),
  },
  claims: {
    usual(item, stock) {
      const volume = volumeOf(stock.inventory, item);
      return {
        STATUS: standingCell(stock, { section: "claims", item }),
        VOLUME: volume?.name,
        CAPACITY: volume?.capacity,
        "ACCESS MODES": modesText((volume ?? item).accessModes),
        STORAGECLASS: item.storageClass,
      };
    },
    wide: (item, { configuration }) => ({
      VOLUMEMODE: item.volumeMode,
      REQUEST: item.request,
      "USED BY": consumersOfClaim(configuration, keyOf(item))
        .map(({ id, pod }) => pod?.name ?? id)
        .join(","),
    }),
  },
  sets: {
    usual: (set, stock) => ({
      READY: `${membersOf(stock, set).filter((pod) => isReady(stock, pod)).length}/${set.replicas}`,
    }),
    wide: ({ template: { spec } }) => ({ CONTAINERS: spec.container.name, IMAGES: spec.container.image }),
  },
  pods: {
    usual: (item, stock) => ({
      READY: isReady(stock, item) ? "1/1" : "0/1",
      STATUS: standingCell(stock, { section: "pods", item }),
      NODE: nodeOf(stock, item),
    }),
    wide: (item, stock) => ({
      RESOURCE: podId(item),
      AGENT: resourceIn(stock, podId(item))?.agent,
      CLAIMS: findConsumer(stock.configuration, podId(item))?.claims.join(","),
    }),
  },
  budgets: {
    usual: ({ minAvailable = "N/A", maxUnavailable = "N/A" }) => ({
      "MIN AVAILABLE": String(minAvailable),
      "MAX UNAVAILABLE": String(maxUnavailable),
    }),
    wide: ({ selector }) => ({ SELECTOR: selectorText(selector) }),
  },
};

/** One table for each kind. If there are several, each name says its kind. */
export function tablesOf(stock: Stock, entries: readonly Entry[], layout: Layout): Line[] {
  const sections = [...new Set(entries.map(({ section }) => section))];
  return sections.flatMap((section, index) => {
    const ofKind = entries.filter((entry) => entry.section === section);
    const prefix = sections.length > 1 ? `${typeNameOf(section)}/` : "";
    const hasReasons = ofKind.some((entry) => reasonFor(stock, entry) !== undefined);
    const rows = ofKind.map((entry): Row => ({
      ...(layout.allNamespaces && isNamespaced(section) && { NAMESPACE: namespaceOf(entry.item) }),
      NAME: prefix + entry.item.name,
      ...cellsOf(stock, entry.section, entry.item, layout),
      ...(hasReasons && { REASON: paint("dim", reasonFor(stock, entry)?.replaceAll("\n", " ") ?? "") }),
    }));
    const headings = layout.headers ? [Object.keys(rows[0] ?? {}).map((heading) => paint("bold", heading))] : [];
    const cells = rows.map((row) => Object.values(row).map((cell = "") => (cell === "" ? NONE : cell)));
    return [...(index > 0 ? [""] : []), ...table([...headings, ...cells])];
  });
}

function cellsOf<S extends Section>(stock: Stock, section: S, item: Item<S>, { wide, showLabels }: Layout): Row {
  const columns: Columns<S> = COLUMNS[section];
  return {
    ...columns.usual(item, stock),
    AGE: ageText(item.createdAt),
    ...(wide && columns.wide(item, stock)),
    ...(showLabels && { LABELS: pairsOf(item.labels).join(",") }),
  };
}
