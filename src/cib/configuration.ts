// What the operator asks for. Values stay as they were typed; `settings.ts` reads their meaning.
import * as z from "zod";
import { ID_PATTERN, LIMITS, NODE_NAME_PATTERN } from "./limits.ts";

export const Id = z.string().regex(ID_PATTERN);
export const NodeName = z.string().regex(NODE_NAME_PATTERN);

export const Score = z.int().min(-1_000_000).max(1_000_000).describe("1000000 is INFINITY.");

export const Role = z.enum(["Stopped", "Started", "Unpromoted", "Promoted"]);
export type Role = z.infer<typeof Role>;

export const AttributeSet = z.strictObject({
  id: Id.optional(),
  score: Score.optional().describe("Where sets disagree, the highest score wins, then the first set."),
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
});
export type Operation = z.infer<typeof Operation>;

export const Primitive = z.strictObject({
  kind: z.literal("primitive"),
  id: Id,
  description: z.string().optional(),
  agent: Agent,
  parameters: AttributeSets,
  meta: AttributeSets,
  operations: z.array(Operation).default([]),
});
export type Primitive = z.infer<typeof Primitive>;

export const Group = z.strictObject({
  kind: z.literal("group"),
  id: Id,
  description: z.string().optional(),
  parameters: AttributeSets,
  meta: AttributeSets,
  members: z.array(Primitive).describe("They run on one node, start in this order and stop in reverse."),
});
export type Group = z.infer<typeof Group>;

export const Resource = z.discriminatedUnion("kind", [Primitive, Group]);
export type Resource = z.infer<typeof Resource>;

export const AttributeTest = z.strictObject({
  kind: z.literal("attribute"),
  attribute: z.string(),
  operation: z.enum(["eq", "ne", "lt", "lte", "gt", "gte", "defined", "not_defined"]),
  value: z.string().optional(),
  type: z.enum(["string", "integer", "number", "version"]).optional(),
});
export type AttributeTest = z.infer<typeof AttributeTest>;

export const DateTest = z.strictObject({
  kind: z.literal("date"),
  operation: z.enum(["lt", "gt", "in_range"]),
  start: z.string().optional().describe("ISO 8601; read by gt and in_range."),
  end: z.string().optional().describe("ISO 8601; read by lt and in_range."),
});
export type DateTest = z.infer<typeof DateTest>;

export const Rule = z.strictObject({
  id: Id.optional(),
  score: Score.optional(),
  scoreAttribute: z.string().optional().describe("The node attribute that holds the score."),
  join: z.enum(["and", "or"]).default("and"),
  tests: z.array(z.discriminatedUnion("kind", [AttributeTest, DateTest])),
});
export type Rule = z.infer<typeof Rule>;

export const Location = z.strictObject({
  kind: z.literal("location"),
  id: Id,
  resource: Id,
  role: Role.optional(),
  node: NodeName.optional().describe("With score; or else give rules."),
  score: Score.optional(),
  rules: z.array(Rule).default([]),
});
export type Location = z.infer<typeof Location>;

export const Colocation = z.strictObject({
  kind: z.literal("colocation"),
  id: Id,
  score: Score,
  resource: Id.describe("The resource that follows."),
  with: Id.describe("The resource that is placed first."),
});
export type Colocation = z.infer<typeof Colocation>;

const OrderedAction = z.enum(["start", "stop"]);

export const Order = z.strictObject({
  kind: z.literal("order"),
  id: Id,
  strength: z.enum(["Mandatory", "Optional"]).default("Mandatory"),
  first: Id,
  firstAction: OrderedAction.optional().describe("start, unless given."),
  then: Id,
  thenAction: OrderedAction.optional().describe("The same as firstAction, unless given."),
  symmetrical: z.boolean().optional().describe("Whether the opposite actions run in reverse. True, unless given."),
});
export type Order = z.infer<typeof Order>;

export const Constraint = z.discriminatedUnion("kind", [Location, Colocation, Order]);
export type Constraint = z.infer<typeof Constraint>;

export const NodeEntry = z.strictObject({
  name: NodeName,
  id: z.string().optional(),
  attributes: AttributeSets,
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

export const Configuration = z.strictObject({
  properties: AttributeSets,
  resourceDefaults: AttributeSets,
  operationDefaults: AttributeSets,
  nodes: z.array(NodeEntry).default([]).describe("Attributes of nodes. An entry does not make a node a member."),
  resources: z.array(Resource).default([]),
  constraints: z.array(Constraint).default([]),
  fencingLevels: z.array(FencingLevel).default([]),
});
export type Configuration = z.infer<typeof Configuration>;
