import type { Agent, Configuration } from "../cib/configuration.ts";
import { definitionsFor } from "../cib/define.ts";
import type { Definition } from "../cib/definition.ts";
import type { Reloading } from "../cib/metadata.ts";
import { agentName, primitiveIdOf } from "../cib/resources.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult, InstanceStatus } from "../cib/status.ts";
import type { Instant } from "../cluster/time.ts";
import { probedOnOrderOnly } from "./discovery.ts";
import { withWarnings, type Instance } from "./instance.ts";
import { ADVANCES, type Job } from "./job.ts";
import { Lane, type LaneContext, type LaneEffect } from "./lane.ts";

/** Jobs and monitors have separate limits, so that neither can starve the other. A stop waits for no limit. */
const JOB_LIMIT = 64;
const MONITOR_LIMIT = 32;

export type ExecutorEffect =
  | LaneEffect
  /** Wait for the agent that an earlier daemon left running, and end it when its time is up. */
  | { readonly type: "outwait"; readonly resource: string }
  /** Read from the agent's meta-data how it reloads. */
  | { readonly type: "describe"; readonly agent: Agent };

/** The configuration as one node is to see it. */
export interface Share {
  readonly configuration: Configuration;
  /** How many members can run resources, which is the default of `clone-max`. */
  readonly nodeCount: number;
}

/** What an earlier daemon left behind. Only the warnings may be from before the machine booted. */
export interface Inheritance {
  readonly instances: readonly Instance[];
  /** The resources that a live migration may yet bring here. */
  readonly warnings?: readonly Instance[];
  /** The resources whose agent is still running. */
  readonly survivors: readonly string[];
}

/** Runs one node's lanes side by side. */
export class Executor {
  readonly #node: string;
  readonly #context: LaneContext;
  readonly #lanes = new Map<string, Lane>();
  /** By the agent's name. */
  readonly #reloading = new Map<string, Reloading | undefined>();
  /** An agent is asked again after each change of the configuration, as it may have been upgraded. */
  readonly #described = new Set<string>();
  #wallOffsetMs = 0;
  #configuration: Configuration;
  #definitions: ReadonlyMap<string, Definition>;
  #instances: readonly InstanceStatus[] = [];
  #wakeAt = -Infinity;

  /** It begins by probing everything that it knows of, and so adopts whatever runs. */
  constructor(node: string, share: Share, left: Inheritance, emit: (effect: ExecutorEffect) => void) {
    const { configuration, nodeCount } = share;
    this.#node = node;
    this.#configuration = configuration;
    this.#definitions = definitionsFor(configuration, node, nodeCount);
    this.#context = {
      node,
      emit,
      configured: (resource) => this.#definitions.get(resource),
      startFailureIsFatal: () => clusterSettings(this.#configuration).startFailureIsFatal,
      describe: (agent) => {
        if (agent.class === "ocf" && !this.#described.has(agentName(agent))) emit({ type: "describe", agent });
        this.#described.add(agentName(agent));
      },
      reloadingOf: (agent) => this.#reloading.get(agentName(agent)),
      wallAt: (now) => now + this.#wallOffsetMs,
    };
    for (const instance of withWarnings(left.instances, left.warnings ?? [])) {
      this.#lanes.set(instance.definition.id, new Lane(instance.definition.id, this.#context, instance));
    }
    const exempt = probedOnOrderOnly(configuration);
    const configured = [...this.#definitions.keys()].filter((lane) => !exempt.has(primitiveIdOf(lane)));
    for (const resource of new Set([...this.#lanes.keys(), ...configured])) {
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

  /** It has been stopped, and is unknown only because a migration may still arrive. */
  isSwept(resource: string): boolean {
    return this.#lanes.get(resource)?.isSwept ?? false;
  }

  isPromotable(resource: string): boolean {
    return this.#definitions.get(resource)?.meta.promotable === "true";
  }

  configure({ configuration, nodeCount }: Share, { now, wall }: Instant): void {
    this.#wallOffsetMs = wall - now;
    const definitions = definitionsFor(configuration, this.#node, nodeCount);
    if (definitions === this.#definitions) return;
    this.#configuration = configuration;
    this.#definitions = definitions;
    this.#described.clear();
    for (const lane of this.#lanes.values()) lane.scheduleMonitors(now);
    this.#wakeAt = now;
  }

  add(resource: string, job: Job): void {
    this.#lane(resource).add(job);
  }

  /** Drops the starts, promotions and migrations that have not been launched. */
  withdrawStarts(): void {
    this.#withdraw(({ action }) => ADVANCES.includes(action));
  }

  withdrawMigrationsTo(node: string): void {
    this.#withdraw(({ action, migration }) => action === "migrate_to" && migration?.target === node);
  }

  #withdraw(isUnwanted: (job: Job) => boolean): void {
    for (const lane of this.#lanes.values()) {
      if (lane.withdraw(isUnwanted)) this.#wakeAt = -Infinity;
    }
  }

  exited(resource: string, result: AgentResult, time: Instant): void {
    this.#lane(resource).exited(result, time);
  }

  warningNoted(resource: string, isSynced: boolean, now: number): void {
    this.#lane(resource).warningNoted(isSynced, now);
  }

  described(agent: Agent, reloading: Reloading | undefined): void {
    const name = agentName(agent);
    if (JSON.stringify(reloading) === JSON.stringify(this.#reloading.get(name))) return;
    this.#reloading.set(name, reloading);
    for (const lane of this.#lanes.values()) if (lane.status?.agent === name) lane.restate();
    this.#wakeAt = -Infinity;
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
    const limit = clusterSettings(this.#configuration).nodeActionLimit || JOB_LIMIT;
    let running = lanes.filter((lane) => lane.isBusy && !lane.isMonitoring).length;
    for (const lane of lanes.filter(({ isBusy, queue }) => !isBusy && queue.length > 0)) {
      if (running >= limit && !lane.queue.some(({ action }) => action === "stop")) continue;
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
