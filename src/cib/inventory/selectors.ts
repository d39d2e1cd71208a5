import type { Configuration } from "../configuration.ts";
import { HOSTNAME_LABEL } from "./names.ts";
import type { Labels, NodeTerms, Requirement, Selector } from "./selector-schema.ts";

export function labelsOfNode(configuration: Configuration, name: string): Labels {
  return { [HOSTNAME_LABEL]: name, ...configuration.nodes.find((node) => node.name === name)?.labels };
}

export function labelOf(labels: Labels, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

export function selectorFor(labels: Labels): Selector {
  return Object.entries(labels).map(([key, value]) => ({ key, operator: "In", values: [value] }));
}

export function matches(selector: Selector, labels: Labels): boolean {
  return firstUnmet(selector, labels) === undefined;
}

export function matchesAny(terms: NodeTerms, labels: Labels): boolean {
  return terms.some((term) => matches(term, labels));
}

export function firstUnmet(selector: Selector, labels: Labels): Requirement | undefined {
  return selector.find((requirement) => !holds(requirement, labelOf(labels, requirement.key)));
}

function holds({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
      return integerOf(value) > integerOf(values[0]);
    case "Lt":
      return integerOf(value) < integerOf(values[0]);
  }
}

function integerOf(text = ""): number {
  return /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
}

/** As `kubectl -l` takes it, such as `disk=ssd` or `zone notin (a,b)`. */
export function formatRequirement({ key, operator, values }: Requirement): string {
  const [only] = values.length === 1 ? values : [];
  switch (operator) {
    case "In":
      return only === undefined ? `${key} in (${values.join(",")})` : `${key}=${only}`;
    case "NotIn":
      return only === undefined ? `${key} notin (${values.join(",")})` : `${key}!=${only}`;
    case "Exists":
      return key;
    case "DoesNotExist":
      return `!${key}`;
    case "Gt":
      return `${key}>${only ?? ""}`;
    case "Lt":
      return `${key}<${only ?? ""}`;
  }
}
