// Everything that systole stores, in Redis or on disk, is JSON stamped with the version of its format.

const FORMAT = 1;

export class NewerFormatError extends Error {}

export function encode(value: object): string {
  return JSON.stringify({ format: FORMAT, ...value });
}

/** `where` names the source, for the error. The caller vouches for the type: only systole writes these. */
export function decode(text: string, where: string): unknown {
  const { format, ...value } = parse(text, where);
  if (format === FORMAT) return value;
  if (typeof format !== "number") throw new SyntaxError(`${where} has no format version`);
  throw new NewerFormatError(`${where} has format ${format}, and this systole reads ${FORMAT}. Upgrade systole.`);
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

/** The parser's own message would quote the text, secrets and all. */
function parse(text: string, where: string): { format?: unknown } {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    throw new SyntaxError(`${where} is not valid JSON`);
  }
}
