// The entry of the worker thread that sends heartbeats, and shows the main thread what comes back.
import { parentPort, workerData } from "node:worker_threads";
import type { Sighting } from "../cluster/messages.ts";
import { Pacer, type Pulse } from "../cluster/pacer.ts";
import { HEARTBEAT_MS } from "../cluster/time.ts";
import { monotonicMs } from "../runtime/processes.ts";
import type { StoreAddress } from "../store/address.ts";
import { StoreError } from "../store/caller.ts";
import { NewerFormatError } from "../store/format.ts";
import { HeartbeatStore } from "../store/heartbeat-store.ts";

export type HeartbeatNews =
  { readonly sighting: Sighting } | { readonly trouble: string } | { readonly newerFormat: string };

const store = new HeartbeatStore(workerData as StoreAddress);
const pacer = new Pacer();
let leads: number | undefined;
let hasConnected = false;

function tell(news: HeartbeatNews): void {
  parentPort?.postMessage(news);
}

function beat(): void {
  const heartbeat = pacer.beat(monotonicMs());
  if (!heartbeat) return;
  void store.beat(heartbeat).then(
    (sighting) => {
      pacer.expectAnswer(monotonicMs());
      tell({ sighting });
    },
    (error: unknown) => {
      if (error instanceof StoreError) tell({ trouble: error.message });
      // The beats go on, so that the node is not fenced while it stops its resources.
      else if (error instanceof NewerFormatError) tell({ newerFormat: error.message });
      else throw error;
    },
  );
}

parentPort?.on("message", (pulse: Pulse) => {
  pacer.update(pulse);
  // Clients and candidates should learn at once who leads. And a daemon that has restarted is racing its fence.
  if (hasConnected && pulse.leads !== leads) beat();
  leads = pulse.leads;
});
store.onReady(() => {
  hasConnected = true;
  beat();
});
setInterval(beat, HEARTBEAT_MS);
