// What a request must pass before any route sees it.
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Limits } from "./limits.ts";
import { Refusal } from "./refusal.ts";
import type { Role } from "./schemas.ts";
import { hostTestFor, type Site } from "./site.ts";
import { Rate } from "./throttles.ts";
import { roleOf } from "./tokens.ts";

export interface Env {
  Bindings: HttpBindings;
  Variables: { role: Role; token: string };
}

/** On every answer. None allows another origin to read it. */
export const SAFETY_HEADERS = {
  "Content-Security-Policy":
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "DENY",
  "Referrer-Policy": "no-referrer",
  "Cache-Control": "no-store",
};

export function ownHostOnly(site: Site): MiddlewareHandler<Env> {
  const isOurs = hostTestFor(site);
  return async ({ req }, next) => {
    if (isOurs(req.header("Host") ?? "")) return next();
    throw new Refusal(
      "forbidden",
      "This server does not go by that name. Use its address, or the URL that it printed.",
    );
  };
}

/** Browsers say where a request comes from. Other clients say nothing, and no page can make them ask. */
export function ownOriginOnly({ tls, proxy }: Site): MiddlewareHandler<Env> {
  return async ({ req }, next) => {
    const own = `${tls ? "https" : "http"}://${req.header("Host") ?? ""}`;
    const [origin, site] = [req.header("Origin") ?? own, req.header("Sec-Fetch-Site") ?? "none"];
    if ((origin === own || origin === proxy) && (site === "none" || site === "same-origin")) return next();
    throw new Refusal("forbidden", "Requests from other sites are refused.");
  };
}

/** Those without a valid token share a rate of their own, so no number of them locks a token out. */
export function tokenHoldersOnly(dir: string, limits: Limits): MiddlewareHandler<Env> {
  const rate = (): Rate => new Rate(limits.requestsPerSecond, limits.requestBurst);
  const rates = { admin: rate(), "read-only": rate(), stranger: rate() };
  return async (context, next) => {
    const token = /^Bearer +(\S+)$/i.exec(context.req.header("Authorization") ?? "")?.[1] ?? "";
    const role = roleOf(dir, token);
    rates[role ?? "stranger"].take();
    if (role === undefined) {
      const cause = token === "" ? 'Send a token as "Authorization: Bearer TOKEN".' : "That token is not valid.";
      throw new Refusal("unauthorized", `${cause} "systole web token" prints one.`);
    }
    context.set("role", role);
    context.set("token", token);
    return next();
  };
}

export const adminOnly: MiddlewareHandler<Env> = async (context, next) => {
  if (context.var.role === "admin") return next();
  throw new Refusal("forbidden", "This token is read-only. Nothing was changed.");
};

/** A form cannot send this type, and a script of another site cannot without leave. */
export const jsonOnly: MiddlewareHandler<Env> = async ({ req }, next) => {
  if (/^application\/json(; ?charset=utf-8)?$/i.test(req.header("Content-Type") ?? "")) return next();
  throw new Refusal("not-json", 'Send the body as "Content-Type: application/json".');
};

export function smallBodiesOnly({ bodyBytes }: Limits): MiddlewareHandler<Env> {
  return bodyLimit({
    maxSize: bodyBytes,
    onError: () => new Refusal("too-large", `A body may have ${bodyBytes} bytes at most.`).toResponse(),
  });
}
