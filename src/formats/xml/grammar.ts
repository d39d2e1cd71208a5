// The elements and attributes that systole acts on. Whatever else a CIB holds is foreign.

export interface Shape {
  readonly attributes: ReadonlySet<string>;
  readonly children: ReadonlySet<string>;
}

function shape(attributes: string, children = ""): Shape {
  return { attributes: new Set(attributes.match(/\S+/g)), children: new Set(children.match(/\S+/g)) };
}

const SETS = "instance_attributes meta_attributes";
const SET = shape("id id-ref score", "nvpair rule attributes");
const CLONE = shape("id description", `${SETS} primitive group`);
const TESTS = "expression date_expression rsc_expression op_expression rule";

export const SECTIONS = ["crm_config", "nodes", "resources", "constraints"].concat(
  "fencing-topology",
  "tags",
  "rsc_defaults",
  "op_defaults",
  "alerts",
);

/** What the schema allows on an `<op>` besides its id and name. Other options go into its `<meta_attributes>`. */
export const OPERATION_ATTRIBUTES: ReadonlySet<string> = shape(
  "interval timeout role on-fail enabled start-delay interval-origin record-pending description",
).attributes;

export const GRAMMAR: ReadonlyMap<string, Shape> = new Map(
  Object.entries({
    configuration: shape("", SECTIONS.join(" ")),
    crm_config: shape("", "cluster_property_set"),
    rsc_defaults: shape("", "meta_attributes"),
    op_defaults: shape("", "meta_attributes"),
    nodes: shape("", "node"),
    resources: shape("", "primitive template group clone master master_slave bundle"),
    constraints: shape("", "rsc_location rsc_colocation rsc_order rsc_ticket"),
    "fencing-topology": shape("", "fencing-level"),
    tags: shape("", "tag"),
    alerts: shape("", "alert"),

    node: shape("id uname type description", "instance_attributes utilization"),
    "fencing-level": shape("id index devices target target-pattern target-attribute target-value"),
    tag: shape("id", "obj_ref"),
    obj_ref: shape("id"),

    alert: shape("id path description", `${SETS} select recipient`),
    recipient: shape("id value description", SETS),
    select: shape("", "select_nodes select_fencing select_resources select_attributes"),
    select_nodes: shape(""),
    select_fencing: shape(""),
    select_resources: shape(""),
    select_attributes: shape("", "attribute"),
    attribute: shape("id name"),

    primitive: shape("id class provider type template description", `${SETS} utilization operations`),
    template: shape("id class provider type description", `${SETS} utilization operations`),
    group: shape("id description", `${SETS} primitive`),
    clone: CLONE,
    master: CLONE,
    master_slave: CLONE,
    operations: shape("id id-ref", "op"),
    op: shape(`id name ${[...OPERATION_ATTRIBUTES].join(" ")}`, SETS),

    cluster_property_set: SET,
    instance_attributes: SET,
    meta_attributes: SET,
    utilization: SET,
    attributes: shape("", "nvpair"),
    nvpair: shape("id id-ref name value"),

    rule: shape("id id-ref score score-attribute role boolean-op", TESTS),
    expression: shape("id attribute operation value type value-source"),
    date_expression: shape("id operation start end", "duration date_spec"),
    rsc_expression: shape("id class provider type"),
    op_expression: shape("id name interval"),

    rsc_location: shape("id rsc rsc-pattern role node score resource-discovery", "rule resource_set lifetime"),
    rsc_colocation: shape("id score rsc rsc-role with-rsc with-rsc-role node-attribute influence", "resource_set"),
    rsc_order: shape("id kind score first first-action then then-action symmetrical require-all", "resource_set"),
    rsc_ticket: shape("id ticket rsc rsc-role loss-policy", "resource_set"),
    resource_set: shape("id id-ref sequential require-all ordering role action score kind", "resource_ref"),
    resource_ref: shape("id"),
    lifetime: shape("id", "rule"),
  }),
);

/** Old CIBs have `boolean_op` for `boolean-op`, and so on. */
export const OLD_NAMES: ReadonlyMap<string, string> = new Map(
  [...GRAMMAR.values()].flatMap(({ attributes }) => [...attributes]).map((name) => [name, name.replaceAll("-", "_")]),
);

export function modernName(attribute: string): string {
  return attribute.includes("_") ? attribute.replaceAll("_", "-") : attribute;
}

/**
 * The id that an element gets if it has none, as crmsh would name it. The reader drops an id that is the usual one, so
 * that text which went through XML comes back as it was.
 */
export function usualId(parentId: string, kind: string, index = 0): string {
  const id = `${parentId}-${kind.replace(/[^\w.-]/g, ".")}`;
  return index === 0 ? id : `${id}-${index - 1}`;
}
