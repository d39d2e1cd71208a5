// The order in which a request meets the guards and the routes.
import { OpenAPIHono } from "@hono/zod-openapi";
import { HTTPException } from "hono/http-exception";
import type { ZodError } from "zod";
import { abridge } from "../cib/abridge.ts";
import type { Access } from "./access.ts";
import { assetAt } from "./assets.ts";
import { jsonOnly, ownHostOnly, ownOriginOnly, smallBodiesOnly, tokenHoldersOnly, type Env } from "./guards.ts";
import { addActions, addEvents, addMonitoring, addQueries, type App } from "./handlers.ts";
import type { Limits } from "./limits.ts";
import { Refusal, refusalFor } from "./refusal.ts";
import type { Site } from "./site.ts";

const ISSUES_LISTED = 4;

export function createApp(access: Access, site: Site, limits: Limits, onBug: (error: Error) => void): App {
  const app = new OpenAPIHono<Env>({
    defaultHook(result) {
      if (!result.success) throw new Refusal("usage", describeIssues(result.error));
    },
  });

  app.use(ownHostOnly(site));
  // The page holds nothing of the cluster, and a link from anywhere may open it.
  app.get("*", async (c, next) => {
    const asset = assetAt(c.req.path);
    return asset ? new Response(asset.body, { headers: { "Content-Type": asset.type } }) : next();
  });
  app.use(ownOriginOnly(site), tokenHoldersOnly(access.dir, limits));
  app.post("*", jsonOnly, smallBodiesOnly(limits));

  addQueries(app, access, limits);
  addEvents(app, access, limits);
  addActions(app, access, limits);
  addMonitoring(app, access);

  app.notFound(({ req }) =>
    new Refusal("no-such-route", `There is no ${req.method} ${req.path}. See /api/v1/openapi.json.`).toResponse(),
  );
  app.onError((error, { env }) => {
    const isUnreadable = error instanceof HTTPException || env.incoming.errored !== null;
    const refusal = isUnreadable ? new Refusal("usage", "The body is not JSON.") : refusalFor(error);
    if (!refusal) onBug(error);
    return (refusal ?? new Refusal("internal", "This is a bug in systole. The server has printed more.")).toResponse();
  });
  return app;
}

function describeIssues({ issues }: ZodError): string {
  const lines = issues.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  return `${abridge(lines, ISSUES_LISTED)}.`;
}
