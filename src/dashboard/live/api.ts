// Requests to the server that served the page.
import type { ErrorBody, ErrorKind } from "../../web/schemas.ts";

/** Longer than the server waits for the cluster, so that its own account of a delay arrives first. */
const TIMEOUT_MS = 70_000;

export class ApiError extends Error {
  /** `no-answer` is the page's own. */
  readonly kind: ErrorKind | "no-answer";

  constructor(kind: ApiError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError("no-answer", "The server does not answer.");
}

export class Api {
  readonly #token: string;
  readonly #onRefused: () => void;

  /** `onRefused` is called when the server does not accept the token. */
  constructor(token: string, onRefused: () => void) {
    this.#token = token;
    this.#onRefused = onRefused;
  }

  /** A GET, or with a body a POST. */
  async ask<Answer>(path: string, body?: unknown): Promise<Answer> {
    const response = await this.open(path, AbortSignal.timeout(TIMEOUT_MS), body);
    return (await response.json()) as Answer;
  }

  async open(path: string, signal: AbortSignal, body?: unknown): Promise<Response> {
    const headers = new Headers({ Authorization: `Bearer ${this.#token}` });
    if (body !== undefined) headers.set("Content-Type", "application/json");
    const method = body === undefined ? "GET" : "POST";
    // The path is relative, so that a proxy may serve the page under a prefix.
    const response = await fetch(`api/v1/${path}`, { method, headers, body: JSON.stringify(body), signal });
    if (response.ok) return response;
    if (response.status === 401) this.#onRefused();
    const { error } = ((await response.json().catch(() => null)) ?? {}) as Partial<ErrorBody>;
    throw new ApiError(
      error?.kind ?? "no-answer",
      error?.message ?? `The server answered with status ${response.status}.`,
    );
  }
}
