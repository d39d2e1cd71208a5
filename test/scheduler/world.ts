// A cluster in memory: a configuration in crm text, and nodes that do as they are told.
import { expect } from "chai";
import type { Configuration } from "../../src/cib/configuration.ts";
import { agentName, emptyConfiguration, lanesOf, primitiveIdOf, primitivesOf } from "../../src/cib/resources.ts";
import { onFailOf, parametersOf } from "../../src/cib/settings.ts";
import {
  type ClusterStatus,
  type Dependency,
  type Failure,
  type InstanceStatus,
  type NodeStatus,
  isActive,
  isArriving,
} from "../../src/cib/status.ts";
import { INFINITY } from "../../src/cib/values.ts";
import { readSource } from "../../src/formats/read.ts";
import { shortReason } from "../../src/scheduler/explain.ts";
import type { Action } from "../../src/scheduler/plan.ts";
import { type Schedule, schedule } from "../../src/scheduler/schedule.ts";

export const DUMMY = "ocf:systole:dummy";

type NodeState = { -readonly [Key in "state" | "leaving" | "fenceable" | "attributes"]: NodeStatus[Key] } & {
  unfenced?: true;
  leads?: true;
  eviction?: NodeStatus["eviction"];
  locks?: NodeStatus["locks"];
  records: Map<string, InstanceStatus>;
};

/** Reads crm text in which `;` ends a statement too, and `primitives a b` stands for plain dummies. */
export function configurationOf(text: string): Configuration {
  const lines = text.split(/[;\n]/).flatMap((line) => {
    const [keyword, ...ids] = line.trim().split(/\s+/);
    return keyword === "primitives" ? ids.map((id) => `primitive ${id} ${DUMMY}`) : line.trim();
  });
  const draft = readSource({ name: "test.crm", text: lines.join("\n") });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  expect([...draft.problems, ...problems].filter(({ severity }) => severity === "error")).to.eql([]);
  return configuration;
}

export function nameOf({ action, resource, node }: Action): string {
  return [action, resource, node].filter(Boolean).join(" ");
}

export class World {
  configuration!: Configuration;
  readonly nodes = new Map<string, NodeState>();
  formerDependencies: Dependency[] = [];
  quorum = true;
  now = Date.UTC(2030, 0, 1);
  previous: Schedule | undefined;
  protected definitions = new Map<string, { agent: string; parameters: Record<string, string> }>();

  /** Every resource begins probed and stopped on n1, n2 and so on. */
  constructor(text: string, nodeCount = 2) {
    this.configure(text);
    for (let number = 1; number <= nodeCount; number++) {
      const node = `n${number}`;
      this.nodes.set(node, { state: "online", leaving: false, fenceable: true, attributes: {}, records: new Map() });
      for (const { lane } of lanesOf(this.configuration, nodeCount)) this.set(lane, node, {});
    }
  }

  configure(text: string): this {
    this.configuration = configurationOf(text);
    this.definitions = new Map(
      primitivesOf(this.configuration).map(({ primitive, parents }) => [
        primitive.id,
        { agent: agentName(primitive.agent), parameters: parametersOf(primitive, parents) },
      ]),
    );
    return this;
  }

  node(name: string): NodeState {
    return this.nodes.get(name)!;
  }

  mark(name: string, change: Partial<NodeState>): this {
    Object.assign(this.node(name), change);
    return this;
  }

  cordon(name: string): this {
    return this.mark(name, { attributes: { ...this.node(name).attributes, cordoned: "on" } });
  }

  evict(resources: string, name: string): this {
    const earlier = this.node(name).eviction?.resources ?? [];
    return this.cordon(name).mark(name, { eviction: { resources: [...earlier, ...resources.split(" ")] } });
  }

  set(resource: string, node: string, change: Partial<InstanceStatus>): this {
    const { records } = this.node(node);
    const agent = this.definitions.get(primitiveIdOf(resource))?.agent ?? DUMMY;
    const record = records.get(resource) ?? { resource, agent, role: "Stopped", failures: [], pending: [] };
    records.set(resource, { ...record, ...change });
    return this;
  }

  run(resources: string, node: string): this {
    for (const resource of resources.split(" ")) {
      const parameters = this.definitions.get(primitiveIdOf(resource))?.parameters ?? {};
      this.set(resource, node, { role: "Started", parameters, failed: undefined });
    }
    return this;
  }

  promote(resources: string, node: string): this {
    for (const resource of resources.split(" ")) this.run(resource, node).set(resource, node, { role: "Promoted" });
    return this;
  }

  forget(resource: string, node: string): this {
    this.node(node).records.delete(resource);
    return this;
  }

  /** A failure that is yet to be recovered from. */
  fail(resource: string, node: string, action: string, detail: Partial<Failure> = {}): this {
    const failed: Failure = {
      action: action === "probe" ? "monitor" : action,
      intervalMs: action === "monitor" ? 10_000 : 0,
      count: action === "start" || action === "stop" ? INFINITY : 1,
      ending: "exited",
      rc: 1,
      at: this.now,
      ...detail,
    };
    const record = this.node(node).records.get(resource);
    const parameters = record?.parameters ?? this.definitions.get(primitiveIdOf(resource))?.parameters;
    return this.set(resource, node, {
      role: record?.role === "Promoted" ? "Promoted" : "Started",
      parameters,
      failed,
      failures: [...(record?.failures ?? []), failed],
    });
  }

  /** A failure after which the resource has stopped. */
  failed(resource: string, node: string, action: string, detail: Partial<Failure> = {}): this {
    return this.fail(resource, node, action, detail).set(resource, node, { role: "Stopped", failed: undefined });
  }

  status(): ClusterStatus {
    const nodes = [...this.nodes].map(([name, { records, ...node }]) => ({
      name,
      ...node,
      instances: [...records.values()],
    }));
    return { quorum: this.quorum, nodes, formerDependencies: this.formerDependencies };
  }

  plan(): Schedule {
    return schedule(this.configuration, this.status(), this.now, this.previous);
  }

  /** The actions to be ordered, now or later. */
  actions(): string[] {
    return this.plan()
      .actions.filter(({ action, inFlight }) => action !== "point" && !inFlight)
      .map(nameOf);
  }

  runnable(): string[] {
    return this.plan()
      .actions.filter(({ after, inFlight }) => after.length === 0 && !inFlight)
      .map(nameOf);
  }

  /** All that an action waits for, directly or not. */
  before(name: string): string[] {
    const { actions } = this.plan();
    const byId = new Map(actions.map((action) => [action.id, action]));
    const ids = new Set(actions.find((action) => nameOf(action) === name)!.after);
    for (const id of ids) for (const earlier of byId.get(id)!.after) ids.add(earlier);
    return [...ids].map((id) => nameOf(byId.get(id)!)).filter((other) => other !== "point");
  }

  reason(resource: string): string | undefined {
    return shortReason(this.plan(), resource);
  }

  /** The nodes on which a resource may be running. */
  where(resource: string): string[] {
    return [...this.nodes]
      .filter(([, { state, records }]) => {
        const record = records.get(resource);
        return state !== "offline" && record && (isActive(record) || isArriving(record));
      })
      .map(([name]) => name);
  }

  order({ action, resource, node, peer }: Action): void {
    if (action === "point") throw new Error("a point that waits for nothing is in the plan");
    if (action === "fence" || action === "shutdown") {
      return void this.mark(node!, { state: "offline", records: new Map() });
    }
    if (action === "unfence") return void this.mark(node!, { unfenced: true });
    const record = this.node(node!).records.get(resource!);
    this.set(resource!, node!, { role: record?.role ?? "Unknown", pending: [...(record?.pending ?? []), action] });
    if (action === "migrate_to") this.set(resource!, node!, { migration: { source: node!, target: peer! } });
    if (action === "migrate_from") this.set(resource!, node!, { migration: { source: peer!, target: node! } });
  }

  /** Lets the oldest pending action succeed. */
  finish(resource: string, node: string): void {
    const record = this.node(node).records.get(resource)!;
    const [action, ...pending] = record.pending;
    this.set(resource, node, { pending, role: record.role === "Unknown" ? "Stopped" : record.role });
    if (action === "start" || action === "migrate_from") this.run(resource, node);
    if (action === "start" || action === "stop") this.set(resource, node, { migration: undefined });
    if (action === "reload") this.run(resource, node).set(resource, node, { role: record.role });
    if (action === "stop") this.set(resource, node, { role: "Stopped", failed: undefined });
    if (action === "promote") this.set(resource, node, { role: "Promoted" });
    if (action === "demote") {
      const lane = lanesOf(this.configuration, this.nodes.size).find((each) => each.lane === resource);
      const { failed } = record;
      const onFail = lane && failed && onFailOf(this.configuration, lane.primitive, failed.action, failed.intervalMs);
      this.set(resource, node, { role: "Started", failed: onFail === "demote" ? undefined : failed });
    }
    if (action === "cleanup") this.set(resource, node, { failures: [], failed: undefined });
    if (action === "delete") return void this.forget(resource, node);
    const { role, failures } = this.node(node).records.get(resource)!;
    if (role === "Stopped" && failures.length === 0) this.set(resource, node, { parameters: undefined });
  }

  /** Plans afresh after each action, until nothing is left. Returns what was done. */
  settle(): string[] {
    const done: string[] = [];
    while (done.length < 1000) {
      this.previous = this.plan();
      const next = this.previous.actions.find(({ after }) => after.length === 0);
      if (!next) return done;
      if (!next.inFlight) this.order(next);
      if (next.resource) this.finish(next.resource, next.node!);
      done.push(nameOf(next));
    }
    throw new Error(`no end in sight: ${done.slice(-10).join(", ")}`);
  }
}
