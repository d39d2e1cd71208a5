// Everything that systole stores, in Redis or on disk, is JSON stamped with its format and with the release that wrote
// it. Every later format keeps these two fields, so that any release can say whose data it has met.
import { thisRelease } from "../system/release.ts";

const FORMAT = 1;
const RELEASE = /^\d[\w.+-]{0,63}$/;

interface Stamp {
  readonly format?: unknown;
  readonly systole?: unknown;
}

export class NewerFormatError extends Error {
  override readonly name = "NewerFormatError";
}

export function encode(value: object): string {
  return JSON.stringify({ format: FORMAT, systole: thisRelease(), ...value });
}

/** Adds a last field to the text of an object that is not empty. */
export function withField(objectJson: string, name: string, valueJson: string): string {
  return `${objectJson.slice(0, -1)},"${name}":${valueJson}}`;
}

/** `where` names the source, for the error. The caller vouches for the type: only systole writes these. */
export function decode(text: string, where: string): unknown {
  const { format, systole, ...value } = parse(text, where);
  if (format === FORMAT) return value;
  if (typeof format === "number" && format > FORMAT) throw newerFormat(where, format, systole);
  throw new SyntaxError(`${where} has no format version`);
}

/** What is damaged counts as absent. A newer format still throws: going on without it would not be safe. */
export function decodeIfSound(text: string, where: string): unknown {
  try {
    return decode(text, where);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function newerFormat(where: string, format: number, release: unknown): NewerFormatError {
  const writer = typeof release === "string" && RELEASE.test(release) ? release : undefined;
  return new NewerFormatError(
    `${where} was written by ${writer ? `systole ${writer}` : "a later systole"} in format ${format}, ` +
      `and this is systole ${thisRelease()}, which reads format ${FORMAT}. ` +
      `Upgrade systole on this machine${writer ? ` to ${writer} or later` : ""}.`,
  );
}

/** The parser's own message would quote the text, secrets and all. */
function parse(text: string, where: string): Stamp {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    throw new SyntaxError(`${where} is not valid JSON`);
  }
}
