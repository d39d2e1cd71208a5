import { OpenAPIHono } from "@hono/zod-openapi";
import { thisRelease } from "../system/release.ts";
import * as routes from "./routes.ts";

/** It needs no cluster. */
export function openApiDocument(): { openapi: string } {
  const app = new OpenAPIHono();
  const registry = app.openAPIRegistry;
  registry.registerComponent("securitySchemes", "token", {
    type: "http",
    scheme: "bearer",
    description: "`systole web token` prints the admin token, and with `--read-only` the other.",
  });
  for (const route of Object.values(routes)) registry.registerPath({ ...route, ...{ middleware: undefined } });
  return app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "systole", version: thisRelease(), description: "Later releases may add fields, kinds and events." },
    security: [{ token: [] }],
  });
}
