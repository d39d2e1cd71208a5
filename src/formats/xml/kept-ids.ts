// Pairs and expressions have no id in the model, yet scripts change and delete them by theirs.
import { usualId } from "./grammar.ts";
import { descendantsOf, type Element } from "./tree.ts";

/** The inventory, labels and windows travel in pairs whose ids are made anew at each printing. */
const OUR_PAIRS = "systole.";

/** The ids that are not the usual ones, by the usual ones. */
export function unusualIdsIn(configuration: Element): Record<string, string> | undefined {
  const ids: [usual: string, id: string][] = [];
  const note = (usual: string, id = usual): void => {
    if (id !== usual) ids.push([usual, id]);
  };
  for (const { name: parentName, attributes, children } of descendantsOf(configuration)) {
    if (attributes.id === undefined) continue;
    let expressions = 0;
    for (const { name, attributes: own, children: inner } of children) {
      if (name === "nvpair" && own.name?.startsWith(OUR_PAIRS)) continue;
      let usual: string | undefined;
      if (name === "nvpair") usual = usualId(attributes.id, own.name ?? "");
      else if (name.endsWith("expression")) usual = usualId(attributes.id, "expression", expressions++);
      else if (parentName === "date_expression") usual = usualId(attributes.id, name);
      if (usual !== undefined) note(usual, own.id);
      for (const { attributes: selected } of name === "select" ? inner.flatMap((choice) => choice.children) : []) {
        note(usualId(attributes.id, `attribute-${selected.name ?? ""}`), selected.id);
      }
    }
  }
  return ids.length > 0 ? Object.fromEntries(ids) : undefined;
}
