// Selectors as `kubectl -l` takes them, such as `disk=ssd,zone in (a,b),!spot`. A `|` parts alternatives.
import type { NodeTerms, Requirement, Selector } from "../../cib/inventory/selector-schema.ts";
import { formatRequirement } from "../../cib/inventory/selectors.ts";

const REQUIREMENT =
  /\s*(!?)([\w./-]+)\s*(?:(==?|!=|<|>)\s*([\w.+-]*)|(?<=\s)(in|notin)\s*\(([\w.,\s-]*)\))?\s*(?:,(?!$)|$)/gy;

const OPERATORS = new Map(
  Object.entries<Requirement["operator"]>({
    "=": "In",
    "==": "In",
    "!=": "NotIn",
    "<": "Lt",
    ">": "Gt",
    in: "In",
    notin: "NotIn",
  }),
);

export function readSelector(text: string): Selector | undefined {
  // With single blanks, the pattern has nothing to backtrack over.
  const tidy = text.trim().replace(/\s+/g, " ");
  const selector: Selector = [];
  let length = 0;
  for (const [whole, not, key = "", sign, value = "", word, list] of tidy.matchAll(REQUIREMENT)) {
    const operator = OPERATORS.get(sign ?? word ?? "");
    if (operator && not) return undefined;
    const values = list?.split(",").map((each) => each.trim()) ?? (operator ? [value] : []);
    selector.push({ key, operator: operator ?? (not ? "DoesNotExist" : "Exists"), values });
    length += whole.length;
  }
  return length === tidy.length ? selector : undefined;
}

export function spellSelector(selector: Selector): string {
  return selector.map(formatRequirement).join(",");
}

export function readTerms(text: string): NodeTerms | undefined {
  const terms = text.split("|").map(readSelector);
  // An empty alternative would admit every node.
  return terms.every((term): term is Selector => term !== undefined && term.length > 0) ? terms : undefined;
}

export function spellTerms(terms: NodeTerms): string {
  return terms.map(spellSelector).join(" | ");
}
