// `primitive` and `group`.
import type { Agent, AttributeSet, Operation, Primitive } from "../../cib/configuration.ts";
import { parseAgentName } from "../../cib/resources.ts";
import { parseAttributeSet, parseId, refuseUtilization, takePairs, valuesFrom } from "./attributes.ts";
import { type Cursor, suggest, type Pair, pairOf } from "./cursor.ts";
import type { GroupStatement } from "./statement.ts";
import { OPERATION_OPTIONS } from "./vocabulary.ts";

/** What every kind of resource may have. */
interface Common {
  description?: string;
  parameters: AttributeSet[];
  meta: AttributeSet[];
}

export function parsePrimitive(cursor: Cursor): Primitive {
  const id = cursor.takeName("the resource's id").text;
  const agent = parseAgent(cursor);
  const common = startCommon(cursor);
  const operations: Operation[] = [];
  // The keyword may be left out before the first parameters.
  if (pairOf(cursor.peek())) common.parameters.push(parseAttributeSet(cursor));
  for (;;) {
    if (cursor.takeKeyword("op")) operations.push(parseOperation(cursor));
    else if (cursor.takeKeyword("operations"))
      parseId(cursor); // It only names the XML element around the operations.
    else if (!parseCommonSection(cursor, common)) break;
  }
  cursor.end("params, meta, op or name=value", ["params", "meta", "op", "op_params", "op_meta"]);
  return { kind: "primitive", id, agent, ...common, operations };
}

export function parseGroup(cursor: Cursor): GroupStatement {
  const id = cursor.takeName("the group's id").text;
  const members: string[] = [];
  while (cursor.seesName()) members.push(cursor.takeName("a member").text);
  const common = startCommon(cursor);
  while (parseCommonSection(cursor, common));
  if (pairOf(cursor.peek()) && common.description === undefined) refuseMistypedSection(cursor);
  cursor.end("params or meta", ["params", "meta", "description="]);
  return { kind: "group", id, ...common, members };
}

/** A mistyped `meta` reads as one more member, and only the `name=value` after it gives it away. */
function refuseMistypedSection(cursor: Cursor): void {
  const word = cursor.previous();
  const guess = suggest(word.text, ["params", "meta"]);
  if (guess !== undefined) cursor.fail(word, `Expected params or meta, but found ${cursor.show(word)}.`, guess);
}

function parseAgent(cursor: Cursor): Agent {
  const word = cursor.takeName("an agent, such as ocf:heartbeat:Dummy");
  if (word.text.startsWith("@")) cursor.unsupported(word, `Resource templates (${cursor.show(word)})`);
  return (
    parseAgentName(word.text) ??
    cursor.fail(word, `${cursor.show(word)} does not name an agent.`, "Write ocf:PROVIDER:TYPE or stonith:TYPE.")
  );
}

function startCommon(cursor: Cursor): Common {
  const description = cursor.takeOption("description")?.value;
  return { ...(description !== undefined && { description }), parameters: [], meta: [] };
}

/** Tells whether there was one. */
function parseCommonSection(cursor: Cursor, common: Common): boolean {
  refuseUtilization(cursor);
  const keyword = cursor.takeKeyword("params", "meta");
  if (keyword === undefined) return false;
  (keyword === "params" ? common.parameters : common.meta).push(parseAttributeSet(cursor));
  return true;
}

/** `NAME [name=value...] [op_params LIST]... [op_meta name=value...]...` */
function parseOperation(cursor: Cursor): Operation {
  const name = cursor.takeName("an action, such as monitor").text;
  let id = parseId(cursor);
  const options: Pair[] = [];
  const inline: Pair[] = [];
  for (const pair of takePairs(cursor)) {
    if (pair.name === "id") id = pair.value;
    else (OPERATION_OPTIONS.has(pair.name) ? options : inline).push(pair);
  }
  const parameters: AttributeSet[] = inline.length > 0 ? [{ values: valuesFrom(cursor, inline) }] : [];
  for (;;) {
    if (cursor.takeKeyword("op_params")) parameters.push(parseAttributeSet(cursor));
    else if (cursor.takeKeyword("op_meta")) for (const pair of takePairs(cursor)) options.push(pair);
    else break;
  }
  return { ...(id !== undefined && { id }), name, options: valuesFrom(cursor, options), parameters };
}
