// As in crmsh, the constraints of a deleted group or clone pass to the first thing that it held.
import type { Configuration, Constraint } from "./configuration.ts";
import { resourcesNamedBy, writtenResourcesOf } from "./resources.ts";
import { treeOf } from "./tree.ts";

/** One that is about promotion, has sets, or would tie the heir to itself is left to be removed or thinned. */
export function withConstraintsHandedDown(configuration: Configuration, deleted: readonly string[]): Configuration {
  const gone = new Set(deleted);
  const heirs = new Map<string | undefined, string>();
  for (const { resource } of writtenResourcesOf(configuration)) {
    const heir = gone.has(resource.id) ? treeOf(resource).find((each) => !gone.has(each.resource.id)) : undefined;
    if (heir) heirs.set(resource.id, heir.resource.id);
  }
  const constraints = configuration.constraints.map((constraint) => {
    const passed = handedDown(constraint, heirs);
    const named = resourcesNamedBy(passed);
    return new Set(named).size === named.length ? passed : constraint;
  });
  return { ...configuration, constraints };
}

function handedDown(constraint: Constraint, heirs: ReadonlyMap<string | undefined, string>): Constraint {
  const pass = (field: string, id?: string, ...about: (string | undefined)[]): object => {
    const heir = about.some((word) => /promote|demote/i.test(word ?? "")) ? undefined : heirs.get(id);
    return heir === undefined ? {} : { [field]: heir };
  };
  switch (constraint.kind) {
    case "order": {
      const { first, firstAction, then, thenAction = firstAction } = constraint;
      return { ...constraint, ...pass("first", first, firstAction), ...pass("then", then, thenAction) };
    }
    case "colocation": {
      const { resource, role, withRole } = constraint;
      return { ...constraint, ...pass("resource", resource, role), ...pass("with", constraint.with, withRole) };
    }
    case "location": {
      const { resource, role, rules } = constraint;
      return { ...constraint, ...pass("resource", resource, role, ...rules.map((rule) => rule.role)) };
    }
    case "ticket":
      return { ...constraint, ...pass("resource", constraint.resource, constraint.role) };
  }
}
