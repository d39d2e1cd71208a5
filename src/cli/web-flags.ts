// The flags with which a node is told to serve the dashboard.
import { resolve } from "node:path";
import { SystoleError } from "../client/errors.ts";
import type { Site, SiteOptions } from "../web/site.ts";

export const WEB_FLAGS = {
  "--web [address]": 'run "systole web" with the node from now on, at [HOST:]PORT (default: 127.0.0.1:7393)',
  "--web-cert <file>": "its certificate, in PEM",
  "--web-key <file>": "the certificate's key",
  "--web-proxy <url>": "a proxy provides its TLS, and browsers reach it at this URL",
  "--no-web": "run it no longer",
};

export interface NodeWebFlags {
  readonly web?: string | boolean;
  readonly webCert?: string;
  readonly webKey?: string;
  readonly webProxy?: string;
}

export interface WebWish {
  /** What the node is to remember. `false` is to serve no more, and undefined leaves it as it is. */
  readonly remember?: SiteOptions | false;
  readonly site?: Site;
}

export async function readWebFlags({ web, webCert, webKey, webProxy }: NodeWebFlags): Promise<WebWish> {
  if (web === undefined || web === false) {
    if ((webCert ?? webKey ?? webProxy) === undefined) return { remember: web };
    throw new SystoleError("usage", "--web-cert, --web-key and --web-proxy go with --web.");
  }
  const [cert, key] = [webCert, webKey].map((path) => path && resolve(path));
  const remember = { listen: web === true ? undefined : web, cert, key, proxy: webProxy };
  const site = await (await import("../web/site.ts")).readSite(remember, "--web-");
  if (site.port === 0) throw new SystoleError("usage", "--web needs a port that stays the same, which 0 is not.");
  return { remember, site };
}
