import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Sighting } from "../cluster/messages.ts";
import type { Pulse } from "../cluster/pacer.ts";
import { packageRoot } from "../runtime/package-root.ts";
import type { StoreAddress } from "../store/address.ts";
import { NewerFormatError } from "../store/format.ts";
import type { HeartbeatNews } from "./heartbeat-thread.ts";
import type { Log } from "./log.ts";

export interface HeartbeatListeners {
  readonly onSighting: (sighting: Sighting) => void;
  readonly onNewerFormat: (error: NewerFormatError) => void;
  readonly onCrash: (error: unknown) => void;
}

/** The main thread's end of the heartbeat thread. It logs when the store goes away, and when it is back. */
export class Heartbeats {
  readonly #thread: Worker;
  readonly #log: Log;
  #isStoreAway = false;

  constructor(address: StoreAddress, log: Log, { onSighting, onNewerFormat, onCrash }: HeartbeatListeners) {
    this.#log = log;
    this.#thread = new Worker(join(packageRoot(), "dist", "heartbeat.cjs"), {
      workerData: address,
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    });
    this.#thread.on("error", onCrash).on("message", (news: HeartbeatNews) => {
      this.#logChange(news);
      if ("sighting" in news) onSighting(news.sighting);
      if ("newerFormat" in news) onNewerFormat(new NewerFormatError(news.newerFormat));
    });
  }

  pulse(pulse: Pulse): void {
    this.#thread.postMessage(pulse);
  }

  async stop(): Promise<void> {
    await this.#thread.terminate();
  }

  #logChange(news: HeartbeatNews): void {
    if ("trouble" in news === this.#isStoreAway) return;
    this.#isStoreAway = !this.#isStoreAway;
    if ("trouble" in news) this.#log.warn(`${news.trouble}. Trying again.`);
    else this.#log.info("The store answers again.");
  }
}
