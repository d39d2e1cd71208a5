// The controller's planning and dispatch, joined to real executors with pretend agents. There is no store or election.
import { expect } from "chai";
import type { AgentCall } from "../../src/cib/definition.ts";
import { configurationAt } from "../../src/cib/moment.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { DEFAULT_DRAIN_OPTIONS, type DrainOptions } from "../../src/cluster/drains.ts";
import { foundingLedger, withStanding } from "../../src/cluster/ledger.ts";
import { Outbox } from "../../src/cluster/orders.ts";
import { NO_REVISION } from "../../src/cluster/revision.ts";
import { Causes } from "../../src/controller/causes.ts";
import { dispatch, proclaim } from "../../src/controller/dispatch.ts";
import { withConfiguration } from "../../src/controller/editions.ts";
import { Herald } from "../../src/controller/herald.ts";
import { assess, type Situation } from "../../src/controller/situation.ts";
import { evacuate } from "../../src/executor/evacuation.ts";
import { Executor } from "../../src/executor/executor.ts";
import { readSource } from "../../src/formats/read.ts";

const RELOADING = { action: "reload-agent", parameters: ["soft"] } as const;
const FENCING = 'primitive power stonith:fence_any params pcmk_host_list="a b c" meta target-role=Stopped\n';

function parse(text: string) {
  const draft = readSource({ name: "test.crm", text: FENCING + text });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  expect([...draft.problems, ...problems].filter(({ severity }) => severity === "error")).to.eql([]);
  return configuration;
}

class Machine {
  state: "online" | "pending" | "lost" | "offline" = "online";
  /** Whether the controller has had a report from it in this term. */
  reported = true;
  attributes: Record<string, string> = {};
  /** The truth: 0 for running and 8 for promoted. */
  readonly services = new Map<string, number>();
  readonly notes = new Map();
  readonly outbox = new Outbox({ term: 1, admission: NO_REVISION });
  executor: Executor;
}

export interface Run {
  /** Such as "start db on a" or "pre-stop db on a". */
  readonly name: string;
  readonly node: string;
  readonly call: AgentCall;
}

export class Rehearsal {
  readonly machines = new Map(["a", "b", "c"].map((name) => [name, new Machine()]));
  /** All that was launched, and what of it is still running. */
  runs: Run[] = [];
  running: Run[] = [];
  /** Runs with these names do not end, or end with this exit code once. */
  readonly held = new Set<string>();
  readonly faults = new Map<string, number>();
  situation: Situation;
  wall = Date.UTC(2030, 0, 1);
  isLed = true;
  #now = 0;
  #ledger;
  #herald = new Herald();
  readonly #causes = new Causes(1);
  #starts = 0;

  constructor(text: string, attributes: Record<string, Record<string, string>> = {}) {
    const edition = { version: 1, who: "test", at: 0, changes: [], configuration: parse(text) };
    const founders = [...this.machines.keys()].map((name) => ({ name }));
    this.#ledger = foundingLedger(founders, edition);
    for (const [name, machine] of this.machines) {
      this.#ledger = withStanding(this.#ledger, name, { state: "up", incarnation: 1 }, "test");
      machine.attributes = attributes[name] ?? {};
      this.restartDaemon(name);
    }
  }

  restartDaemon(node: string): void {
    const machine = this.machines.get(node);
    const left = { instances: [...machine.notes.values()].filter(Boolean), survivors: [] };
    this.running = this.running.filter((run) => run.node !== node);
    machine.executor = new Executor(node, this.#share(), left, (effect) => {
      if (effect.type === "remember") machine.notes.set(effect.resource, effect.instance);
      if (effect.type === "note-warning") machine.executor.warningNoted(effect.resource, true, this.#now);
      if (effect.type === "describe") machine.executor.described(effect.agent, RELOADING);
      if (effect.type !== "run") return;
      const run = { name: `${actionOf(effect.call)} ${effect.call.resource.id} on ${node}`, node, call: effect.call };
      this.runs.push(run);
      this.running.push(run);
    });
  }

  load(text: string): this {
    this.#ledger = withConfiguration(this.#ledger, parse(text), "test", this.wall);
    return this;
  }

  /** A drain is under way, and has let these go. */
  evict(node: string, resources: string[], options: Partial<DrainOptions> = {}): this {
    const drain = { id: "drain", node, who: "test", at: 0, options: { ...DEFAULT_DRAIN_OPTIONS, ...options } };
    this.#ledger = { ...this.#ledger, drains: [{ ...drain, resources, evictions: [{ resources, at: 0 }] }] };
    return this;
  }

  lose(node: string): this {
    this.machines.get(node).state = "lost";
    this.running = this.running.filter((run) => run.node !== node);
    return this;
  }

  fence(node: string): this {
    this.machines.get(node).state = "offline";
    this.machines.get(node).services.clear();
    this.#ledger = withStanding(this.#ledger, node, { state: "down" }, "test");
    return this;
  }

  /** A new controller takes over, and has no report from the nodes that are not online. */
  changeController(): this {
    [this.#herald, this.situation] = [new Herald(), undefined];
    for (const machine of this.machines.values()) machine.reported = machine.state === "online";
    return this;
  }

  wait(ms: number): this {
    this.#now += ms;
    this.wall += ms;
    return this;
  }

  /** Runs until nothing more happens, and names what was launched meanwhile, but for probes and monitors. */
  settle(eachTurn: () => void = () => undefined): string[] {
    this.runs = [];
    for (let turn = 0, quiet = 0; quiet < 3; turn++) {
      expect(turn, `no end of ${this.runs.slice(-8).map(({ name }) => name)}`).to.be.below(300);
      quiet = this.step(eachTurn) ? 0 : quiet + 1;
    }
    return this.runs.map(({ name }) => name).filter((name) => !/^(probe|monitor) /.test(name));
  }

  /** Plans, orders, and lets the oldest run end. Says whether anything happened. */
  step(beforeEnd: () => void = () => undefined): boolean {
    const ordered = this.#turn();
    beforeEnd();
    const next = this.running.find(({ name }) => !this.held.has(name));
    if (next) this.#end(next);
    return ordered || next !== undefined;
  }

  /** What one node does by itself. */
  evacuate(node: string, keepsUnpromoted = false): string[] {
    this.isLed = false;
    const { executor } = this.machines.get(node);
    return this.settle(() => evacuate(executor, [], { why: "test", keepsUnpromoted }, this.#now));
  }

  look(): Situation {
    return (this.situation = assess(this.#ledger, this.#views(), { now: this.#now, wall: this.wall }, this.situation));
  }

  call(name: string): AgentCall["resource"] {
    return this.runs.findLast((run) => run.name === name).call.resource;
  }

  record(lane: string, node: string) {
    return this.machines.get(node).executor.instances.find(({ resource }) => resource === lane);
  }

  /** Where it truly runs, with a star where it is promoted. */
  where(lane: string): string {
    const hosts = [...this.machines].filter(([, { services }]) => services.has(lane));
    return hosts.map(([name, { services }]) => (services.get(lane) === 8 ? `${name}*` : name)).join(" ");
  }

  #share() {
    return {
      configuration: configurationAt(this.#ledger.edition.configuration, this.wall).configuration,
      nodeCount: 3,
    };
  }

  #turn(): boolean {
    const time = { now: this.#now, wall: this.wall };
    const online = [...this.machines.values()].filter(({ state }) => state === "online");
    for (const { executor } of online) executor.configure(this.#share(), time);
    for (const { executor } of online) executor.advance(this.#now);
    if (!this.isLed) return false;

    if (proclaim(this.look(), this.#herald, this.#causes)) this.look();
    dispatch(this.situation, this.#herald, this.#causes, () => `1.${++this.#starts}`);
    const ordered = online.filter(({ outbox }) => outbox.unconfirmed.length > 0);
    for (const { outbox, executor } of ordered) {
      for (const order of outbox.unconfirmed) executor.add(order.resource, order);
      outbox.confirm({ term: 1, standing: NO_REVISION, taken: Infinity } as never);
      executor.advance(this.#now);
    }
    return ordered.length > 0;
  }

  #views() {
    return this.#ledger.members.map((member) => {
      const { state, reported, attributes, outbox, executor } = this.machines.get(member.name);
      const news = {
        report: { number: 1, vitals: {} },
        instances: executor.instances,
        unconfirmed: outbox.unconfirmed,
      };
      return { ...member, ...news, state, reported, attributes, outbox, heard: state === "online" };
    });
  }

  #end(run: Run): void {
    this.running = this.running.filter((other) => other !== run);
    const rc = this.faults.get(run.name) ?? this.#act(run);
    this.faults.delete(run.name);
    const time = { now: this.#now, wall: this.wall };
    this.machines.get(run.node).executor.exited(run.call.resource.id, { ending: "exited", rc }, time);
  }

  /** As with a virtual machine, it is `migrate_to` that moves the service. */
  #act({ node, call: { resource, operation } }: Run): number {
    const { services } = this.machines.get(node);
    const { action } = operation;
    if (action === "monitor") return services.get(resource.id) ?? 7;
    if (action !== "start" && action !== "stop" && !services.has(resource.id)) return 7;
    if (action === "start" || action === "demote") services.set(resource.id, 0);
    if (action === "promote") services.set(resource.id, 8);
    if (action === "stop" || action === "migrate_to") services.delete(resource.id);
    const target = action === "migrate_to" ? this.machines.get(resource.meta.migrate_target) : undefined;
    if (target && target.state !== "offline") target.services.set(resource.id, 0);
    return 0;
  }
}

function actionOf({ resource: { meta }, operation: { action, intervalMs } }: AgentCall): string {
  if (action === "notify") return `${meta.notify_type}-${meta.notify_operation}`;
  return action === "monitor" && intervalMs === 0 ? "probe" : action;
}

/** A rehearsal that has settled. */
export function rehearse(text: string, attributes?: Record<string, Record<string, string>>): Rehearsal {
  const rehearsal = new Rehearsal(text, attributes);
  rehearsal.settle();
  return rehearsal;
}

/** Promotion scores for `db`, which favour a, then b. */
export const SCORES = { a: { "master-db": "30" }, b: { "master-db": "20" }, c: { "master-db": "10" } };
