// Applies what `crm_diff` prints.
import { quote } from "../../cib/problem.ts";
import { newElement, pathOf, setAttribute, type Spot, spotsWithin, substitute } from "../../formats/xml/document.ts";
import { childrenOf } from "../../formats/xml/reader.ts";
import type { Element } from "../../formats/xml/tree.ts";
import { usage } from "../flags.ts";
import { callFailed } from "./failures.ts";
import { compareEpochs, versionOf } from "./operations.ts";

export function patch(root: Element, diff: Element): void {
  if (diff.name !== "diff" || diff.attributes.format !== "2") {
    throw usage('--patch takes a <diff format="2">, as crm_diff prints it.');
  }
  const [source] = childrenOf(diff, "version").flatMap((version) => childrenOf(version, "source"));
  if (source && compareEpochs(source, root) !== 0) {
    const [wanted, actual] = [versionOf(source).join("."), versionOf(root).join(".")];
    const reason = `The patch is for version ${wanted}, and the CIB is ${actual}. Make it with crm_diff --no-version.`;
    throw callFailed(compareEpochs(source, root) < 0 ? "old" : "bad-patch", reason);
  }
  const spots = new Map(spotsWithin({ element: root }).map((spot) => [pathOf(spot), spot]));
  const arrivals: Arrival[] = [];
  for (const change of childrenOf(diff, "change")) {
    const { operation = "", path = "" } = change.attributes;
    const spot = spots.get(path);
    if (spot) arrivals.push(...apply(change, spot));
    else if (operation !== "delete") throw callFailed("bad-patch", `The CIB has no ${quote(path)}.`);
  }
  // A position counts the siblings as they are in the end.
  for (const { home, element, position } of arrivals.toSorted((left, right) => left.position - right.position)) {
    home.children.splice(position, 0, element);
  }
}

interface Arrival {
  readonly home: Element;
  readonly element: Element;
  readonly position: number;
}

function apply(change: Element, spot: Spot): Arrival[] {
  const { operation = "" } = change.attributes;
  const position = Number(change.attributes.position ?? Number.MAX_SAFE_INTEGER);
  switch (operation) {
    case "create":
      return change.children.map((element) => ({ home: spot.element, element, position }));
    case "move":
      substitute(spot);
      return spot.parent ? [{ home: spot.parent.element, element: spot.element, position }] : [];
    case "delete":
      substitute(spot);
      return [];
    case "modify": {
      const [list = newElement("change-list")] = childrenOf(change, "change-list");
      for (const { attributes } of list.children) {
        setAttribute(
          spot.element,
          attributes.name ?? "",
          attributes.operation === "set" ? attributes.value : undefined,
        );
      }
      return [];
    }
    default:
      throw callFailed("bad-patch", `A patch has no operation ${quote(operation)}.`);
  }
}
