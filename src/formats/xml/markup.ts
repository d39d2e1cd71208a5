// Elements to XML text. Whatever a value holds, it stays a value.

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
export function escapeXml(text: string): string {
  return text.replace(/[&<>"\t\n\r\x7f-\x9f\u2028\ufffd]/g, (char) => ENTITIES.get(char) ?? `&#${char.charCodeAt(0)};`);
}

/** One element to a line, without a final line end. */
export function serialise(root: Markup, depth = 0): string {
  const lines: string[] = [];
  const pending: (string | readonly [Markup, string])[] = [[root, "  ".repeat(depth)]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === "string") {
      lines.push(next);
      continue;
    }
    const [{ name, attributes, children, text = "" }, indent] = next;
    let opening = `${indent}<${name}`;
    for (const [key, value] of Object.entries(attributes)) {
      if (value !== undefined) opening += ` ${key}="${escapeXml(String(value))}"`;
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
