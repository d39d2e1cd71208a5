// Which fence agents are running, and so which others must wait.
import type { ClusterSettings } from "../cib/settings.ts";
import type { FenceJob, Shot } from "./fence-job.ts";

export class FenceTraffic {
  readonly #launch: (shot: Shot) => void;
  readonly #inFlight = new Set<Shot>();

  constructor(launch: (shot: Shot) => void) {
    this.#launch = launch;
  }

  /** Launches the job if it is due, and nothing is in its way. */
  offer(job: FenceJob, { concurrentFencing }: ClusterSettings, now: number): void {
    if (now < job.dueAt) return;
    const { call, actionLimit } = job.step;
    const running = [...this.#inFlight].map((shot) => shot.call);
    if (running.filter(({ device }) => device.id === call.device.id).length >= actionLimit) return;
    if (!concurrentFencing && running.some(({ target }) => target !== call.target)) return;
    // If one feed came back on between the cuts of two, both would confirm and the node would never lose power.
    if (call.action !== "on" && running.some(({ target, action }) => target === call.target && action === "on")) return;
    const shot = job.fire(now);
    this.#inFlight.add(shot);
    this.#launch(shot);
  }

  landed(shot: Shot): void {
    this.#inFlight.delete(shot);
  }
}
