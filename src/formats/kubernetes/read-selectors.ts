// Selectors and affinities.
import { HOSTNAME_LABEL } from "../../cib/inventory/names.ts";
import { type NodeTerms, Requirement, type Selector } from "../../cib/inventory/selector-schema.ts";
import { selectorFor } from "../../cib/inventory/selectors.ts";
import type { PodSpec, PodTerm } from "../../cib/inventory/workload-schema.ts";
import type { Field } from "./field.ts";

export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
export const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

const SET_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"] as const;

export function readSelector(field: Field): Selector {
  // Sorted, since tools reorder mappings and a selector may not change.
  const labels = selectorFor(field.get("matchLabels").record()).sort((left, right) => (left.key < right.key ? -1 : 1));
  const selector = [...labels, ...readRequirements(field.get("matchExpressions"), SET_OPERATORS)];
  // Labels written as in a Service would otherwise leave a selector that picks everything.
  if (field.names().some((name) => field.tree.fields?.get(name)?.value.text !== undefined)) {
    field.fail("holds labels directly.", 'Put them under "matchLabels".');
  }
  return selector;
}

function readRequirements(list: Field, operators: readonly Requirement["operator"][]): Selector {
  return list.list().map((field) => {
    const [key, operator] = [field.get("key").text(), field.get("operator").choice(operators)];
    const given = field.get("values");
    const values = given.texts();
    if (operator.endsWith("In") && values.length === 0) given.missing(`${operator} needs at least one.`);
    if (operator.includes("Exist") && values.length > 0) given.fail(`must be empty for ${operator}.`);
    if (/^[GL]t$/.test(operator) && !/^[+-]?\d+$/.test(values.join(" "))) {
      given.fail(`must be one whole number for ${operator}.`);
    }
    return { key, operator, values };
  });
}

function readNodeTerm(term: Field): Selector {
  const byName = term.get("matchFields");
  for (const field of byName.list()) field.get("key").choice(["metadata.name"]);
  return [
    ...readRequirements(term.get("matchExpressions"), [...SET_OPERATORS, "Gt", "Lt"]),
    ...readRequirements(byName, ["In", "NotIn"]).map((requirement) => ({ ...requirement, key: HOSTNAME_LABEL })),
  ];
}

/** In Kubernetes an empty term matches no node. In the model it would match all. */
export function readNodeTerms(required: Field): NodeTerms | undefined {
  if (!required.isGiven) return undefined;
  const list = required.get("nodeSelectorTerms");
  const terms = list.list().map(readNodeTerm);
  if (terms.every((term) => term.length === 0)) list.missing("Give a term with matchExpressions, or no node matches.");
  return terms.filter((term) => term.length > 0);
}

/** Kubernetes has no `operator` here. It is printed for a class from crm text that needs one. */
export function readTopologies(field: Field): NodeTerms | undefined {
  return field.filled?.list().map((term) => {
    const expressions = term.get("matchLabelExpressions");
    if (expressions.isEmpty) expressions.missing();
    return expressions.list().map((each) => ({
      key: each.get("key").text(),
      operator: each.get("operator").optional?.choice(Requirement.shape.operator.options) ?? "In",
      values: each.get("values").texts(),
    }));
  });
}

type Affinities = Pick<PodSpec, "nodeAffinity" | "preferredNodes" | "podAffinity" | "podAntiAffinity">;

export function readAffinities(affinity: Field): Affinities {
  const nodes = affinity.get("nodeAffinity");
  const preferences = nodes.get(PREFERRED).list();
  // A term without a selector matches no pod, so it can never be met, and never be broken.
  for (const term of affinity.get("podAffinity").get(REQUIRED).list()) {
    if (!term.get("labelSelector").isGiven) term.get("labelSelector").missing();
  }
  return {
    nodeAffinity: readNodeTerms(nodes.get(REQUIRED)),
    preferredNodes: preferences
      .map((each) => ({ weight: weightOf(each), selector: readNodeTerm(each.get("preference")) }))
      .filter(({ selector }) => selector.length > 0),
    podAffinity: readPodTerms(affinity.get("podAffinity")),
    podAntiAffinity: readPodTerms(affinity.get("podAntiAffinity")),
  };
}

function readPodTerms(field: Field): PodTerm[] {
  const [required, preferred] = [field.get(REQUIRED).list(), field.get(PREFERRED).list()];
  return [
    ...required.flatMap((term) => readPodTerm(term)),
    ...preferred.flatMap((each) => readPodTerm(each.get("podAffinityTerm"), weightOf(each))),
  ];
}

function readPodTerm(term: Field, weight?: number): PodTerm[] {
  const selector = term.get("labelSelector");
  const topologyKey = term.get("topologyKey").text();
  const namespaces = term.get("namespaces").filled?.texts();
  // Even an empty one means something: every namespace.
  term.get("namespaceSelector").optional?.skip({ evenIfEmpty: true });
  return selector.isGiven ? [{ selector: readSelector(selector), topologyKey, namespaces, weight }] : [];
}

function weightOf(preference: Field): number {
  return preference.get("weight").integer(1, 100);
}
