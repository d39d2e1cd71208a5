// Tells the formats apart by content.
import { readCrm } from "./crm/read.ts";
import { type Draft, unreadable } from "./draft.ts";
import { readJson } from "./json.ts";
import { readItem } from "./read-item.ts";
import { readManifests } from "./kubernetes/read.ts";
import { isXml, MAX_SOURCE_BYTES, normalize, openingOf, positionAt, type Source, tooLarge } from "./source.ts";
import { readXml } from "./xml/read.ts";

/** A marker, a list, or a name and a colon. No statement of crm text starts so. */
const YAML_OPENING = /^(---|%YAML |```ya?ml|- |\[\s*(\{|$)|["']?[\w.-]+["']?:(\s|$)|["']?(apiVersion|kind)["']?\s*:)/;

export function readSource(given: Source): Draft {
  if (isXml(given.text)) return readXml(normalize(given), readItem);
  if (given.text.length > MAX_SOURCE_BYTES) return unreadable(tooLarge(given.name));
  const source = normalize(given);
  if (!holdsManifests(source)) return isMeantAsJson(source) ? readJson(source) : readCrm(source);
  const draft = readManifests(source);
  // As a replacement it would delete everything, and it is what a template or a query leaves that found nothing.
  if (!draft.isBlank) return draft;
  const remedy = "Check that it is the right file.";
  return unreadable({ severity: "error", at: positionAt(source, 0), cause: "The input holds no manifest.", remedy });
}

/** A comment makes it invalid, which is best said in JSON's terms. */
function isMeantAsJson(source: Source): boolean {
  const line = openingOf(source)?.line ?? "";
  return line.startsWith("{") || (/^\/[/*]/.test(line) && /^[ \t]*\{/m.test(source.text));
}

export function holdsManifests(given: Source): boolean {
  const source = normalize(given);
  const line = openingOf(source)?.line ?? "";
  if (!line.startsWith("{")) return YAML_OPENING.test(line);
  // The kinds in systole's own JSON are in lower case.
  if (!/\bapiVersion["']?\s*:|"kind"\s*:\s*"[A-Z]/.test(source.text)) return false;
  try {
    const { apiVersion, kind } = JSON.parse(source.text) as { apiVersion?: unknown; kind?: unknown };
    return (apiVersion ?? kind) !== undefined && kind !== "systole-backup";
  } catch {
    return true;
  }
}
