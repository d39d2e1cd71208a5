// The locations and colocations that bear on a resource, with sets, tags, patterns and rules worked out.
import type { Configuration, Role } from "../cib/configuration.ts";
import { usualId } from "../formats/xml/grammar.ts";
import { blueprintOf } from "../scheduler/blueprint.ts";
import { matchesOf } from "../scheduler/locations.ts";
import type { Schedule } from "../scheduler/schedule.ts";

export interface Preference {
  /** Of the rule, if it has one, or else of the constraint. */
  readonly id: string;
  readonly node: string;
  readonly score: number;
}

export interface Tie {
  readonly id: string;
  readonly dependent: string;
  readonly primary: string;
  readonly dependentRole?: Role;
  readonly primaryRole?: Role;
  readonly score: number;
}

export function preferencesOf({ cluster }: Schedule, resource: string): Preference[] {
  return (blueprintOf(cluster.configuration).locations.get(resource) ?? []).flatMap((application) =>
    (["placement", "promotion"] as const)
      .flatMap((purpose) => matchesOf(cluster, application, purpose))
      .map(({ node, score, source }) => {
        const { id, rules } = application.constraint;
        const rule = source.kind === "location" ? source.rule : undefined;
        return { id: rule ? (rule.id ?? usualId(id, "rule", rules.indexOf(rule))) : id, node: node.name, score };
      }),
  );
}

/** Those that constraints make, not groups. */
export function tiesOf(configuration: Configuration): Tie[] {
  return blueprintOf(configuration)
    .pairings.filter(({ origin }) => origin.kind === "colocation")
    .map(({ origin, dependent, primary, score }) => ({
      id: origin.id,
      dependent: dependent.resource.id,
      primary: primary.resource.id,
      dependentRole: dependent.role,
      primaryRole: primary.role,
      score,
    }));
}

/** All that want to run with it, directly or through others. */
export function followersOf(configuration: Configuration, id: string): string[] {
  const ties = tiesOf(configuration).filter(({ score }) => score > 0);
  const reached = new Set([id]);
  for (const each of reached) for (const { dependent, primary } of ties) if (primary === each) reached.add(dependent);
  return [...reached].slice(1);
}
