import type { Problem } from "../cib/problem.ts";

/** The ways in which a call can fail, with Pacemaker's exit code for each. */
export const EXIT_CODES = {
  failed: 1,
  usage: 64,
  unreadable: 65,
  invalid: 78,
  unreachable: 102,
  "no-such-object": 105,
  exists: 108,
  timeout: 124,
} as const;

export type ErrorKind = keyof typeof EXIT_CODES;

/** A failure that the user can act on. Anything else that is thrown is a bug. */
export class SystoleError extends Error {
  override readonly name = "SystoleError";
  readonly kind: ErrorKind;
  /** The single findings behind the message, which does not repeat them. */
  readonly problems: readonly Problem[];

  constructor(kind: ErrorKind, message: string, problems: readonly Problem[] = []) {
    super(message);
    this.kind = kind;
    this.problems = problems;
  }

  get exitCode(): number {
    return EXIT_CODES[this.kind];
  }
}

/** What was asked for rests on a version of the configuration that is not the current one. */
export class Outdated extends SystoleError {
  constructor(expected: number, current: number) {
    super("failed", `The configuration has version ${current}, not ${expected}. Plan again. Nothing was changed.`);
  }
}
