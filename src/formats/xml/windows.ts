// Maintenance windows in a CIB. Like the inventory, they travel as pairs that Pacemaker keeps and ignores.
import type { Window } from "../../cib/configuration.ts";
import { quote } from "../../cib/problem.ts";
import { type Objection, printFields, readFields } from "../item-json.ts";
import { pairsOfWindow, WINDOW_ACTIONS, windowOfPairs } from "../window-pairs.ts";
import { usualId } from "./grammar.ts";
import { takePairs } from "./inventory.ts";
import { markup, type Markup } from "./markup.ts";
import type { Reader } from "./reader.ts";
import type { Element } from "./tree.ts";
import type { Writer } from "./writer.ts";

/** The id of the `<cluster_property_set>`. */
const WINDOW_SET = "systole-windows";
const PREFIX = "systole.window:";

export function printWindows(writer: Writer, windows: readonly Window[] = []): Markup[] {
  if (windows.length === 0) return [];
  const id = writer.id(undefined, WINDOW_SET);
  const pairs = windows.map((window) =>
    markup("nvpair", {
      id: writer.id(window.id, usualId(id, window.id)),
      name: PREFIX + window.id,
      value: printFields({ action: window.action, ...pairsOfWindow(window) }),
    }),
  );
  return [markup("cluster_property_set", { id }, pairs)];
}

/** Adds the windows to `into`, and gives `<crm_config>` without them. */
export function takeWindows(reader: Reader, section: Element, into: Window[]): Element {
  const { pairs, rest } = takePairs(section, "cluster_property_set", (name) => name.startsWith(PREFIX));
  for (const pair of pairs) {
    const { name = "", value = "" } = pair.attributes;
    const read = readWindow(name.slice(PREFIX.length), value);
    if ("id" in read) into.push(read);
    else reader.fail(pair, `${quote(name)}: ${read.cause}`, read.remedy ?? "Correct it, or take it out.", "value");
  }
  return rest;
}

/** The id of the window that a pair holds, if it holds one. */
export function windowIn({ attributes: { name = "" } }: Element): string | undefined {
  return name.startsWith(PREFIX) ? name.slice(PREFIX.length) : undefined;
}

function readWindow(id: string, json: string): Window | Objection {
  const fields = readFields(json);
  if (!fields || Object.values(fields).some((value) => typeof value !== "string")) {
    return { cause: "The value is not a JSON object of strings." };
  }
  const { action: word, ...pairs } = fields as Record<string, string>;
  const action = WINDOW_ACTIONS.find((each) => each === word);
  return action ? windowOfPairs(id, action, pairs) : { cause: 'Its "action" is neither drain nor maintenance.' };
}
