// `alert`, read and printed.
import type { Alert, AlertTopic, AttributeSet, Recipient } from "../../cib/configuration.ts";
import { given } from "../given.ts";
import { ALERT_TOPICS } from "../xml/alerts.ts";
import { parseAttributeSet, seesList } from "./attributes.ts";
import { type Cursor, keywordOf } from "./cursor.ts";
import { quote, spellName, spellValue } from "./quote.ts";
import type { AlertStatement } from "./statement.ts";

const PARTS = ["attributes", "meta", "select", "to"];

type Holder = Pick<Alert, "description" | "parameters" | "meta">;

/** `ID PATH [description=TEXT] [attributes ...] [meta ...] [select TOPIC...] [to RECIPIENT]...`, in any order. */
export function parseAlert(cursor: Cursor): AlertStatement {
  const id = cursor.takeName("the alert's id").text;
  const path = takeText(cursor, "the path of the alert's agent");
  const alert: Alert = { id, path, parameters: [], meta: [], recipients: [] };
  while (cursor.peek()) {
    if (cursor.takeKeyword("select")) takeSelection(cursor, alert);
    else if (cursor.takeKeyword("to")) alert.recipients.push(parseRecipient(cursor));
    else if (!takeOwnPart(cursor, alert)) cursor.unexpected("attributes, meta, select or to", PARTS);
  }
  return { kind: "alert", ...given(alert) };
}

/** Any word but a keyword. It may hold a `=`, as a URL does. */
function takeText(cursor: Cursor, expected: string): string {
  if ([...PARTS, "{", "}"].includes(keywordOf(cursor.peek()))) cursor.unexpected(expected);
  return cursor.take(expected).text;
}

/** Without braces, it takes all the lists that follow it. */
function parseRecipient(cursor: Cursor): Recipient {
  const isBraced = cursor.takeKeyword("{") !== undefined;
  const recipient: Recipient = { value: takeText(cursor, "a recipient"), parameters: [], meta: [] };
  while (takeOwnPart(cursor, recipient));
  if (isBraced && !cursor.takeKeyword("}")) cursor.unexpected('"}", with a blank before it');
  return recipient;
}

function takeOwnPart(cursor: Cursor, holder: Holder): boolean {
  const description = cursor.takeOption("description");
  if (description) holder.description = description.value;
  else if (cursor.takeKeyword("attributes")) holder.parameters.push(parseAttributeSet(cursor, "params"));
  else if (cursor.takeKeyword("meta")) holder.meta.push(parseAttributeSet(cursor, "meta"));
  else return false;
  return true;
}

function takeSelection(cursor: Cursor, alert: Alert): void {
  const topics = new Set<AlertTopic>(alert.select);
  for (let topic; (topic = cursor.takeKeyword(...ALERT_TOPICS));) {
    // With a list after it, this is the keyword of the agent's own attributes.
    if (topic === "attributes" && seesList(cursor)) {
      alert.parameters.push(parseAttributeSet(cursor, "params"));
      break;
    }
    topics.add(topic);
    if (topic === "attributes" && cursor.takeKeyword("{")) takeAttributeNames(cursor, alert);
  }
  const next = keywordOf(cursor.peek());
  if (cursor.peek()?.equalsAt === -1 && !PARTS.includes(next)) {
    cursor.unexpected("nodes, fencing, resources or attributes { NAME... }", [...ALERT_TOPICS, ...PARTS]);
  }
  alert.select = [...topics];
}

function takeAttributeNames(cursor: Cursor, alert: Alert): void {
  while (!cursor.takeKeyword("}")) (alert.attributeNames ??= []).push(cursor.take('"}", with a blank before it').text);
}

/** As in crmsh, a recipient has no place for an id. */
export function isSpellableAlert({ recipients }: Alert): boolean {
  return recipients.every(({ id }) => id === undefined);
}

export function alertLines(alert: Alert, spellSet: (keyword: string, set: AttributeSet) => string): string[] {
  const { id, path, select, attributeNames = [], recipients } = alert;
  const ownParts = ({ description, parameters, meta }: Holder): string[] => [
    ...(description === undefined ? [] : [`description=${spellValue(description)}`]),
    ...parameters.map((set) => spellSet("attributes", set)),
    ...meta.map((set) => spellSet("meta", set)),
  ];
  const topics = select?.flatMap((topic) =>
    topic === "attributes" ? [topic, "{", ...attributeNames.map(spellName), "}"] : [topic],
  );
  return [
    `alert ${spellName(id)} ${quote(path)}`,
    ...ownParts(alert),
    ...(topics ? [["select", ...topics].join(" ")] : []),
    ...recipients.map((recipient) => ["to", spellRecipient(recipient.value), ...ownParts(recipient)].join(" ")),
  ];
}

function spellRecipient(value: string): string {
  return PARTS.includes(value.toLowerCase()) ? quote(value) : spellName(value);
}
