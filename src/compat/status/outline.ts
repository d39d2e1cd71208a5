// Text as nested lists, and the two ways in which Pacemaker prints those.
import { printable } from "./words.ts";

export interface List {
  readonly title: string;
  readonly items: readonly Item[];
  /** Lines that follow the list as they are. */
  readonly footer?: readonly string[];
}

export type Item = string | List;

export function list(title: string, items: readonly Item[]): List {
  return { title, items };
}

/** With a blank line between the parts. Unless `fancy`, there are no titles, bullets or indents. */
export function printOutline(parts: readonly Item[], fancy = true): string {
  return parts
    .map((part) =>
      linesOf(part, fancy)
        .map((line) => `${printable(line)}\n`)
        .join(""),
    )
    .join("\n");
}

function linesOf(part: Item, fancy: boolean): string[] {
  const lines: string[] = [];
  const pending: [Item, number][] = [[part, 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [item, depth] = next;
    const lead = fancy && depth > 0 ? `${"  ".repeat(depth)}* ` : "";
    if (typeof item === "string") lines.push(lead + item);
    else {
      if (fancy) lines.push(`${lead}${item.title}:`);
      for (const inner of item.items.toReversed()) pending.push([inner, depth + 1]);
    }
  }
  return typeof part === "string" ? lines : [...lines, ...(part.footer ?? [])];
}
