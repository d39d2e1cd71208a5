// Text as editors save it, made uniform before any format reads it.
import type { Problem } from "../cib/problem.ts";

export interface Source {
  /** What messages call it: a path, or words such as `standard input`. */
  readonly name: string;
  readonly text: string;
}

export type Position = NonNullable<Problem["at"]>;

const MIB = 1024 * 1024;
export const MAX_SOURCE_BYTES = 16 * MIB;
/** A CIB brings its status, which grows with nodes times resources. */
export const MAX_XML_BYTES = 256 * MIB;

export function isXml(text: string): boolean {
  return /^\s*</.test(text);
}

const DECLARED_LATIN = /^\s*<\?xml [^>]{0,64}encoding\s*=\s*["'](iso-8859-(?:1|15)|latin1|windows-1252)["']/i;

/**
 * Reads UTF-8, UTF-16, or the Western code page that an XML declaration names. A byte that fits none of them becomes
 * U+FFFD, which the formats refuse outside comments.
 */
export function decode(bytes: Uint8Array): string {
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  // Editors save as UTF-8 and leave the declaration, so it counts only for what is not UTF-8.
  const [, declared] = DECLARED_LATIN.exec(text) ?? [];
  return declared !== undefined && text.includes("\ufffd") ? new TextDecoder(declared).decode(bytes) : text;
}

/** Every format starts with an ASCII character, so UTF-16 shows itself even without a byte order mark. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}

/** Drops a byte order mark, and ends every line with LF. */
export function normalize({ name, text }: Source): Source {
  const bare = text.startsWith("\ufeff") ? text.slice(1) : text;
  // Looking for one character is many times quicker than a pattern, which shows on a large CIB.
  return { name, text: bare.includes("\r") ? bare.replace(/\r\n?/g, "\n") : bare };
}

/** To take text out, while every word after it keeps its line and column. */
export function blanked(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** The first line that is neither blank nor a comment, without its indentation. */
export function openingOf({ text }: Source): { line: string; offset: number } | undefined {
  const match = /^([ \t\u00a0\ufeff]*)([^\s#].*)/m.exec(text);
  const [, indentation = "", line = ""] = match ?? [];
  return match ? { line, offset: match.index + indentation.length } : undefined;
}

export function positionAt({ name, text }: Source, offset: number): Position {
  let line = 1;
  let lineStart = 0;
  for (let end = text.indexOf("\n"); end !== -1 && end < offset; end = text.indexOf("\n", lineStart)) {
    line += 1;
    lineStart = end + 1;
  }
  return { file: name, line, column: offset - lineStart + 1 };
}

export function tooLarge(name: string, limitBytes = MAX_SOURCE_BYTES): Problem {
  return {
    severity: "error",
    at: { file: name, line: 1, column: 1 },
    cause: `The input is larger than the limit of ${limitBytes / MIB} MiB.`,
    remedy: "Check that it is the right file, or load it in parts.",
  };
}

/** Not valid UTF-8: most likely Latin-1 or another of Windows' code pages. */
export function badEncoding(at: Position): Problem {
  return { severity: "error", at, cause: "This text is not valid UTF-8.", remedy: "Save the file as UTF-8." };
}
