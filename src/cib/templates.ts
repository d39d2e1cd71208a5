// What a template lends to the primitives that name it.
import type { Configuration, Operation, Primitive, Resource, Template } from "./configuration.ts";
import { memoise } from "./memoise.ts";
import { changeTree } from "./tree.ts";
import { parseRole } from "./values.ts";

/** The top-level resources, with each primitive's template merged into it. */
export const withTemplates = memoise(({ resources, templates }: Configuration): readonly Resource[] => {
  if (templates.length === 0) return resources;
  const byId = new Map(templates.map((template) => [template.id, template]));
  return resources.map((top) =>
    changeTree(top, (resource) => {
      if (resource.kind !== "primitive") return resource;
      const template = byId.get(resource.template ?? "");
      return template ? { ...resource, ...merged(resource, template) } : resource;
    }),
  );
});

/** A primitive holds a copy of its template's agent, which this brings up to date. */
export function withAgentsOf(templates: readonly Template[], resources: Resource[]): Resource[] {
  if (templates.length === 0) return resources;
  const agents = new Map(templates.map(({ id, agent }) => [id, agent]));
  return resources.map((top) =>
    changeTree(top, (resource) => {
      const agent = resource.kind === "primitive" ? agents.get(resource.template ?? "") : undefined;
      return agent ? { ...resource, agent } : resource;
    }),
  );
}

/** The primitive's own values come first, and so win. Its operations replace those of the same name and role. */
function merged(primitive: Primitive, template: Template): Omit<Template, "id"> {
  const own = new Set(primitive.operations.map(purposeOf));
  return {
    agent: template.agent,
    parameters: [...primitive.parameters, ...template.parameters],
    meta: [...primitive.meta, ...template.meta],
    utilization: [...primitive.utilization, ...template.utilization],
    operations: [...primitive.operations, ...template.operations.filter((lent) => !own.has(purposeOf(lent)))],
  };
}

function purposeOf({ name, options }: Operation): string {
  const role = parseRole(options.role ?? "") ?? "Started";
  return `${name} ${role === "Unpromoted" ? "Started" : role}`;
}
