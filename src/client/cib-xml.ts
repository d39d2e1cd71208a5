// The model as Pacemaker's tools show it, and the way back from there.
import type { Configuration } from "../cib/configuration.ts";
import { isSame } from "../cib/is-same.ts";
import type { ClusterStatus } from "../cib/status.ts";
import type { Edition } from "../cluster/ledger.ts";
import type { ItemReader } from "../formats/item-json.ts";
import type { Source } from "../formats/source.ts";
import { usualId } from "../formats/xml/grammar.ts";
import { INVENTORY_SET } from "../formats/xml/inventory.ts";
import { printStatus } from "../formats/xml/status-print.ts";

/** With its version for an epoch. */
export function printEdition(
  { configuration, version }: Pick<Edition, "configuration" | "version">,
  status: ClusterStatus,
): string {
  return printStatus(withToolsIds(configuration), status, version);
}

/** A set that has no id gets the one that crmsh or crm_attribute would have given it. */
export function withToolsIds(configuration: Configuration): Configuration {
  const ofNodes = configuration.nodes.map(({ name, id = name }): [string, string] => {
    const set = usualId("nodes", id);
    return [usualId(set, "instance_attributes"), set];
  });
  const xmlIds = {
    [usualId("crm_config", "cluster_property_set")]: "cib-bootstrap-options",
    [usualId("rsc_defaults", "meta_attributes")]: "rsc-options",
    [usualId("op_defaults", "meta_attributes")]: "op-options",
    ...Object.fromEntries(ofNodes),
    ...configuration.xmlIds,
  };
  return { ...configuration, xmlIds };
}

/** The schemas of an inventory are slow to load, and few CIBs hold one. */
export async function itemReaderFor({ text }: Source): Promise<ItemReader | undefined> {
  return text.includes(INVENTORY_SET) ? (await import("../formats/read-item.ts")).readItem : undefined;
}

/**
 * XML spells some things in its own way, and lists every member as a node. `shown` is `stored` after a trip through it,
 * and `edited` what was made of that. What the edit left alone stays exactly as it is stored.
 */
export function withUntouchedParts(stored: Configuration, shown: Configuration, edited: Configuration): Configuration {
  const parts = (Object.keys(edited) as (keyof Configuration)[]).map((key) => {
    const [was, seen, is] = [stored[key], shown[key], edited[key]];
    if (isSame(seen, is)) return [key, was];
    if (!Array.isArray(was) || !Array.isArray(seen) || !Array.isArray(is) || key === "foreign") return [key, is];
    const positions = new Map(seen.map((item, position) => [JSON.stringify(item), position]));
    const restored = is.flatMap((item): unknown => {
      const position = positions.get(JSON.stringify(item));
      return position === undefined ? item : (was[position] ?? []);
    });
    return [key, restored];
  });
  return Object.fromEntries(parts.filter(([, part]) => part !== undefined)) as Configuration;
}
