// What each route does: little but call the client.
import { hostname } from "node:os";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { OpenAPIHono } from "@hono/zod-openapi";
import { beginAction, planAction, type Begun } from "../client/actions.ts";
import type { Client } from "../client/client.ts";
import { withoutSecrets } from "../client/concealment.ts";
import { Deadline } from "../client/deadline.ts";
import { Outdated, SystoleError } from "../client/errors.ts";
import { listLocks } from "../client/locks.ts";
import { neighbourhoodOf } from "../client/neighbourhood.ts";
import { explain, historyOf } from "../client/queries.ts";
import { thisRelease } from "../system/release.ts";
import type { Access } from "./access.ts";
import { Feed } from "./feed.ts";
import type { Env } from "./guards.ts";
import { healthOf } from "./health.ts";
import type { Limits } from "./limits.ts";
import { openApiDocument } from "./openapi.ts";
import { Refusal } from "./refusal.ts";
import * as routes from "./routes.ts";
import { Places } from "./throttles.ts";
import { roleOf } from "./tokens.ts";
import { watchCluster } from "./watcher.ts";

export type App = OpenAPIHono<Env>;

export function addQueries(app: App, access: Access, limits: Limits): void {
  const inquiries = new Places("explanations or readings of locks", limits.inquiries);
  const readings = new Places("readings of the history or the configuration", limits.readings);
  app.openapi(routes.session, (c) =>
    c.json({ role: c.var.role, cluster: access.client.cluster, release: thisRelease() }, 200),
  );
  app.openapi(routes.status, async (c) => {
    const { client } = access;
    const overview = await client.status();
    return c.json({ ...overview, store: await client.storeStatus(overview) }, 200);
  });
  app.openapi(routes.history, async (c) => {
    const { id, limit } = c.req.valid("query");
    const entries = await readings.during(c.var.role, () => historyOf(access.client, id));
    return c.json({ entries: entries.slice(-limit) }, 200);
  });
  app.openapi(routes.explanation, async (c) => {
    const explanations = await inquiries.during(c.var.role, () => explain(access.client, c.req.valid("param").id));
    return c.json({ explanations }, 200);
  });
  app.openapi(routes.graph, async (c) => {
    const { configuration } = await readings.during(c.var.role, () => access.client.configuration());
    return c.json(neighbourhoodOf(configuration, c.req.valid("param").id), 200);
  });
  app.openapi(routes.locks, async (c) =>
    c.json(await inquiries.during(c.var.role, () => listLocks(access.client)), 200),
  );
  app.openapi(routes.configuration, async (c) => {
    const { version, configuration } = await readings.during(c.var.role, () => access.client.configuration());
    return c.json({ version, configuration: withoutSecrets(configuration) }, 200);
  });
  app.openapi(routes.openApi, (c) => c.json(openApiDocument(), 200));
}

export function addMonitoring(app: App, access: Access): void {
  app.openapi(routes.health, async (c) => {
    const health = await healthOf(access.client);
    return health.status === "down" ? c.json(health, 503) : c.json(health, 200);
  });
  app.get(routes.metrics.path, async (c) => {
    const { metrics } = access;
    return c.body(await metrics.render(), 200, { "Content-Type": metrics.contentType });
  });
}

export function addEvents(app: App, access: Access, limits: Limits): void {
  const streams = new Places("event streams", limits.streams);
  const feed = new Feed((tell, signal) => watchCluster(access, tell, signal), limits);
  // The second header keeps nginx from gathering events.
  const headers = { "Content-Type": "text/event-stream", "X-Accel-Buffering": "no" };
  app.get(routes.events.path, (c) => {
    const { incoming, outgoing } = c.env;
    const { role, token } = c.var;
    if (incoming.method === "HEAD" || outgoing.destroyed) return c.body(null, 200, headers);
    // An answer that waits behind another is never told that its connection has closed.
    if (!outgoing.socket) throw new Refusal("usage", "A stream of events cannot be pipelined.");
    outgoing.once("close", streams.take(role));
    outgoing.writeHead(200, headers).flushHeaders();
    feed.add(outgoing, () => roleOf(access.dir, token) !== undefined);
    return RESPONSE_ALREADY_SENT;
  });
}

export function addActions(app: App, access: Access, limits: Limits): void {
  const [plans, actions] = [new Places("plans", limits.plans), new Places("actions", limits.actions)];
  app.openapi(routes.plans, async (c) => {
    const plan = await plans.during(c.var.role, () =>
      access.withClient({ dryRun: true }, (client) => planAction(client, c.req.valid("json"))),
    );
    return c.json(plan, 200);
  });
  app.openapi(routes.actions, async (c) => {
    const { action, version: planned } = c.req.valid("json");
    const waits = c.req.valid("query").wait === "true";
    const who = `api@${hostname()} for ${c.env.incoming.socket.remoteAddress ?? "a client that has left"}`;
    const { version, changes, change } = await actions.during(c.var.role, () =>
      access.withClient({ who, onlyAtVersion: planned, signal: c.req.raw.signal }, async (client) => {
        // An edit checks again as it is stored. A cleanup and a drain are no edits.
        if (planned !== undefined) await requireVersion(client, planned);
        const begun = await beginAction(client, action);
        if (waits) await seeThrough(begun, limits.waitMs);
        return begun.receipt;
      }),
    );
    return c.json({ version, changes, change }, waits ? 200 : 202);
  });
}

async function requireVersion(client: Client, planned: number): Promise<void> {
  const { version } = await client.freshStatus();
  if (version !== planned) throw new Outdated(planned, version);
}

async function seeThrough({ finish, receipt }: Begun, waitMs: number): Promise<void> {
  try {
    await finish(new Deadline(waitMs));
  } catch (error) {
    if (!(error instanceof SystoleError)) throw error;
    throw new SystoleError(error.kind, `${error.message}\nThe action is stored, in version ${receipt.version}.`);
  }
}
