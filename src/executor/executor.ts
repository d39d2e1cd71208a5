import type { Configuration } from "../cib/configuration.ts";
import { definitionsFor } from "../cib/define.ts";
import type { Definition } from "../cib/definition.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult, InstanceStatus } from "../cib/status.ts";
import type { Instant } from "../cluster/time.ts";
import type { Instance } from "./instance.ts";
import { Lane, type Job, type LaneContext, type LaneEffect } from "./lane.ts";

/** Jobs and monitors have separate limits, so that neither can starve the other. A stop waits for no limit. */
const JOB_LIMIT = 64;
const MONITOR_LIMIT = 32;

export type ExecutorEffect =
  | LaneEffect
  /** Wait for the agent that an earlier daemon left running, and end it when its time is up. */
  | { readonly type: "outwait"; readonly resource: string };

/** What an earlier daemon left behind since the machine booted. */
export interface Inheritance {
  readonly instances: readonly Instance[];
  /** The resources whose agent is still running. */
  readonly survivors: readonly string[];
}

/** Runs one node's lanes side by side. */
export class Executor {
  readonly #node: string;
  readonly #context: LaneContext;
  readonly #lanes = new Map<string, Lane>();
  #configuration: Configuration;
  #definitions: ReadonlyMap<string, Definition>;
  #instances: readonly InstanceStatus[] = [];
  #wakeAt = -Infinity;

  /** It begins by probing everything that it knows of, and so adopts whatever runs. */
  constructor(node: string, configuration: Configuration, left: Inheritance, emit: (effect: ExecutorEffect) => void) {
    this.#node = node;
    this.#configuration = configuration;
    this.#definitions = definitionsFor(configuration, node);
    this.#context = {
      emit,
      configured: (resource) => this.#definitions.get(resource),
      startFailureIsFatal: () => clusterSettings(this.#configuration).startFailureIsFatal,
    };
    for (const instance of left.instances) {
      this.#lanes.set(instance.definition.id, new Lane(instance.definition.id, this.#context, instance));
    }
    for (const resource of new Set([...this.#lanes.keys(), ...this.#definitions.keys()])) {
      this.add(resource, { action: "probe", why: "the daemon started", adopts: true });
    }
    for (const resource of left.survivors) {
      this.#lane(resource).holdForSurvivor();
      emit({ type: "outwait", resource });
    }
  }

  get configuration(): Configuration {
    return this.#configuration;
  }

  /** As of the last `advance`. The same array for as long as nothing has changed. */
  get instances(): readonly InstanceStatus[] {
    return this.#instances;
  }

  get wakeAt(): number {
    return this.#wakeAt;
  }

  isManaged(resource: string): boolean {
    const { maintenance, stopRemoved } = clusterSettings(this.#configuration);
    return this.#definitions.get(resource)?.managed ?? (stopRemoved && !maintenance);
  }

  configure(configuration: Configuration, now: number): void {
    if (configuration === this.#configuration) return;
    this.#configuration = configuration;
    this.#definitions = definitionsFor(configuration, this.#node);
    for (const lane of this.#lanes.values()) lane.scheduleMonitors(now);
    this.#wakeAt = now;
  }

  add(resource: string, job: Job): void {
    this.#lane(resource).add(job);
  }

  /** Drops the starts and promotions that have not been launched. */
  withdrawStarts(): void {
    for (const lane of this.#lanes.values()) {
      if (lane.withdraw("start", "promote")) this.#wakeAt = -Infinity;
    }
  }

  exited(resource: string, result: AgentResult, time: Instant): void {
    this.#lane(resource).exited(result, time);
  }

  survivorEnded(resource: string): void {
    this.#lane(resource).survivorEnded();
  }

  advance(now: number): void {
    if (now < this.#wakeAt) return;
    const lanes = [...this.#lanes.values()];
    this.#launchJobs(lanes, now);
    this.#launchMonitors(lanes, now);

    const instances: InstanceStatus[] = [];
    for (const lane of lanes) {
      if (lane.status) instances.push(lane.status);
      else if (!lane.isBusy && lane.queue.length === 0) this.#lanes.delete(lane.id);
    }
    const known = this.#instances;
    if (instances.length !== known.length || instances.some((status, i) => status !== known[i])) {
      this.#instances = instances;
    }
  }

  #launchJobs(lanes: readonly Lane[], now: number): void {
    let running = lanes.filter((lane) => lane.isBusy && !lane.isMonitoring).length;
    for (const lane of lanes.filter(({ isBusy, queue }) => !isBusy && queue.length > 0)) {
      if (running >= JOB_LIMIT && !lane.queue.some(({ action }) => action === "stop")) continue;
      lane.launchJob(now);
      if (lane.isBusy) running++;
    }
  }

  /** A monitor joins no queue: it runs when its lane is idle, the most overdue first. */
  #launchMonitors(lanes: readonly Lane[], now: number): void {
    const room = MONITOR_LIMIT - lanes.filter((lane) => lane.isMonitoring).length;
    const due: Lane[] = [];
    this.#wakeAt = Infinity;
    for (const lane of lanes) {
      if (lane.isBusy || lane.queue.length > 0) continue;
      if (lane.monitorDueAt <= now) due.push(lane);
      else this.#wakeAt = Math.min(this.#wakeAt, lane.monitorDueAt);
    }
    due.sort((a, b) => a.monitorDueAt - b.monitorDueAt);
    for (const lane of due.slice(0, room)) lane.launchMonitor(now);
  }

  /** Whoever asks for a lane is about to change it. */
  #lane(resource: string): Lane {
    const lane = this.#lanes.get(resource) ?? new Lane(resource, this.#context);
    this.#lanes.set(resource, lane);
    this.#wakeAt = -Infinity;
    return lane;
  }
}
