// The one Redis of a local cluster. It is a machine of its own, so that no node's power cut reaches it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { ping } from "../servers/ping.ts";
import { serverCommand } from "../servers/command.ts";
import { loadSettings, redisUrl } from "../servers/settings.ts";
import { readAddress, writeAddress } from "../store/address.ts";
import type { LocalCluster } from "./layout.ts";
import { exclusively } from "./lock.ts";

const POLL_MS = 10;

/** Returns once the store answers, and starts it if need be. */
export async function ensureStore(cluster: LocalCluster, deadline: Deadline): Promise<void> {
  const { store } = cluster;
  const settings = await loadSettings(store.dir);
  followStore(cluster, redisUrl(settings));
  await exclusively(store.dir, deadline, async () => {
    if (store.main()) return;
    await store.kill(); // Redis forks to rewrite its data, and that child may have outlived it.
    await store.start(serverCommand(settings));
  });

  while ((await ping(settings)) !== "ready") {
    if (!store.main()) {
      const words = store.lastWords().replaceAll(settings.password, "***");
      throw new SystoleError("failed", `The store in ${store.dir} did not start. Its last words:\n${words}`);
    }
    if (deadline.passed) {
      throw new SystoleError("timeout", `${deadline.timedOut} waiting for the store on port ${settings.port}.`);
    }
    await sleep(POLL_MS);
  }
}

/** A store whose directory was wiped has a new port and password. The nodes put its contents back. */
function followStore({ dir, nodes }: LocalCluster, url: string): void {
  const address = readAddress(dir);
  if (address === undefined || address.url === url) return;
  if (nodes.some((node) => node.main())) {
    throw new SystoleError(
      "failed",
      'The store has a new address, which running nodes cannot follow. Run "systole local down" first.',
    );
  }
  for (const place of [...nodes.map((node) => node.dir), dir]) writeAddress(place, { ...address, url });
}
