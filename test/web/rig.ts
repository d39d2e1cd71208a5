// A server in this process, for a cluster whose store is down: enough for all that happens before a route.
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { writeAddress } from "../../src/store/address.ts";
import { LIMITS } from "../../src/web/limits.ts";
import { serve } from "../../src/web/server.ts";
import { readSite } from "../../src/web/site.ts";
import { tokenOf } from "../../src/web/tokens.ts";
import { tempDir } from "../support/temp.ts";

/** Its store hangs up on everyone. */
export async function deadCluster(dir = tempDir()) {
  const store = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(store.unref(), "listening");
  writeAddress(dir, { url: `redis://127.0.0.1:${store.address()["port"]}`, cluster: "dead" });
  return dir;
}

export async function startServer(limits = {}, siteOptions = {}) {
  const dir = await deadCluster();
  const site = await readSite({ listen: "0", ...siteOptions });
  const [bugs, logged] = [[], []];
  const options = { dir, site, onBug: (bug) => bugs.push(bug), log: (line) => logged.push(line) };
  const { port, close } = await serve({ ...options, limits: { ...LIMITS, callMs: 200, ...limits } });
  const [admin, reader] = [tokenOf(dir, "admin"), tokenOf(dir, "read-only")];

  /** Resolves with the head of the answer. Unlike `fetch`, it sends any header. */
  async function open(path: string, { token = admin, headers = {}, body = undefined, ...more } = {}) {
    const request = (site.tls ? https : http).request({
      ...{ host: "127.0.0.1", port, path, agent: false, method: body === undefined ? "GET" : "POST" },
      headers: { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json", ...headers },
      ...more,
    });
    return (await once(request.end(body), "response"))[0] as http.IncomingMessage;
  }

  async function ask(path: string, options = {}) {
    const response = await open(path, options);
    const body = await text(response);
    const json = body && response.headers["content-type"]?.includes("json") ? JSON.parse(body) : undefined;
    return { status: response.statusCode, headers: response.headers, body, json };
  }

  const statusOf = async (path: string, options = {}) => (await ask(path, options)).status;
  return { dir, port, admin, reader, bugs, logged, open, ask, statusOf, close };
}
