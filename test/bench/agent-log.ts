import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";

export const TIMED_AGENT = fileURLToPath(new URL("timed-agent", import.meta.url));

/** For `startCluster` and `startDaemon`, which install it as `ocf:test:timed`. */
export const agents = { timed: readFileSync(TIMED_AGENT, "utf8") };

/** What timed agents have noted since the last `clear`. Times are the wall clock's, as `Date.now` gives them. */
export class AgentLog {
  readonly #dir = tempDir();
  readonly #file = join(this.#dir, "log");

  constructor() {
    this.clear();
  }

  /** crm text for a resource that writes here, monitored every minute. */
  primitive(id: string, parameters = ""): string {
    return `primitive ${id} ocf:test:timed params log="${this.#file}" ${parameters} op monitor interval=60s`;
  }

  /** The environment in which the agent writes here when it is run without a cluster. */
  get directEnv(): NodeJS.ProcessEnv {
    return { ...process.env, HA_RSCTMP: this.#dir, OCF_RESKEY_log: this.#file };
  }

  clear(): void {
    writeFileSync(this.#file, "");
  }

  ended(wantedAction: string): { atMs: number; resource: string; node: string }[] {
    const lines = readFileSync(this.#file, "utf8").split("\n").slice(0, -1);
    return lines
      .map((line) => line.split(" "))
      .filter(([, action]) => action === wantedAction)
      .map(([atUs, , resource, node]) => ({ atMs: Number(atUs) / 1000, resource, node }));
  }

  started(id: string) {
    return until(`${id} to start`, () => this.ended("start").find(({ resource }) => resource === id));
  }
}
