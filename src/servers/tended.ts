import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { isAlive, type ProcessIdentity } from "../runtime/host.ts";
import { StoreError } from "../store/caller.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import { adopt, endServer, startServer, stopServer, type ServerLog } from "./lifecycle.ts";
import { SILENCE_LIMIT_MS } from "./replicated.ts";
import { logOf, type Server } from "./server.ts";

/** A server logs each attempt to reach one that is gone, and each stranger whom it turns away. */
const LOG_LIMIT_BYTES = 4 * 1024 * 1024;

interface Closable {
  close(): void;
}

/** A server whose configuration is written anew for each start, and the link to it. */
export class Tended<Link extends Closable> {
  readonly server: Server;
  readonly #log: ServerLog;
  readonly #connect: () => Link;
  #running: ProcessIdentity | undefined;
  #link: Link | undefined;
  #silentSinceMs: number | undefined;

  constructor(server: Server, log: ServerLog, connect: () => Link) {
    this.server = server;
    this.#log = log;
    this.#connect = connect;
  }

  get configFile(): string {
    return join(this.server.home, this.server.configName);
  }

  get link(): Link {
    return (this.#link ??= this.#connect());
  }

  /** Starts it unless it runs, and says what it found. */
  async ensure(configText: () => string | Promise<string>): Promise<"running" | "adopted" | "started"> {
    const { server } = this;
    if (this.#running && isAlive(this.#running)) {
      const size = statSync(logOf(server), { throwIfNoEntry: false })?.size ?? 0;
      if (size > LOG_LIMIT_BYTES) truncateSync(logOf(server));
      return "running";
    }
    if (this.#running) this.#log.warn(`${server.name} (pid ${this.#running.pid}) has died. Starting it again.`);
    this.#forget();
    this.#running = await adopt(server, this.#log);
    if (this.#running) return "adopted";
    makePrivateDir(server.home);
    replacePrivateFile(this.configFile, await configText());
    this.#running = await startServer(server, this.#log);
    return "started";
  }

  /** Undefined if it gives no answer. After too long without one it is killed, for `ensure` to start it again. */
  async ask<T>(question: (link: Link) => Promise<T>): Promise<T | undefined> {
    try {
      const answer = await question(this.link);
      this.#silentSinceMs = undefined;
      return answer;
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      this.#silentSinceMs ??= performance.now();
      if (performance.now() - this.#silentSinceMs < SILENCE_LIMIT_MS) return undefined;
      this.#log.warn(`Restarting ${this.server.name} after ${SILENCE_LIMIT_MS / 1000} s in vain: ${error.message}.`);
      await this.stop("SIGKILL");
      return undefined;
    }
  }

  async stop(how?: "SIGKILL"): Promise<void> {
    const known = this.#running;
    this.#forget();
    await endServer(known, how);
    await stopServer(this.server.home, how);
  }

  #forget(): void {
    this.#link?.close();
    [this.#running, this.#link, this.#silentSinceMs] = [undefined, undefined, undefined];
  }
}
