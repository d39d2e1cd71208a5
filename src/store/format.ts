// Everything that systole stores, in Redis or on disk, is JSON stamped with the version of its format.

const FORMAT = 1;

export class NewerFormatError extends Error {}

export function encode(value: object): string {
  return JSON.stringify({ format: FORMAT, ...value });
}

/** `where` names the source, for the error. The caller vouches for the type: only systole writes these. */
export function decode(text: string, where: string): unknown {
  const { format, ...value } = JSON.parse(text) as { format?: unknown };
  if (format === FORMAT) return value;
  if (typeof format !== "number") throw new SyntaxError(`${where} has no format version`);
  throw new NewerFormatError(`${where} has format ${format}, and this systole reads ${FORMAT}. Upgrade systole.`);
}
