import type { Requirement, Selector } from "../cib/inventory/selector-schema.ts";
import { quote } from "../cib/problem.ts";
import { SystoleError } from "./errors.ts";

const PRESENCE = /^(!?)\s*([\w./-]+)$/;
const COMPARISON = /^([\w./-]+)\s*(==|!=|=|>|<)\s*([\w.-]*)$/;
const MEMBERSHIP = /^([\w./-]+)\s+(in|notin)\s*\(([\w.,\s-]*)\)$/;
const COMMA_OUTSIDE_BRACKETS = /,(?![^(]*\))/;

const OPERATORS = new Map<string, Requirement["operator"]>([
  ["=", "In"],
  ["==", "In"],
  ["in", "In"],
  ["!=", "NotIn"],
  ["notin", "NotIn"],
  [">", "Gt"],
  ["<", "Lt"],
]);

/** Reads the value of `-l`, such as `app=db,tier notin (a,b),!canary`. An empty one is refused: it would pick all. */
export function readSelector(text: string): Selector {
  return text.split(COMMA_OUTSIDE_BRACKETS).map((term) => readRequirement(term.trim()));
}

function readRequirement(term: string): Requirement {
  const [, negation, present] = PRESENCE.exec(term) ?? [];
  if (present !== undefined) return { key: present, operator: negation ? "DoesNotExist" : "Exists", values: [] };
  const [, key, sign = "", values = ""] = COMPARISON.exec(term) ?? MEMBERSHIP.exec(term) ?? [];
  const operator = OPERATORS.get(sign);
  if (key !== undefined && operator) return { key, operator, values: values.split(",").map((value) => value.trim()) };
  const forms = 'KEY=VALUE, KEY!=VALUE, "KEY in (A,B)", "KEY notin (A,B)", KEY or !KEY';
  throw new SystoleError("usage", `${quote(term)} is not a label selector. Write ${forms}.`);
}
