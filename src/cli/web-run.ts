// What `systole web` and `systole web token` read, call and print.
import { once } from "node:events";
import { findAddress } from "../client/client.ts";
import { SystoleError } from "../client/errors.ts";
import { catchingInterruptions } from "../system/interruptions.ts";
import type { Serving } from "../web/server.ts";
import { readSite, urlOf, type Site, type SiteOptions } from "../web/site.ts";
import { rotateToken, tokenOf } from "../web/tokens.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";

/** Time to flush the output. A call to a store that is away must not keep the process for longer. */
const LINGER_MS = 200;

export interface WebFlags extends SiteOptions {
  readonly attached?: boolean;
  readonly openapi?: boolean;
}

export interface TokenFlags extends WebFlags {
  readonly readOnly?: boolean;
  readonly rotate?: boolean;
}

export async function runWeb(context: Context<WebFlags>): Promise<void> {
  const { dir, options, output } = context;
  if (options.openapi) {
    output.json((await import("../web/server.ts")).openApiDocument());
    return;
  }
  const site = await readSite(options);
  findAddress(dir);
  if (options.dryRun) return context.sayInstead(`serve the dashboard and the API at ${urlOf(site)}`);
  const token = tokenOf(dir, "admin");
  tokenOf(dir, "read-only");

  await catchingInterruptions(async (signal) => {
    const ended = endOf(options, signal);
    const { url, port, close } = await startServer(context, site);
    // Whatever is no terminal may be a log.
    const lines = process.stdout.isTTY
      ? [["The dashboard is at ", paint("cyan", `${url}/#token=${token}`)], "Whoever has this URL is an admin."]
      : [`The dashboard is at ${url}/`, '"systole web token" prints its token.'];
    output.expectEvents();
    output.event({ url, port }, lines);
    await output.flush();
    await ended;
    await close();
  }).finally(() => options.attached && process.stdin.destroy());
  // A shell or a script has more to do.
  if (!options.pending && !options.signal) setTimeout(() => process.exit(0), LINGER_MS).unref();
}

async function endOf(
  { attached, timeout, signal: shell }: Context<WebFlags>["options"],
  signal: AbortSignal,
): Promise<void> {
  const limit = timeout === undefined ? undefined : AbortSignal.timeout(Math.min(timeout, 2 ** 31 - 1));
  const ends = [signal, shell, limit].flatMap((each) => (each ? [once(each, "abort")] : []));
  await Promise.race([...ends, ...(attached ? [once(process.stdin.resume(), "end").catch(() => undefined)] : [])]);
}

async function startServer({ dir, output }: Context, site: Site): Promise<Serving> {
  const { serve } = await import("../web/server.ts");
  const onBug = (error: Error): void => output.warn(error.stack ?? error.message);
  try {
    return await serve({ dir, site, onBug, log: (message) => output.detail(message) });
  } catch (error) {
    // The server is a bundle of its own, so its errors are known by name rather than by class.
    throw error instanceof Error && error.name === "SystoleError" ? new SystoleError("failed", error.message) : error;
  }
}

export async function printToken(context: Context<TokenFlags>): Promise<void> {
  const { dir, options, output } = context;
  const stray = (["listen", "cert", "key", "proxy", "attached", "openapi"] as const).find((flag) => flag in options);
  if (stray) throw new SystoleError("usage", `--${stray} is a flag of "systole web", not of "systole web token".`);
  const role = options.readOnly ? "read-only" : "admin";
  findAddress(dir);
  if (options.dryRun) return context.sayInstead(`${options.rotate ? "replace" : "print"} the ${role} token of ${dir}`);
  const token = (options.rotate ? rotateToken : tokenOf)(dir, role);
  output.result({ role, token }, [token]);
}
