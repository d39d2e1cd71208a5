// A configuration as crm text sees it: a flat list, in which a group names its members instead of holding them.
import type {
  AttributeSet,
  Configuration,
  Constraint,
  FencingLevel,
  Group,
  NodeEntry,
  Primitive,
} from "../../cib/configuration.ts";
import { TOPOLOGY_ID } from "../../cib/fencing-topology.ts";

export const OPTION_SECTIONS = {
  property: { field: "properties", defaultId: "cib-bootstrap-options" },
  rsc_defaults: { field: "resourceDefaults", defaultId: "rsc-options" },
  op_defaults: { field: "operationDefaults", defaultId: "op-options" },
} as const;

export interface GroupStatement extends Omit<Group, "members"> {
  readonly members: readonly string[];
}

export interface NodeStatement {
  readonly kind: "node";
  /** The node's name. */
  readonly id: string;
  readonly entry: NodeEntry;
}

export interface OptionsStatement extends AttributeSet {
  readonly kind: keyof typeof OPTION_SECTIONS;
  readonly id: string;
}

/** All the fencing levels. There is at most one. */
export interface TopologyStatement {
  readonly kind: "fencing_topology";
  readonly id: typeof TOPOLOGY_ID;
  readonly levels: readonly FencingLevel[];
}

export type Statement = NodeStatement | Primitive | GroupStatement | Constraint | TopologyStatement | OptionsStatement;

export function isOptions(statement: Statement): statement is OptionsStatement {
  return Object.hasOwn(OPTION_SECTIONS, statement.kind);
}

/** Equal for two statements about the same thing. Resources and constraints share one name space. */
export function keyOf(statement: Statement): string {
  const { kind, id } = statement;
  return kind === "node" || kind === "fencing_topology" || isOptions(statement) ? `${kind} ${id}` : id;
}

/** In the order in which they are printed: each resource after its members. */
export function statementsOf(configuration: Configuration): Statement[] {
  const options = (kind: OptionsStatement["kind"]): Statement[] => {
    const { field, defaultId } = OPTION_SECTIONS[kind];
    return configuration[field].map((set) => ({ ...set, kind, id: set.id ?? defaultId }));
  };
  const topology: Statement = { kind: "fencing_topology", id: TOPOLOGY_ID, levels: configuration.fencingLevels };
  return [
    ...configuration.nodes.map((entry): Statement => ({ kind: "node", id: entry.name, entry })),
    ...configuration.resources.flatMap((resource): Statement[] =>
      resource.kind === "primitive"
        ? [resource]
        : [...resource.members, { ...resource, members: resource.members.map((member) => member.id) }],
    ),
    ...configuration.constraints,
    ...(topology.levels.length > 0 ? [topology] : []),
    ...options("property"),
    ...options("rsc_defaults"),
    ...options("op_defaults"),
  ];
}
