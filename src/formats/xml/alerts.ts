// `<alerts>`, read and printed.
import type { Alert, AlertTopic, Recipient } from "../../cib/configuration.ts";
import { given } from "../given.ts";
import { usualId } from "./grammar.ts";
import { markup, type Markup } from "./markup.ts";
import { printSets } from "./print-sets.ts";
import { readSets } from "./read-sets.ts";
import { childrenOf, type Reader } from "./reader.ts";
import type { Element } from "./tree.ts";
import type { Writer } from "./writer.ts";

export const ALERT_TOPICS: readonly AlertTopic[] = ["nodes", "fencing", "resources", "attributes"];

type Sets = Pick<Alert, "parameters" | "meta">;

/** crmsh counts recipients from 1. */
function usualRecipientId(alertId: string, position: number): string {
  return `${alertId}-recipient-${position + 1}`;
}

export function readAlert(reader: Reader, element: Element): Alert {
  const id = reader.required(element, "id");
  reader.keepForeign(element, id);
  return given({
    id,
    path: reader.required(element, "path"),
    description: element.attributes.description,
    ...readBothSets(reader, element, id),
    ...readSelection(reader, childrenOf(element, "select")),
    recipients: childrenOf(element, "recipient").map((child, position) =>
      readRecipient(reader, child, usualRecipientId(id, position)),
    ),
  });
}

function readRecipient(reader: Reader, element: Element, usual: string): Recipient {
  return given({
    id: reader.ownId(element, usual),
    value: reader.required(element, "value"),
    description: element.attributes.description,
    ...readBothSets(reader, element, element.attributes.id ?? usual),
  });
}

function readBothSets(reader: Reader, element: Element, id: string): Sets {
  return {
    parameters: readSets(reader, element, "instance_attributes", id),
    meta: readSets(reader, element, "meta_attributes", id),
  };
}

function readSelection(reader: Reader, selects: readonly Element[]): Pick<Alert, "select" | "attributeNames"> {
  if (selects.length === 0) return {};
  const choices = selects.flatMap(({ children }) => children);
  const attributes = choices.flatMap((choice) => childrenOf(choice, "attribute"));
  for (const element of [...selects, ...choices, ...attributes]) reader.keepForeign(element, undefined);
  const topics = choices.flatMap(({ name }) => ALERT_TOPICS.filter((topic) => name === `select_${topic}`));
  const names = attributes.map((attribute) => reader.required(attribute, "name"));
  return { select: [...new Set(topics)], attributeNames: names.length > 0 ? names : undefined };
}

export function printAlert(writer: Writer, alert: Alert): Markup {
  const { id, path, description, select, attributeNames = [] } = alert;
  const attributes = attributeNames.map((name) =>
    markup("attribute", { id: writer.id(undefined, usualId(id, `attribute-${name}`)), name }),
  );
  const choices = select?.map((topic) => markup(`select_${topic}`, {}, topic === "attributes" ? attributes : []));
  const children = [
    ...printBothSets(writer, alert, id),
    ...(choices ? [markup("select", {}, choices)] : []),
    ...alert.recipients.map((recipient, position) => printRecipient(writer, recipient, usualRecipientId(id, position))),
  ];
  return writer.whole(markup("alert", { id, path, description }, children), id);
}

function printRecipient(writer: Writer, recipient: Recipient, usual: string): Markup {
  const { value, description } = recipient;
  const id = writer.id(recipient.id, usual);
  const element = markup("recipient", { id, value, description }, printBothSets(writer, recipient, id));
  return writer.whole(element, recipient.id);
}

function printBothSets(writer: Writer, { parameters, meta }: Sets, id: string): Markup[] {
  return [
    ...printSets(writer, "instance_attributes", parameters, id),
    ...printSets(writer, "meta_attributes", meta, id),
  ];
}
