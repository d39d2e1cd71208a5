// `node`, `tag`, `property`, `rsc_defaults` and `op_defaults`.
import type { AttributeSet } from "../../cib/configuration.ts";
import { given } from "../given.ts";
import { parseAttributeSet, seesList, valuesFrom } from "./attributes.ts";
import type { Cursor, Pair } from "./cursor.ts";
import { takePlainPairs } from "./items.ts";
import { type NodeStatement, OPTION_SECTIONS, type OptionsStatement, type TagStatement } from "./statement.ts";

/** `[ID: | $id=ID] NAME[:member] [description=TEXT] [attributes LIST | utilization LIST | labels LIST]...` */
export function parseNode(cursor: Cursor): NodeStatement {
  const id = cursor.takeOption("$id")?.value ?? cursor.takeLabel()?.text;
  const word = cursor.takeName("the node's name");
  const [name = "", ...type] = word.text.split(":");
  if (!["", "member", "normal"].includes(type.join(":"))) {
    cursor.unsupported(word, `Remote nodes and other types than member (${cursor.show(word)})`);
  }
  const description = cursor.takeOption("description")?.value;
  const attributes: AttributeSet[] = seesList(cursor) ? [parseAttributeSet(cursor, "params")] : [];
  const utilization: AttributeSet[] = [];
  const labels: Pair[] = [];
  for (;;) {
    if (cursor.takeKeyword("attributes")) attributes.push(parseAttributeSet(cursor, "params"));
    else if (cursor.takeKeyword("utilization")) utilization.push(parseAttributeSet(cursor, "utilization"));
    else if (cursor.takeKeyword("labels")) for (const pair of takePlainPairs(cursor)) labels.push(pair);
    else break;
  }
  cursor.end("attributes, utilization, labels or name=value", ["attributes", "utilization", "labels"]);
  const entry = given({
    name,
    id,
    description,
    attributes,
    utilization,
    labels: labels.length > 0 ? valuesFrom(cursor, labels) : undefined,
  });
  return { kind: "node", id: name, entry };
}

/** `ID[:] MEMBER...` */
export function parseTag(cursor: Cursor): TagStatement {
  const id = (cursor.takeLabel() ?? cursor.takeName("the tag's id")).text;
  const members = [cursor.takeName("a resource").text];
  while (cursor.peek()) members.push(cursor.takeName("a resource").text);
  return { kind: "tag", id, members };
}

export function parseOptions(kind: OptionsStatement["kind"], cursor: Cursor): OptionsStatement {
  if (cursor.peek() === undefined) cursor.unexpected("name=value");
  const set = parseAttributeSet(cursor, "meta");
  cursor.end("name=value");
  const { defaultId } = OPTION_SECTIONS[kind];
  // Joined to the usual set, the rule would govern all that is in it. So each rule has a set of its own.
  const id = set.id ?? (set.rule ? `${defaultId}-${digestOf(JSON.stringify(set.rule))}` : defaultId);
  return { ...set, kind, id };
}

function digestOf(text: string): string {
  let digest = 0;
  for (let index = 0; index < text.length; index++)
    digest = (Math.imul(digest, 16_777_619) ^ text.charCodeAt(index)) >>> 0;
  return digest.toString(36);
}
