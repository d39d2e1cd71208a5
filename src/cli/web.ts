// `systole web`: its grammar and help. What it does is loaded on use.
import type { Command } from "commander";
import { addCommand } from "./command.ts";
import type { TokenFlags, WebFlags } from "./web-run.ts";

export function registerWeb(program: Command): void {
  const web = addCommand<WebFlags>(program, {
    usage: "web",
    summary: "Serve the dashboard, the HTTP API and the metrics",
    hasDryRun: true,
    details: `It runs until it is interrupted, and goes on while the cluster is down. Beyond loopback it needs TLS.
On a terminal it prints a URL that holds the admin token. Elsewhere it prints no token.`,
    options: {
      "--listen <[host:]port>": "where to listen; port 0 is any that is free (default: 127.0.0.1:7393)",
      "--cert <file>": "serve TLS with this certificate, in PEM",
      "--key <file>": "the certificate's key",
      "--proxy <url>": "a proxy provides TLS, and browsers reach it at this URL",
      "--attached": "end when standard input does, and so with the process that started it",
      "--openapi": "print the API's description in OpenAPI 3.1, and serve nothing",
    },
    examples: [
      "systole web",
      "systole web --listen 10.200.0.1:7393 --cert web.crt --key web.key",
      "systole web --openapi",
    ],
    run: async (context) => (await import("./web-run.ts")).runWeb(context),
  });
  addCommand<TokenFlags>(web, {
    usage: "token",
    summary: "Print the token of the dashboard and the API",
    details: "Each node has its own. The admin token can start, stop and move resources, and empty nodes.",
    options: {
      "--read-only": "the token that can see and plan, but change nothing",
      "--rotate": "make a new one; the old one ends at once",
    },
    examples: ["systole web token", "systole web token --read-only --rotate"],
    run: async (context) => (await import("./web-run.ts")).printToken(context),
  });
}
