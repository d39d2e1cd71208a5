// What an operator can do. Commands about one resource take turns, so that the checker knows what each has promised.
import type { Configuration } from "../../src/cib/configuration.ts";
import { removeObjects, setMeta, setNodeAttribute, setParameter } from "../../src/cib/edits.ts";
import type { Cut } from "../../src/cib/fencing.ts";
import { markDeleted } from "../../src/cib/inventory/edits.ts";
import { Inventory, type Section } from "../../src/cib/inventory/schema.ts";
import { banNode, clearMoves, preferNode } from "../../src/cib/moves.ts";
import { findResource } from "../../src/cib/resources.ts";
import { absentFrom, atRest, fenced, started, stopped, vacated, type Goal } from "../../src/client/goals.ts";
import { withValue } from "../../src/cib/attributes.ts";
import { EPOCH, type Machine } from "./machine.ts";
import type { Done, Task } from "./operator.ts";
import type { World } from "./world.ts";

type Change = (configuration: Configuration) => Configuration;

/** Between the steps of a `clearstate`. The cluster refuses one for a node that it has only just heard. */
const TIME_TO_THINK_MS = 1000;

export class Commands {
  timeoutMs = 30_000;
  readonly #world: World;
  readonly #inUse = new Set<string>();
  #tags = 0;

  constructor(world: World) {
    this.#world = world;
  }

  abandon(): void {
    this.#inUse.clear();
  }

  *stop(id: string): Task {
    const change: Change = (configuration) => setMeta(configuration, id, "target-role", "Stopped");
    yield* this.#onResource(id, `stop ${id}`, change, stopped([id]), () => this.#world.checker.released(id));
  }

  *start(id: string): Task {
    const change: Change = (configuration) => setMeta(clearMoves(configuration, id), id, "target-role", undefined);
    yield* this.#onResource(id, `start ${id}`, change, started([id]));
  }

  *ban(id: string, node: string): Task {
    const change: Change = (configuration) => banNode(configuration, id, node).configuration;
    const onSuccess = () => this.#world.checker.released(id, node);
    yield* this.#onResource(id, `ban ${id} from ${node}`, change, absentFrom([id], node), onSuccess);
  }

  *moveForAWhile(id: string, node: string, lifetimeMs: number): Task {
    const until = EPOCH + this.#world.clock.now + lifetimeMs;
    yield* this.#onResource(id, `move ${id} to ${node}`, (old) => preferNode(old, id, node, until).configuration);
  }

  *manage(id: string, managed: boolean): Task {
    const change: Change = (old) => setMeta(old, id, "is-managed", managed ? undefined : "false");
    yield* this.#onResource(id, `${managed ? "manage" : "unmanage"} ${id}`, change);
  }

  *changeParameter(id: string): Task {
    const tag = `v${++this.#tags}`;
    yield* this.#onResource(id, `change ${id}`, (configuration) => setParameter(configuration, id, "tag", tag));
  }

  /** In one edit, which adds the claim and an image for it unless they exist. */
  *giveClaim(id: string, name: string): Task {
    const accessModes = ["ReadWriteOnce"];
    const inventory = Inventory.parse({
      volumes: [{ name: "disk", capacity: "1Gi", accessModes, source: { type: "rbd", image: "disk" } }],
      claims: [{ name, request: "1Gi", accessModes }],
    });
    yield* this.#onResource(id, `change ${id}`, (old) => setMeta({ inventory, ...old }, id, "claims", name));
  }

  *deleteMeta(id: string, name: string): Task {
    yield* this.#onResource(id, `change ${id}`, (configuration) => setMeta(configuration, id, name, undefined));
  }

  *delete(id: string): Task {
    const change: Change = (configuration) => removeObjects(configuration, [id]).configuration;
    yield* this.#onResource(id, `delete ${id}`, change, stopped([id]), () => this.#world.checker.released(id));
  }

  *deleteItem(section: Section, key: string): Task {
    yield* this.#change(`delete ${key}`, (configuration) => markDeleted(configuration, section, key));
  }

  /** Brings a deleted resource back under its old name, with another parameter. */
  *create(id: string): Task {
    const tag = `v${++this.#tags}`;
    const template = this.#world.founded(id);
    const change: Change = (configuration) =>
      findResource(configuration, id)
        ? configuration
        : setParameter({ ...configuration, resources: [...configuration.resources, template] }, id, "tag", tag);
    yield* this.#inTurn(id, this.#change(`create ${id}`, change));
  }

  *reprobe(type: "cleanup" | "refresh", id?: string): Task {
    const { operator } = this.#world;
    const [deadline, resources] = [this.#deadline(), id === undefined ? undefined : [id]];
    this.#world.note(`the operator asks for a ${type} of ${id ?? "everything"}`);
    const done = yield* operator.request({ type, resources }, deadline);
    if (done) yield* operator.waitFor(atRest(resources), done, deadline);
  }

  *fail(id: string, node: string): Task {
    this.#world.note(`the operator declares ${id} failed on ${node}`);
    const done = yield* this.#world.operator.request({ type: "fail", resources: [id], node }, this.#deadline());
    if (done) this.#world.happen("failures declared");
  }

  *setNode(node: string, name: "standby" | "maintenance", on: boolean): Task {
    const change: Change = (old) => setNodeAttribute(old, node, name, on ? "on" : undefined);
    const goal = on && name === "standby" ? vacated([node], []) : undefined;
    const onSuccess = (done: Done) => this.#world.checker.vacated(node, done.version);
    yield* this.#change(`${name} ${on ? "on" : "off"} for ${node}`, change, goal, onSuccess);
  }

  *setProperty(name: string, value: string): Task {
    yield* this.#change(`${name}=${value}`, (old) => ({ ...old, properties: withValue(old.properties, name, value) }));
  }

  *fence(node: string, cut?: Cut): Task {
    const { operator } = this.#world;
    const deadline = this.#deadline();
    this.#world.note(`the operator asks to fence ${node}${cut ? ` (${cut})` : ""}`);
    const before = (yield* operator.freshOverview(deadline))?.nodes.find(({ name }) => name === node);
    const done = before && (yield* operator.request({ type: "fence", node, cut }, deadline));
    if (done && cut) this.#world.happen("fences with a chosen cut");
    if (done) this.#world.note(`"fence ${node}" is ${(yield* operator.waitFor(fenced(before), done, deadline)).type}`);
  }

  /** The operator tells the truth: the machine is off from before the command until after it. */
  *clearState(machine: Machine): Task {
    if (machine.isHeldOff || machine !== this.#world.machine(machine.name)) return;
    const { operator } = this.#world;
    const deadline = this.#deadline();
    machine.powerOff();
    machine.isHeldOff = true;
    yield TIME_TO_THINK_MS;
    const seen = (yield* operator.freshOverview(deadline))?.nodes.find(({ name }) => name === machine.name);
    yield TIME_TO_THINK_MS;
    const wish = seen && ({ type: "clearstate", node: seen.name, timesUp: seen.timesUp } as const);
    if (wish && (yield* operator.request(wish, deadline))) this.#world.happen("clearstates", `clearstate ${seen.name}`);
    machine.isHeldOff = false;
  }

  *#onResource(id: string, what: string, change: Change, goal?: Goal, onSuccess?: () => void): Task {
    const ifPresent: Change = (configuration) =>
      findResource(configuration, id) ? change(configuration) : configuration;
    yield* this.#inTurn(id, this.#change(what, ifPresent, goal, onSuccess));
  }

  *#inTurn(id: string, task: Task): Task {
    if (this.#inUse.has(id)) return;
    this.#inUse.add(id);
    this.#world.checker.mayStartAgain(id);
    yield* task;
    this.#inUse.delete(id);
  }

  *#change(what: string, change: Change, goal?: Goal, onSuccess?: (done: Done) => void): Task {
    const { operator } = this.#world;
    const deadline = this.#deadline();
    const done = yield* operator.edit(what, change, deadline);
    if (!done || !goal) return;
    const { type } = yield* operator.waitFor(goal, done, deadline);
    this.#world.note(`"${what}" is ${type}`);
    if (type === "reached") onSuccess?.(done);
  }

  #deadline(): number {
    return this.#world.clock.now + this.timeoutMs;
  }
}
