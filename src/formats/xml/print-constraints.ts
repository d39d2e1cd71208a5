// `<constraints>`.
import type { Constraint, ResourceSet } from "../../cib/configuration.ts";
import { usualId } from "./grammar.ts";
import { markup, type Markup } from "./markup.ts";
import { printRules, scoreText } from "./print-sets.ts";
import type { Writer } from "./writer.ts";

export function printConstraint(writer: Writer, constraint: Constraint): Markup {
  const { id, kind, sets = [] } = constraint;
  // The schema has no place for a role beside sets, only in them.
  const role = kind === "order" ? undefined : constraint.role;
  const children = [
    ...sets.map((set, index) => printSet(writer, { ...set, role: set.role ?? role }, usualId(id, String(index)))),
    ...(kind === "location" ? printRules(writer, constraint.rules, id) : []),
  ];
  const attributes = attributesOf(
    sets.length > 0 && kind !== "order" ? { ...constraint, role: undefined } : constraint,
  );
  return writer.whole(markup(`rsc_${kind}`, { id, ...attributes }, children), id);
}

function attributesOf(constraint: Constraint): Markup["attributes"] {
  switch (constraint.kind) {
    case "location": {
      const { resource, pattern, role, node, score, discovery } = constraint;
      const where = { node, score: scoreText(score), "resource-discovery": discovery };
      return { rsc: resource, "rsc-pattern": pattern, role, ...where };
    }
    case "colocation":
      return {
        score: scoreText(constraint.score),
        rsc: constraint.resource,
        "rsc-role": constraint.role,
        "with-rsc": constraint.with,
        "with-rsc-role": constraint.withRole,
        "node-attribute": constraint.nodeAttribute,
        influence: constraint.influence,
      };
    case "order":
      return {
        kind: constraint.strength,
        first: constraint.first,
        "first-action": constraint.firstAction,
        then: constraint.then,
        "then-action": constraint.thenAction,
        symmetrical: constraint.symmetrical,
        "require-all": constraint.requireAll,
      };
    case "ticket": {
      const { ticket, resource, role, lossPolicy } = constraint;
      return { ticket, rsc: resource, "rsc-role": role, "loss-policy": lossPolicy };
    }
  }
}

function printSet(writer: Writer, set: ResourceSet, usual: string): Markup {
  const { sequential, ordering, role, action } = set;
  const attributes = {
    id: writer.id(set.id, usual),
    sequential,
    "require-all": set.requireAll,
    ordering,
    role,
    action,
    score: scoreText(set.score),
    kind: set.strength,
  };
  const references = set.resources.map((id) => markup("resource_ref", { id }));
  return writer.whole(markup("resource_set", attributes, references), set.id);
}
