// What changed in an inventory, in a few words each. They never show a value that may be secret, such as a pod's env.
import { isSame } from "../is-same.ts";
import { shownValue } from "../secrets.ts";
import { findItem, volumeOf } from "./lookup.ts";
import { keyOf, SECTIONS } from "./names.ts";
import type { Inventory, Item, Section } from "./schema.ts";
import { labelOf } from "./selectors.ts";
import type { Claim, Volume } from "./storage-schema.ts";
import type { Pod, StatefulSet } from "./workload-schema.ts";

const NOUNS = {
  classes: "storage_class",
  volumes: "volume",
  claims: "claim",
  sets: "statefulset",
  pods: "pod",
  budgets: "budget",
} as const satisfies Record<Section, string>;

type Change = readonly [section: Section, before: Item | undefined, after: Item];

export function describeInventory(before: Inventory, after: Inventory): string[] {
  if (before === after) return [];
  return SECTIONS.flatMap((section) => {
    const label = (item: Item): string => `${NOUNS[section]} ${keyOf(item)}`;
    // An object with another uid is another object.
    const counterpart = (inventory: Inventory, item: Item): Item | undefined => {
      const other = findItem(inventory, section, keyOf(item));
      return (other?.uid ?? item.uid) === (item.uid ?? other?.uid) ? other : undefined;
    };
    return [
      ...before[section].flatMap((item) => (counterpart(after, item) ? [] : `removed ${label(item)}`)),
      ...after[section].flatMap((item) => {
        const old = counterpart(before, item);
        const details = describeItem([section, old, item], before, after).map((what) => `${label(item)}: ${what}`);
        return old ? details : [`added ${label(item)}`, ...details];
      }),
    ];
  });
}

function describeItem([section, old, item]: Change, before: Inventory, after: Inventory): string[] {
  const boundTo = (inventory: Inventory, claim: Item | undefined): string | undefined =>
    section === "claims" && claim ? volumeOf(inventory, claim as Claim)?.name : undefined;
  const [was, is] = [boundTo(before, old), boundTo(after, item)];
  const binding = was === is ? [] : [is === undefined ? "no longer bound" : `bound to ${is}`];
  if (!old || old === item) return binding;

  const [earlier, later]: readonly [Fields, Fields] = [old, item];
  const fields = [...new Set([...Object.keys(earlier), ...Object.keys(later)])].filter(
    (field) => !isSame(earlier[field], later[field]) && !(field === "volumeName" && binding.length > 0),
  );
  const worded = fields.map((field) => wordingOf(field, earlier, later));
  const others = fields.filter((_, index) => worded[index] === undefined);
  const rest = others.length > 0 ? [`changed ${others.join(", ")}`] : [];
  return [...binding, ...worded.flatMap((words) => words ?? []), ...rest];
}

type Fields = Readonly<Record<string, unknown>> & Partial<Omit<Volume & Pod & StatefulSet, "selector">>;

/** For the changes that tell an object's story. */
function wordingOf(field: string, before: Fields, after: Fields): string | string[] | undefined {
  switch (field) {
    case "deleting":
      return after.deleting && "is being deleted";
    case "claimRef":
      if (!after.claimRef) return "no longer held for a claim";
      return `${after.claimRef.uid === undefined ? "reserved for" : "given to"} ${keyOf(after.claimRef)}`;
    case "released":
      return after.released ? "released" : "no longer released";
    case "provisioned":
      return after.provisioned === "made" ? "provisioned" : undefined;
    case "node":
      return after.node === undefined ? "no longer placed" : `placed on ${after.node}`;
    case "hasStarted":
      return after.hasStarted && "has started";
    case "replicas":
      return `replicas=${String(after.replicas)}`;
    case "meta":
      return Object.keys({ ...before.meta, ...after.meta }).flatMap((name) => {
        const value = labelOf(after.meta ?? {}, name);
        if (value === labelOf(before.meta ?? {}, name)) return [];
        return value === undefined ? `${name} unset` : `${name}=${shownValue(name, value).replace(/\p{Cc}/gu, " ")}`;
      });
    default:
      return undefined;
  }
}
