// How a request fails.
import { formatProblem } from "../cib/problem.ts";
import { conceal } from "../cib/secrets.ts";
import { Outdated, SystoleError } from "../client/errors.ts";
import type { ErrorKind } from "./schemas.ts";

export const STATUSES = {
  usage: 400,
  unauthorized: 401,
  forbidden: 403,
  "no-such-object": 404,
  "no-such-route": 404,
  conflict: 409,
  failed: 409,
  "too-large": 413,
  "not-json": 415,
  invalid: 422,
  "too-many": 429,
  internal: 500,
  unreachable: 503,
  timeout: 504,
} as const satisfies Record<ErrorKind, number>;

export class Refusal extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }

  toResponse(): Response {
    const { kind, message } = this;
    const headers = {
      ...(kind === "unauthorized" && { "WWW-Authenticate": "Bearer" }),
      ...(kind === "too-many" && { "Retry-After": "1" }),
      // The rest of the body is not worth reading.
      ...(kind === "too-large" && { Connection: "close" }),
    };
    return Response.json({ error: { kind, message } }, { status: STATUSES[kind], headers });
  }
}

/** Undefined for a bug. */
export function refusalFor(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof Outdated) return new Refusal("conflict", error.message);
  if (!(error instanceof SystoleError)) return undefined;
  const kind = error.kind === "unreadable" || error.kind === "exists" ? "invalid" : error.kind;
  return new Refusal(kind, conceal([error.message, ...error.problems.map(formatProblem)].join("\n")));
}
