// The plain loopback server of a cluster of one.
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { hasCode } from "../system/errors.ts";
import { makePrivateDir, PRIVATE_FILE } from "../system/private-files.ts";
import { ServerError } from "./errors.ts";
import { claimPort, LOOPBACK } from "./ports.ts";
import { DURABILITY, RECOGNITION, type Server } from "./server.ts";

const CONFIG_NAME = "redis.conf";
const READY_TIMEOUT_MS = 30_000;

export function redisHome(dir: string): string {
  return resolve(dir, "redis");
}

export function redisUrl({ port, password }: Server): string {
  return `redis://:${encodeURIComponent(password)}@${LOOPBACK}:${port}`;
}

/** The port and password are drawn on first use. From then on the configuration file is their only record. */
export async function loadSettings(dir: string): Promise<Server> {
  const home = redisHome(dir);
  const file = join(home, CONFIG_NAME);
  if (!existsSync(file)) {
    makePrivateDir(home);
    createOnce(file, configText(await claimPort(home), randomBytes(24).toString("hex")));
  }
  const text = readFileSync(file, "utf8");
  const port = Number(/^port\s+(\d+)\s*$/m.exec(text)?.[1]);
  const password = /^requirepass\s+("?)(\S+?)\1\s*$/m.exec(text)?.[2];
  if (!(port >= 1 && port <= 65_535) || password === undefined) {
    throw new ServerError(`${file} needs a "port" line and a "requirepass" line. Restore them as they were.`);
  }
  const program = { name: "redis-server", configName: CONFIG_NAME, flags: [], readyTimeoutMs: READY_TIMEOUT_MS };
  return { ...program, home, host: LOOPBACK, port, password };
}

function configText(port: number, password: string): string {
  return `# Written once by systole. Whoever knows this password can run programs as the daemon's user.
bind ${LOOPBACK}
port ${port}
requirepass ${password}

${DURABILITY}

${RECOGNITION}
`;
}

/** The file appears whole or not at all, and of two processes that race, the first one wins. */
function createOnce(file: string, text: string): void {
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  writeFileSync(draft, text, { mode: PRIVATE_FILE, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  } finally {
    rmSync(draft);
  }
}
