// `primitive`, `rsc_template`, `group`, `clone` and `ms`.
import { withValue } from "../../cib/attributes.ts";
import type { Agent, AttributeSet, Operation, Primitive, Template } from "../../cib/configuration.ts";
import { parseAgentName } from "../../cib/resources.ts";
import { optionsOf } from "../sets.ts";
import { parseAttributeSet, seesList, seesPair, takePairs, valuesFrom } from "./attributes.ts";
import { type Cursor, keywordOf, suggest, type Pair, pairOf } from "./cursor.ts";
import { withoutId } from "./references.ts";
import type { CloneStatement, GroupStatement, TemplateStatement } from "./statement.ts";
import { OPERATION_OPTIONS } from "./vocabulary.ts";

/** Stands in until the template is known, which may be in the cluster and not in the text. */
const TEMPLATES_AGENT: Agent = { class: "", type: "" };

/** What every kind of resource may have. */
interface Common {
  description?: string;
  parameters: AttributeSet[];
  meta: AttributeSet[];
}

export function parsePrimitive(cursor: Cursor): Primitive {
  const id = cursor.takeName("the resource's id").text;
  const origin = cursor.peek()?.text.startsWith("@")
    ? { agent: TEMPLATES_AGENT, template: cursor.take("a template").text.slice(1) }
    : { agent: parseAgent(cursor) };
  return { kind: "primitive", id, ...origin, ...parseBody(cursor) };
}

export function parseTemplate(cursor: Cursor): TemplateStatement {
  return {
    kind: "rsc_template",
    id: cursor.takeName("the template's id").text,
    agent: parseAgent(cursor),
    ...parseBody(cursor),
  };
}

function parseBody(cursor: Cursor): Omit<Template, "id" | "agent"> {
  const common = startCommon(cursor);
  const utilization: AttributeSet[] = [];
  const operations: Operation[] = [];
  let listId: string | undefined;
  for (;;) {
    if (cursor.takeKeyword("op")) {
      operations.push(parseOperation(cursor));
    } else if (cursor.takeKeyword("operations")) {
      const reference = cursor.takeOption("$id-ref");
      if (!reference) listId = cursor.takeOption("$id")?.value;
      else for (const operation of cursor.follow("operations", reference) ?? []) operations.push(withoutId(operation));
    } else if (cursor.takeKeyword("utilization")) {
      utilization.push(parseAttributeSet(cursor, "utilization"));
    } else if (!parseCommonSection(cursor, common)) break;
  }
  cursor.end("params, meta, op or name=value", ["params", "meta", "utilization", "op", "op_params", "op_meta"]);
  if (cursor.dangling.length === 0) cursor.library.define("operations", listId, operations);
  return { ...common, utilization, operations };
}

export function parseClone(cursor: Cursor): CloneStatement {
  const id = cursor.takeName("the clone's id").text;
  const child = cursor.takeName("the primitive or group to clone").text;
  if (cursor.seesName() && suggest(cursor.peek()?.text ?? "", ["params", "meta"]) === undefined) {
    cursor.fail(
      cursor.take("a resource"),
      "A clone holds one primitive or group.",
      "Put them into a group, and clone that.",
    );
  }
  const common = startCommon(cursor);
  while (parseCommonSection(cursor, common));
  cursor.end("params or meta", ["params", "meta", "description="]);
  return { kind: "clone", id, ...common, child };
}

/** The older way to write a clone with `promotable=true`. */
export function parsePromotable(cursor: Cursor): CloneStatement {
  const clone = parseClone(cursor);
  return { ...clone, meta: withValue(clone.meta, "promotable", "true") };
}

export function parseGroup(cursor: Cursor): GroupStatement {
  const id = cursor.takeName("the group's id").text;
  const members: string[] = [];
  while (cursor.seesName()) members.push(cursor.takeName("a member").text);
  if (pairOf(cursor.peek())) refuseMistypedSection(cursor);
  const common = startCommon(cursor);
  while (parseCommonSection(cursor, common));
  cursor.end("params or meta", ["params", "meta", "description="]);
  return { kind: "group", id, ...common, members };
}

/** A mistyped `meta` reads as one more member, and only the `name=value` after it gives it away. */
function refuseMistypedSection(cursor: Cursor): void {
  const word = cursor.previous();
  const guess = suggest(keywordOf(word), ["params", "meta"]);
  if (guess !== undefined && pairOf(cursor.peek())?.name !== "description")
    cursor.fail(word, `Expected params or meta, but found ${cursor.show(word)}.`, guess);
}

function parseAgent(cursor: Cursor): Agent {
  const word = cursor.takeName("an agent, such as ocf:heartbeat:Dummy");
  if (word.text.startsWith("@")) cursor.fail(word, "A template cannot use another.", "Give it an agent.");
  return (
    parseAgentName(word.text) ??
    cursor.fail(word, `${cursor.show(word)} does not name an agent.`, "Write ocf:PROVIDER:TYPE or stonith:TYPE.")
  );
}

/** The keyword may be left out before the first parameters. */
function startCommon(cursor: Cursor): Common {
  const description = cursor.takeOption("description")?.value;
  const parameters = seesList(cursor) ? [parseAttributeSet(cursor, "params")] : [];
  return { ...(description !== undefined && { description }), parameters, meta: [] };
}

/** Tells whether there was one. */
function parseCommonSection(cursor: Cursor, common: Common): boolean {
  const keyword = cursor.takeKeyword("params", "meta");
  if (keyword === undefined) return false;
  (keyword === "params" ? common.parameters : common.meta).push(parseAttributeSet(cursor, keyword));
  return true;
}

/** `NAME [name=value...] [[op_params] LIST] [op_params LIST | op_meta LIST]...` */
function parseOperation(cursor: Cursor): Operation {
  const name = cursor.takeName("an action, such as monitor").text;
  let id = cursor.takeOption("$id")?.value;
  const options: Pair[] = [];
  const inline: Pair[] = [];
  for (const pair of takePairs(cursor)) {
    if (pair.name === "id") id = pair.value;
    else (OPERATION_OPTIONS.has(pair.name) ? options : inline).push(pair);
  }
  const parameters: AttributeSet[] = inline.length > 0 ? [{ values: valuesFrom(cursor, inline) }] : [];
  if (seesList(cursor) && !seesPair(cursor)) parameters.push(parseAttributeSet(cursor, "params"));
  const meta: AttributeSet[] = [];
  for (;;) {
    if (cursor.takeKeyword("op_params")) parameters.push(parseAttributeSet(cursor, "params"));
    else if (cursor.takeKeyword("op_meta")) meta.push(parseAttributeSet(cursor, "meta"));
    else break;
  }
  return { ...(id !== undefined && { id }), name, ...optionsOf(valuesFrom(cursor, options), meta), parameters };
}
