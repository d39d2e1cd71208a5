// Elements to XML text. Whatever a value holds, it stays a value.
import { quote } from "../../cib/problem.ts";

/** The configuration holds something that XML cannot. */
export class NotXml extends Error {}

export interface Markup {
  readonly name: string;
  /** Those that are undefined are left out. */
  readonly attributes: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly children: readonly Markup[];
  readonly text?: string;
}

export function markup(name: string, attributes: Markup["attributes"], children: readonly Markup[] = []): Markup {
  return { name, attributes, children };
}

const ENTITIES = new Map(Object.entries({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" }));

/** A reader turns a bare tab or line end into a blank, and takes a bare U+FFFD for a broken encoding. */
function escapeXml(text: string): string {
  return text.replace(/[&<>"\t\n\r\x7f-\x9f\u2028\ufffd]/g, (char) => ENTITIES.get(char) ?? `&#${char.charCodeAt(0)};`);
}

/** XML 1.0 has no way to write these, not even by number. */
const UNWRITABLE = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const NAME = /^[A-Za-z_:\u00c0-\u{effff}][\w:.\u00b7\u00c0-\u{effff}-]*$/u;

function spellAttribute({ attributes }: Markup, name: string, value: string): string {
  if (NAME.test(name) && !UNWRITABLE.test(value)) return ` ${name}="${escapeXml(value)}"`;
  const what = `the ${quote(name)} of ${quote(String(attributes.id ?? ""))}`;
  throw new NotXml(`XML cannot hold ${what}, which has a control character or an invalid name.`);
}

/** One element to a line, without a final line end. Throws `NotXml`. */
export function serialise(root: Markup): string {
  const lines: string[] = [];
  const pending: (string | readonly [Markup, string])[] = [[root, ""]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === "string") {
      lines.push(next);
      continue;
    }
    const [element, indent] = next;
    const { name, attributes, children, text = "" } = element;
    let opening = `${indent}<${name}`;
    for (const [key, value] of Object.entries(attributes)) {
      if (value !== undefined) opening += spellAttribute(element, key, String(value));
    }
    if (children.length === 0) {
      lines.push(text === "" ? `${opening}/>` : `${opening}>${escapeXml(text)}</${name}>`);
      continue;
    }
    lines.push(`${opening}>${escapeXml(text.trim())}`);
    pending.push(`${indent}</${name}>`);
    for (const child of children.toReversed()) pending.push([child, `${indent}  `]);
  }
  return lines.join("\n");
}
