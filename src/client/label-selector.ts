import type { Selector } from "../cib/inventory/selector-schema.ts";
import { quote } from "../cib/problem.ts";
import { readSelector as parse } from "../formats/crm/selectors.ts";
import { SystoleError } from "./errors.ts";

/** Reads the value of `-l`, such as `app=db,tier notin (a,b),!canary`. An empty one is refused: it would pick all. */
export function readSelector(text: string): Selector {
  const selector = parse(text);
  if (selector?.length) return selector;
  const forms = 'KEY=VALUE, KEY!=VALUE, "KEY in (A,B)", "KEY notin (A,B)", KEY or !KEY';
  throw new SystoleError("usage", `${quote(text)} is not a label selector. Write ${forms}.`);
}
