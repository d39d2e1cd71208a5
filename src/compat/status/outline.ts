// Text as nested lists, and the two ways in which Pacemaker prints those.
import { printable } from "./words.ts";

export interface List {
  readonly title: string;
  readonly items: readonly Item[];
  /** Blank lines stand between its items. */
  readonly spaced?: true;
  /** Lines that follow the list as they are. */
  readonly footer?: readonly string[];
}

export type Item = string | List;

/** `lines` are printed as they are, with no blank line after them. */
export type Part = Item | { readonly lines: readonly string[] };

export function list(title: string, items: readonly Item[]): List {
  return { title, items };
}

/** With a blank line between the parts. Unless `fancy`, there are no titles, bullets or indents. */
export function printOutline(parts: readonly Part[], fancy = true): string {
  const isLoose = (part: Part): boolean => typeof part === "string" || !("lines" in part);
  return parts
    .flatMap((part, index) => [...linesOf(part, fancy), ...(isLoose(part) && index < parts.length - 1 ? [""] : [])])
    .map((line) => `${printable(line)}\n`)
    .join("");
}

function linesOf(part: Part, fancy: boolean): readonly string[] {
  if (typeof part !== "string" && "lines" in part) return part.lines;
  const lines: string[] = [];
  const pending: [Item, number][] = [[part, 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [item, depth] = next;
    const lead = fancy && depth > 0 ? `${"  ".repeat(depth)}* ` : "";
    if (typeof item === "string") lines.push(lead + item);
    else {
      if (fancy) lines.push(`${lead}${item.title}:`);
      for (const [index, inner] of [...item.items.entries()].reverse()) {
        pending.push([inner, depth + 1]);
        if (item.spaced && index > 0) pending.push(["", 0]);
      }
    }
  }
  return typeof part === "string" ? lines : [...lines, ...(part.footer ?? [])];
}
