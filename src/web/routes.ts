// Every route, with what it takes and gives. Requests are checked against these, and OpenAPI is made from them.
import { createRoute, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { adminOnly } from "./guards.ts";
import { Health } from "./health.ts";
import { LIMITS } from "./limits.ts";
import { STATUSES } from "./refusal.ts";
import * as schemas from "./schemas.ts";

interface Json<Schema> {
  description: string;
  content: { "application/json": { schema: Schema } };
}

function json<Schema extends z.ZodType>(description: string, schema: Schema): Json<Schema> {
  return { description, content: { "application/json": { schema } } };
}

const KINDS = Object.entries(STATUSES).map(([kind, status]) => `${kind} (${status})`);
const refusals = { default: json(`The kinds are: ${KINDS.join(", ")}.`, schemas.ErrorBody) };

const params = z.object({ id: schemas.Name.describe("A primitive, a group, a clone or a tag.") });

export const session = createRoute({
  method: "get",
  path: "/api/v1/session",
  operationId: "getSession",
  summary: "Say what this token may do",
  responses: { 200: json("The session.", schemas.Session), ...refusals },
});

export const status = createRoute({
  method: "get",
  path: "/api/v1/status",
  operationId: "getStatus",
  summary: "Show the nodes, the resources and what has failed",
  responses: { 200: json("What `systole status --json` prints.", schemas.Status), ...refusals },
});

export const events = {
  method: "get",
  path: "/api/v1/events",
  operationId: "streamEvents",
  summary: "Follow the cluster",
  responses: {
    200: {
      description: "Server-sent events. The schema gives the data of each by its name.",
      content: { "text/event-stream": { schema: schemas.Events } },
    },
    ...refusals,
  },
} satisfies RouteConfig;

export const history = createRoute({
  method: "get",
  path: "/api/v1/history",
  operationId: "getHistory",
  summary: "List operations, fences, membership and configuration changes",
  request: {
    query: z.strictObject({
      id: schemas.Name.optional().describe("Only what concerns this resource, constraint or node."),
      limit: z.coerce.number().int().min(1).max(LIMITS.historyEntries).default(200).describe("The latest so many."),
    }),
  },
  responses: { 200: json("The history.", schemas.History), ...refusals },
});

export const explanation = createRoute({
  method: "get",
  path: "/api/v1/resources/{id}/explanation",
  operationId: "explainResource",
  summary: "Say why a resource runs where it does, or what keeps it from running",
  request: { params },
  responses: { 200: json("What `systole explain ID --json` prints.", schemas.Explanations), ...refusals },
});

export const graph = createRoute({
  method: "get",
  path: "/api/v1/resources/{id}/graph",
  operationId: "getResourceGraph",
  summary: "Show what a resource depends on, and what depends on it",
  request: { params },
  responses: { 200: json("Its neighbourhood.", schemas.Graph), ...refusals },
});

export const locks = createRoute({
  method: "get",
  path: "/api/v1/locks",
  operationId: "getLocks",
  summary: "Show each lock as the storage reports it",
  responses: { 200: json("What `systole volume locks --json` prints.", schemas.Locks), ...refusals },
});

export const configuration = createRoute({
  method: "get",
  path: "/api/v1/configuration",
  operationId: "getConfiguration",
  summary: "Show the configuration without its secrets",
  responses: { 200: json("The current version.", schemas.ShownConfiguration), ...refusals },
});

export const plans = createRoute({
  method: "post",
  path: "/api/v1/plans",
  operationId: "planAction",
  summary: "Show what an action would do, and change nothing",
  request: { body: { required: true, ...json("The action.", schemas.Action) } },
  responses: { 200: json("What `--dry-run` shows.", schemas.Plan), ...refusals },
});

export const actions = createRoute({
  method: "post",
  path: "/api/v1/actions",
  operationId: "takeAction",
  summary: "Carry an action out",
  description: "It takes the admin token.",
  middleware: [adminOnly] as const,
  request: {
    query: z.strictObject({
      wait: z
        .enum(["true", "false"])
        .optional()
        .describe(`Answer once the state that is asked for holds, or after ${LIMITS.waitMs / 1000} s.`),
    }),
    body: { required: true, ...json("The action, and the version of its plan.", schemas.Order) },
  },
  responses: {
    200: json("With `wait`: the state holds.", schemas.Accepted),
    202: json("The wish is stored, and the cluster acts on it.", schemas.Accepted),
    ...refusals,
  },
});

export const openApi = createRoute({
  method: "get",
  path: "/api/v1/openapi.json",
  operationId: "getOpenApi",
  summary: "Describe the API",
  responses: { 200: json("This document.", z.looseObject({ openapi: z.string() })), ...refusals },
});

export const health = createRoute({
  method: "get",
  path: "/health",
  operationId: "getHealth",
  summary: "Say whether the cluster is well",
  responses: { 200: json("It is well, or degraded.", Health), 503: json("It is down.", Health), ...refusals },
});

export const metrics = {
  method: "get",
  path: "/metrics",
  operationId: "getMetrics",
  summary: "Give the metrics to Prometheus",
  responses: {
    200: { description: "Prometheus' text format.", content: { "text/plain": { schema: z.string() } } },
    ...refusals,
  },
} satisfies RouteConfig;
