// Tells the formats apart by content.
import { readCrm } from "./crm/read.ts";
import { type Draft, unreadable } from "./draft.ts";
import { readJson } from "./json.ts";
import { readItem } from "./read-item.ts";
import { isXml, MAX_SOURCE_BYTES, normalize, openingOf, positionAt, type Source, tooLarge } from "./source.ts";
import { readXml } from "./xml/read.ts";

interface Format {
  /** Matches the first line that is neither blank nor a comment. */
  readonly opening: RegExp;
  readonly read: (source: Source, offset: number) => Draft;
}

const FORMATS: readonly Format[] = [
  { opening: /^\{/, read: readJson },
  {
    opening: /^(---|%YAML|(apiVersion|kind|metadata|items|spec):)/,
    read: refuse("Kubernetes YAML", "Describe the resources in crm text or in systole's JSON."),
  },
];

export function readSource(given: Source): Draft {
  if (isXml(given.text)) return readXml(normalize(given), readItem);
  if (given.text.length > MAX_SOURCE_BYTES) return unreadable(tooLarge(given.name));
  const source = normalize(given);
  const { line = "", offset = 0 } = openingOf(source) ?? {};
  const format = FORMATS.find(({ opening }) => opening.test(line));
  return format ? format.read(source, offset) : readCrm(source);
}

function refuse(name: string, remedy: string): Format["read"] {
  return (source, offset) =>
    unreadable({
      severity: "error",
      at: positionAt(source, offset),
      cause: `This is ${name}, which is not supported.`,
      remedy,
    });
}
