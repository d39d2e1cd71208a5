// crmsh reads its arguments once more, as if they were a line typed at its prompt. Scripts rely on that.
import { SystoleError } from "../../client/errors.ts";

/** A quote opens a word, or the value in it. */
const OPENING = /^([^"'=]*=)?(["'])(.*)$/;

export async function wordsOf(args: readonly string[]): Promise<readonly string[]> {
  const last = args.at(-1) ?? "";
  return args.length > 2 || !/\S\s+\S/.test(last) ? unquoted(args) : [...args.slice(0, -1), ...(await split(last))];
}

/** A whole command may come as one argument, as in `crm configure "property a=b"`. */
async function split(command: string): Promise<string[]> {
  const { lex } = await import("../../formats/crm/lexer.ts");
  const [sentence, ...others] = lex({ name: "command line", text: command });
  if (sentence?.problem) throw new SystoleError("unreadable", "Cannot read the command.", [sentence.problem]);
  if (others.length > 0) throw new SystoleError("usage", "Give several commands on standard input, one a line.");
  return (sentence?.words ?? []).map(({ text }) => text);
}

/** The quotes of `crm configure $LINE` reach us, around what the shell has split. An argument with a blank is as it is. */
function unquoted(args: readonly string[]): string[] {
  const words: string[] = [];
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const quoted = /\s/.test(arg) ? undefined : quotedWord(arg, rest);
    words.push(quoted?.word ?? arg);
    rest.splice(0, quoted?.taken ?? 0);
  }
  return words;
}

/** Undefined unless the quote that `arg` opens ends an argument. `taken` counts those after `arg` that are in it. */
function quotedWord(arg: string, following: readonly string[]): { word: string; taken: number } | undefined {
  const [, name = "", quote, opening = ""] = OPENING.exec(arg) ?? [];
  if (quote === undefined) return undefined;
  const pieces = [opening, ...following];
  const taken = pieces.findIndex((piece) => piece.includes(quote));
  const value = pieces.slice(0, taken + 1).join(" ");
  const isEnclosed = taken !== -1 && value.indexOf(quote) === value.length - 1;
  return isEnclosed ? { word: name + value.slice(0, -1), taken } : undefined;
}
