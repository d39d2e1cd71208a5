// What becomes of the inventory that an edit asks for. A manifest, a replace and a rollback say what is wanted; what the
// cluster has made of that is not theirs to change. So none of them destroys data, or revives a binding.
import type { Configuration } from "../configuration.ts";
import { isSame } from "../is-same.ts";
import { error, type Problem, warning } from "../problem.ts";
import { without } from "../without.ts";
import { type Hearing, RULES, type Rules } from "./admission-rules.ts";
import { isDeliberate } from "./edits.ts";
import { findItem, inventoryOf, volumeOf, withInventory } from "./lookup.ts";
import { keyOf, SECTIONS, subjectOf } from "./names.ts";
import { defaultClassOf } from "./provisioners.ts";
import type { Inventory, Item, Section } from "./schema.ts";
import { uidFrom } from "./uids.ts";

export interface Occasion {
  /** New uids are made from it, so it must never recur. */
  readonly seed: string;
  readonly now: number;
}

export interface Admission {
  readonly configuration: Configuration;
  /** An error refuses the edit. */
  readonly problems: readonly Problem[];
}

export function admit(before: Configuration, after: Configuration, occasion: Occasion): Admission {
  const [stored, wanted] = [inventoryOf(before), inventoryOf(after)];
  if (stored === wanted) return { configuration: after, problems: [] };
  const problems: Problem[] = [];
  const hearing: Hearing = { stored, wanted, report: (problem) => problems.push(problem) };
  const sections = SECTIONS.map((section) => [section, admitSection(section, hearing, occasion)]);
  const admitted = withDefaultClass(Object.fromEntries(sections) as Inventory);
  return { configuration: withInventory(after, isSame(admitted, stored) ? stored : admitted), problems };
}

/** Objects keep their places, and new ones come last. One that is named twice is left for validation to refuse. */
function admitSection<S extends Section>(section: S, hearing: Hearing, occasion: Occasion): readonly Item<S>[] {
  const [stored, wanted]: (readonly Item<S>[])[] = [hearing.stored[section], hearing.wanted[section]];
  if (!stored || !wanted || stored === wanted) return stored ?? [];
  const rules: Rules<Item<S>> = RULES[section];
  const items = stored.map((old) => {
    const item = successorOf(section, old, hearing);
    return isSame(item, old) ? old : item;
  });
  const uids = new Set(items.map(({ uid }) => uid));
  for (const item of wanted) {
    const key = keyOf(item);
    if (findItem(hearing.stored, section, key) && findItem(hearing.wanted, section, key) === item) continue;
    // A copy of another object's manifest brings that one's uid along.
    const uid = item.uid === undefined || uids.has(item.uid) ? uidFrom(`${occasion.seed} ${section} ${key}`) : item.uid;
    uids.add(uid);
    items.push({ ...(rules.added?.(item, hearing) ?? item), uid, createdAt: item.createdAt ?? occasion.now });
  }
  return items;
}

function successorOf<S extends Section>(section: S, old: Item<S>, hearing: Hearing): Item<S> {
  const rules: Rules<Item<S>> = RULES[section];
  const item = findItem(hearing.wanted, section, keyOf(old));
  if (item && (item === old || isDeliberate(item, old))) return item;
  if (!item || (item.deleting && !old.deleting))
    return old.deleting ? old : (rules.omitted?.(old, hearing) ?? { ...old, deleting: true });
  if (old.deleting && !item.deleting) {
    const id = subjectOf(section, old);
    hearing.report(
      item.uid === old.uid
        ? warning({ id }, `${id} is being deleted, and that cannot be undone.`)
        : error({ id }, `${id} is still being deleted.`, "Try again once it is gone."),
    );
    return old;
  }
  const changed = rules.changed?.(old, item, hearing) ?? item;
  return { ...without(changed, "uid", "createdAt"), ...identityOf(old) } as Item<S>;
}

function identityOf({ uid, createdAt }: Item): Pick<Item, "uid" | "createdAt"> {
  return { ...(uid !== undefined && { uid }), ...(createdAt !== undefined && { createdAt }) };
}

/** As in Kubernetes, a claim that was made before there was a default class gets it too, unless it is bound by then. */
function withDefaultClass(inventory: Inventory): Inventory {
  const storageClass = defaultClassOf(inventory)?.name;
  if (storageClass === undefined) return inventory;
  const claims = inventory.claims.map((claim) =>
    claim.storageClass === undefined && !volumeOf(inventory, claim) ? { ...claim, storageClass } : claim,
  );
  return { ...inventory, claims };
}
