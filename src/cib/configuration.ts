// What the operator asks for. Values stay as they were typed; `settings.ts` reads their meaning.
import * as z from "zod";
import { Inventory } from "./inventory/schema.ts";
import { Labels } from "./inventory/selector-schema.ts";
import { ID_PATTERN, LIMITS, NODE_NAME_PATTERN } from "./limits.ts";

export const Id = z.string().regex(ID_PATTERN);
export const NodeName = z.string().regex(NODE_NAME_PATTERN);

export const Score = z.int().min(-1_000_000).max(1_000_000).describe("1000000 is INFINITY.");

export const Role = z.enum(["Stopped", "Started", "Unpromoted", "Promoted"]);
export type Role = z.infer<typeof Role>;

export const AttributeTest = z.strictObject({
  kind: z.literal("attribute"),
  attribute: z.string(),
  operation: z.enum(["eq", "ne", "lt", "lte", "gt", "gte", "defined", "not_defined"]),
  value: z.string().optional(),
  type: z.enum(["string", "integer", "number", "version"]).optional(),
  valueSource: z
    .enum(["literal", "param", "meta"])
    .optional()
    .describe("Whether value names a parameter or a meta attribute of the resource."),
});
export type AttributeTest = z.infer<typeof AttributeTest>;

const DateFields = z.record(z.string(), z.string());

export const DateTest = z.strictObject({
  kind: z.literal("date"),
  operation: z.enum(["lt", "gt", "in_range", "date_spec"]),
  start: z.string().optional().describe("ISO 8601; read by gt and in_range."),
  end: z.string().optional().describe("ISO 8601; read by lt and in_range."),
  duration: DateFields.optional().describe("years, months and so on. For in_range, in place of end."),
  spec: DateFields.optional().describe("hours, weekdays and so on, each a number or a range. For date_spec."),
});
export type DateTest = z.infer<typeof DateTest>;

export const ResourceTest = z.strictObject({
  kind: z.literal("resource"),
  class: z.string().optional(),
  provider: z.string().optional(),
  type: z.string().optional(),
});
export type ResourceTest = z.infer<typeof ResourceTest>;

export const OperationTest = z.strictObject({
  kind: z.literal("operation"),
  name: z.string(),
  interval: z.string().optional(),
});
export type OperationTest = z.infer<typeof OperationTest>;

export interface NestedRule {
  kind: "rule";
  id?: string;
  score?: number;
  join: "and" | "or";
  tests: Test[];
}
export type Test = AttributeTest | DateTest | ResourceTest | OperationTest | NestedRule;

const Join = z.enum(["and", "or"]).default("and");
const Tests: z.ZodType<Test[]> = z.lazy(() =>
  z.array(z.discriminatedUnion("kind", [AttributeTest, DateTest, ResourceTest, OperationTest, NestedRule])),
);
const NestedRule = z.strictObject({
  kind: z.literal("rule"),
  id: Id.optional(),
  score: Score.optional().describe("It has no effect, but Pacemaker's schema asks for one."),
  join: Join,
  tests: Tests,
});

export const Rule = z.strictObject({
  id: Id.optional(),
  score: Score.optional(),
  scoreAttribute: z.string().optional().describe("The node attribute that holds the score."),
  role: Role.optional().describe("In a location constraint, the role that the score is for."),
  join: Join,
  tests: Tests,
});
export type Rule = z.infer<typeof Rule>;

export const AttributeSet = z.strictObject({
  id: Id.optional(),
  score: Score.optional().describe("Where sets disagree, the highest score wins, then the first set."),
  rule: Rule.optional().describe("The set counts only while this holds."),
  values: z.record(z.string(), z.string()),
});
export type AttributeSet = z.infer<typeof AttributeSet>;

const AttributeSets = z.array(AttributeSet).default([]);

export const Agent = z.strictObject({
  class: z.string(),
  provider: z.string().optional(),
  type: z.string(),
});
export type Agent = z.infer<typeof Agent>;

export const Operation = z.strictObject({
  id: Id.optional(),
  name: z.string(),
  options: z.record(z.string(), z.string()).default({}).describe("interval, timeout, on-fail, role and the like."),
  parameters: AttributeSets.describe("Passed to the agent for this operation alone, such as OCF_CHECK_LEVEL."),
  meta: z.array(AttributeSet).optional().describe("Sets of options, some under a rule. They yield to options."),
});
export type Operation = z.infer<typeof Operation>;

export const Primitive = z.strictObject({
  kind: z.literal("primitive"),
  id: Id,
  description: z.string().optional(),
  agent: Agent.describe("With a template, the template's."),
  template: Id.optional(),
  parameters: AttributeSets,
  meta: AttributeSets,
  utilization: AttributeSets,
  operations: z.array(Operation).default([]),
});
export type Primitive = z.infer<typeof Primitive>;

export const Template = Primitive.omit({ kind: true, template: true });
export type Template = z.infer<typeof Template>;

export const Group = z.strictObject({
  kind: z.literal("group"),
  id: Id,
  description: z.string().optional(),
  parameters: AttributeSets,
  meta: AttributeSets,
  members: z.array(Primitive).describe("They run on one node, start in this order and stop in reverse."),
});
export type Group = z.infer<typeof Group>;

export const Clone = z.strictObject({
  kind: z.literal("clone"),
  id: Id,
  description: z.string().optional(),
  parameters: AttributeSets,
  meta: AttributeSets.describe("promotable=true gives its instances roles."),
  child: z.discriminatedUnion("kind", [Primitive, Group]),
});
export type Clone = z.infer<typeof Clone>;

export const Resource = z.discriminatedUnion("kind", [Primitive, Group, Clone]);
export type Resource = z.infer<typeof Resource>;

export const Tag = z.strictObject({ id: Id, members: z.array(Id) });
export type Tag = z.infer<typeof Tag>;

export const OrderedAction = z.enum(["start", "stop", "promote", "demote"]);
export type OrderedAction = z.infer<typeof OrderedAction>;

const Strength = z.enum(["Mandatory", "Optional", "Serialize"]);

export const ResourceSet = z.strictObject({
  id: Id.optional(),
  resources: z.array(Id),
  sequential: z.boolean().optional().describe("Whether the constraint holds within the set too. True, unless given."),
  requireAll: z.boolean().optional().describe("Whether the next set needs all of this one. True, unless given."),
  ordering: z.enum(["group", "listed"]).optional(),
  role: Role.optional(),
  action: OrderedAction.optional(),
  score: Score.optional(),
  strength: Strength.optional(),
});
export type ResourceSet = z.infer<typeof ResourceSet>;

const Sets = z.array(ResourceSet).optional().describe("In place of single resources.");

export const Location = z.strictObject({
  kind: z.literal("location"),
  id: Id,
  resource: Id.optional().describe("A resource, a tag or a template; or else give pattern or sets."),
  pattern: z.string().optional().describe("A regular expression for ids. A leading ! inverts it."),
  sets: Sets,
  role: Role.optional(),
  node: NodeName.optional().describe("With score; or else give rules."),
  score: Score.optional(),
  rules: z.array(Rule).default([]),
  discovery: z
    .enum(["always", "never", "exclusive"])
    .optional()
    .describe("Whether to probe on the nodes that it names."),
});
export type Location = z.infer<typeof Location>;

export const Colocation = z.strictObject({
  kind: z.literal("colocation"),
  id: Id,
  score: Score,
  resource: Id.optional().describe("The resource that follows."),
  role: Role.optional(),
  with: Id.optional().describe("The resource that is placed first."),
  withRole: Role.optional(),
  sets: Sets,
  nodeAttribute: z.string().optional().describe("Nodes that agree in this attribute count as one."),
  influence: z
    .boolean()
    .optional()
    .describe("Whether the follower may move a running primary. As its critical, unless given."),
});
export type Colocation = z.infer<typeof Colocation>;

export const Order = z.strictObject({
  kind: z.literal("order"),
  id: Id,
  strength: Strength.default("Mandatory"),
  first: Id.optional(),
  firstAction: OrderedAction.optional().describe("start, unless given."),
  then: Id.optional(),
  thenAction: OrderedAction.optional().describe("The same as firstAction, unless given."),
  sets: Sets,
  symmetrical: z.boolean().optional().describe("Whether the opposite actions run in reverse. True, unless given."),
  requireAll: z.boolean().optional().describe("False if one instance of a clone that comes first is enough."),
});
export type Order = z.infer<typeof Order>;

export const TicketConstraint = z.strictObject({
  kind: z.literal("ticket"),
  id: Id,
  ticket: z.string(),
  resource: Id.optional(),
  role: Role.optional(),
  sets: Sets,
  lossPolicy: z.enum(["stop", "demote", "fence", "freeze"]).optional().describe("stop, unless given."),
});
export type TicketConstraint = z.infer<typeof TicketConstraint>;

export const Constraint = z.discriminatedUnion("kind", [Location, Colocation, Order, TicketConstraint]);
export type Constraint = z.infer<typeof Constraint>;

export const NodeEntry = z.strictObject({
  name: NodeName,
  id: z.string().optional(),
  description: z.string().optional(),
  attributes: AttributeSets,
  utilization: AttributeSets.describe("Its capacity."),
  labels: Labels.optional().describe("What pods and volumes pick nodes by."),
});
export type NodeEntry = z.infer<typeof NodeEntry>;

export const FencingTarget = z.union([
  z.strictObject({ node: NodeName }),
  z.strictObject({ pattern: z.string().describe("A regular expression, which may match any part of a node's name.") }),
  z.strictObject({ attribute: z.string(), value: z.string() }),
]);
export type FencingTarget = z.infer<typeof FencingTarget>;

export const FencingLevel = z.strictObject({
  id: Id.optional(),
  index: z.int().min(1).max(LIMITS.levelsPerTarget).describe("The levels of a target are tried from the lowest up."),
  target: FencingTarget,
  devices: z.array(Id).min(1).describe("They are used in this order, and all of them must succeed."),
});
export type FencingLevel = z.infer<typeof FencingLevel>;

export const Window = z.strictObject({
  id: Id,
  action: z.enum(["drain", "maintenance"]).describe("It is undone at the end."),
  node: NodeName.optional(),
  resource: Id.optional().describe("In place of node, for maintenance: a resource, a pod or a tag."),
  cron: z.string().describe('When it opens, such as "0 2 * * sun".'),
  timeZone: z.string().optional().describe("Such as Europe/Berlin. UTC, unless given."),
  duration: z.string().describe("How long it stays open, such as 2h."),
  options: z.record(z.string(), z.string()).optional().describe("Of the drain: timeout, retries and the like."),
});
export type Window = z.infer<typeof Window>;

export const AlertTopic = z.enum(["nodes", "fencing", "resources", "attributes"]);
export type AlertTopic = z.infer<typeof AlertTopic>;

export const Recipient = z.strictObject({
  id: Id.optional(),
  value: z.string().describe("Whatever the agent takes, such as an address or a file."),
  description: z.string().optional(),
  parameters: AttributeSets.describe("They outrank the alert's, as do its meta attributes."),
  meta: AttributeSets,
});
export type Recipient = z.infer<typeof Recipient>;

export const Alert = z.strictObject({
  id: Id,
  path: z.string().describe('The agent, which every node must have, or "webhook".'),
  description: z.string().optional(),
  parameters: AttributeSets.describe("Passed to the agent as environment variables."),
  meta: AttributeSets.describe("timeout, timestamp-format, enabled, retries and routine."),
  select: z.array(AlertTopic).optional().describe("All but attributes, unless given."),
  attributeNames: z.array(z.string()).optional().describe("The node attributes that are selected. All, unless given."),
  recipients: z.array(Recipient).default([]).describe("The agent runs once for each, or once if there is none."),
});
export type Alert = z.infer<typeof Alert>;

/** CIB XML that systole does not act on, kept so that it can be written back. */
export const Foreign = z.strictObject({
  owner: z.string().optional().describe("The id of the object that it stood in. Without, it is a section of its own."),
  name: z.string().describe("An element's name, or @ and an attribute's."),
  text: z.string().describe("The element as XML, or the attribute's value."),
});
export type Foreign = z.infer<typeof Foreign>;

export const Configuration = z.strictObject({
  properties: AttributeSets,
  resourceDefaults: AttributeSets,
  operationDefaults: AttributeSets,
  nodes: z.array(NodeEntry).default([]).describe("Attributes of nodes. An entry does not make a node a member."),
  templates: z.array(Template).default([]),
  resources: z.array(Resource).default([]),
  tags: z.array(Tag).default([]),
  constraints: z.array(Constraint).default([]),
  fencingLevels: z.array(FencingLevel).default([]),
  foreign: z.array(Foreign).default([]),
  xmlIds: z
    .record(z.string(), z.string())
    .optional()
    .describe("The ids that CIB XML gave to pairs and expressions, by the ids that they would get otherwise."),
  inventory: Inventory.optional().describe("Volumes, claims and pods."),
  windows: z.array(Window).optional().describe("Scheduled drains and maintenance."),
  alerts: z.array(Alert).optional().describe("Programs that are told of events."),
});
export type Configuration = z.infer<typeof Configuration>;
