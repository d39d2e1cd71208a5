// `window`, read and printed.
import { pairsOfWindow, WINDOW_ACTIONS, windowOfPairs } from "../window-pairs.ts";
import { valuesFrom } from "./attributes.ts";
import type { Cursor } from "./cursor.ts";
import { takePlainPairs } from "./items.ts";
import { spellName, spellPair } from "./quote.ts";
import type { WindowStatement } from "./statement.ts";

/** `ID (drain | maintenance) NAME=VALUE...` */
export function parseWindow(cursor: Cursor): WindowStatement {
  const id = cursor.takeName("the window's id");
  const action = cursor.takeKeyword(...WINDOW_ACTIONS) ?? cursor.unexpected("drain or maintenance", WINDOW_ACTIONS);
  const pairs = valuesFrom(cursor, takePlainPairs(cursor));
  cursor.end("name=value");
  const window = windowOfPairs(id.text, action, pairs);
  return "cause" in window ? cursor.fail(id, window.cause, window.remedy) : { kind: "window", ...window };
}

export function windowLines(window: WindowStatement): string[] {
  const [target = "", ...rest] = Object.entries(pairsOfWindow(window)).map(spellPair);
  return [`window ${spellName(window.id)} ${window.action} ${target}`, rest.join(" ")];
}
