/** Orders what one writer says: by its term or incarnation, then by a count within it. */
export interface Revision {
  readonly era: number;
  readonly serial: number;
}

export const NO_REVISION: Revision = { era: 0, serial: 0 };

export function isNewer(a: Revision, b: Revision): boolean {
  return a.era === b.era ? a.serial > b.serial : a.era > b.era;
}

export function isSame(a: Revision, b: Revision): boolean {
  return a.era === b.era && a.serial === b.serial;
}
