// `node`, `property`, `rsc_defaults` and `op_defaults`.
import type { AttributeSet } from "../../cib/configuration.ts";
import { parseAttributeSet, parseId, refuseUtilization } from "./attributes.ts";
import { type Cursor, pairOf } from "./cursor.ts";
import { type NodeStatement, OPTION_SECTIONS, type OptionsStatement } from "./statement.ts";

/** `[ID: | $id=ID] NAME[:member] [attributes LIST]...` */
export function parseNode(cursor: Cursor): NodeStatement {
  const id = parseId(cursor) ?? cursor.takeLabel()?.text;
  const word = cursor.takeName("the node's name");
  const [name = "", ...type] = word.text.split(":");
  if (!["", "member", "normal"].includes(type.join(":"))) {
    cursor.unsupported(word, `Remote nodes and other types than member (${cursor.show(word)})`);
  }
  const description = cursor.takeOption("description");
  if (description) {
    cursor.warnings.push({ severity: "warning", at: description.word.at, cause: "A node's description is not kept." });
  }
  const attributes: AttributeSet[] = pairOf(cursor.peek()) ? [parseAttributeSet(cursor)] : [];
  while (cursor.takeKeyword("attributes")) attributes.push(parseAttributeSet(cursor));
  refuseUtilization(cursor);
  cursor.end("attributes or name=value", ["attributes"]);
  return { kind: "node", id: name, entry: { name, ...(id !== undefined && { id }), attributes } };
}

export function parseOptions(kind: OptionsStatement["kind"], cursor: Cursor): OptionsStatement {
  if (cursor.peek() === undefined) cursor.unexpected("name=value");
  const set = parseAttributeSet(cursor);
  cursor.end("name=value");
  return { ...set, kind, id: set.id ?? OPTION_SECTIONS[kind].defaultId };
}
