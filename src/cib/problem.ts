import { conceal } from "./secrets.ts";

/** Something wrong with what the operator gave: where, what, and what to do. An error refuses the change. */
export interface Problem {
  readonly severity: "error" | "warning";
  /** A whole sentence. */
  readonly cause: string;
  readonly remedy?: string;
  readonly subject?: Subject;
  /** Pacemaker passes over it, so real CIBs hold such things. Only checks set this; see `validateLeniently`. */
  readonly isSlip?: true;
  readonly at?: { readonly file: string; readonly line: number; readonly column: number };
}

/** What a problem is about, so that a format can find it in the text that it read. */
export interface Subject {
  /** An object's id, a node's name, or one of `property`, `rsc_defaults` and `op_defaults`. */
  readonly id: string;
  /** The offending text. */
  readonly word?: string;
}

/** Such as `web.crm:4:10: ocf:systole:rbd has no parameter "pol". Did you mean "pool"?` */
export function formatProblem({ severity, cause, remedy, at }: Problem): string {
  const place = at ? `${at.file}:${at.line}:${at.column}: ` : "";
  return `${place}${severity === "warning" ? "warning: " : ""}${cause}${remedy ? ` ${remedy}` : ""}`;
}

export function error(subject: Subject, cause: string, remedy?: string): Problem {
  return { severity: "error", cause, ...(remedy !== undefined && { remedy }), subject };
}

export function slip(subject: Subject, cause: string, remedy?: string): Problem {
  return { ...error(subject, cause, remedy), isSlip: true };
}

export function warning(subject: Subject, cause: string, remedy?: string): Problem {
  return { ...error(subject, cause, remedy), severity: "warning" };
}

const LONGEST_QUOTE = 80;

/** Users' text, made fit for one line of a message. */
export function quote(given: string): string {
  const text = conceal(given);
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

export function didYouMean(guess: string | undefined): string | undefined {
  return guess === undefined ? undefined : `Did you mean ${quote(guess)}?`;
}
