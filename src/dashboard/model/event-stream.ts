// Server-sent events. The browser's own EventSource cannot send a token in a header.

export interface SentEvent {
  readonly type: string;
  readonly data: string;
}

/** The whole events in `text`, and the beginning of the next. */
export function splitEvents(text: string): { readonly events: SentEvent[]; readonly rest: string } {
  const blocks = text.split(/\r?\n\r?\n/);
  const rest = blocks.pop() ?? "";
  const events = blocks.flatMap((block) => {
    const lines = block.split(/\r?\n/);
    const field = (name: string): string[] =>
      lines.filter((line) => line.startsWith(`${name}:`)).map((line) => line.slice(name.length + 1).replace(/^ /, ""));
    const data = field("data");
    return data.length === 0 ? [] : [{ type: field("event").at(-1) ?? "message", data: data.join("\n") }];
  });
  return { events, rest };
}
