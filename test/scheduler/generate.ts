// Random clusters, each the same for the same seed.
import { primitivesOf } from "../../src/cib/resources.ts";
import { DUMMY, World } from "./world.ts";

export class Dice {
  constructor(private state: number) {}

  /** From 0 to just below `limit`. */
  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d) >>> 0;
    return Math.floor((mixed / 2 ** 32) * limit);
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }
}

/** An `unruly` cluster also has loops of constraints, unusual orders, and records that are missing or out of date. */
export function generate(dice: Dice, unruly: boolean): { world: World; text: string } {
  const nodes = ["n1", "n2", "n3", "n4"].slice(0, 2 + dice.below(3));
  const lines = [`rsc_defaults resource-stickiness=${dice.pick([0, 0, 1, 100, 1000])}`];
  if (dice.chance(30)) lines.push("property stonith-enabled=false");
  for (const node of nodes) if (dice.chance(10)) lines.push(`node ${node} attributes standby=on`);
  const ids: string[] = [];
  for (let count = 2 + dice.below(5); count > 0; count--) {
    const id = `r${ids.length}`;
    const members = dice.chance(30) ? [`${id}a`, `${id}b`, `${id}c`].slice(0, 2 + dice.below(2)) : [id];
    lines.push(...members.map((member) => primitive(dice, member, unruly)));
    if (members.length > 1) lines.push(`group ${id} ${members.join(" ")}`);
    ids.push(id);
  }
  lines.push(...constraints(dice, ids, nodes, unruly));

  const text = lines.join("\n");
  const world = new World(text, nodes.length);
  if (dice.chance(60)) world.settle();
  else for (const id of primitiveIds(world)) if (dice.chance(60)) world.run(id, dice.pick(nodes));
  world.previous = undefined;
  disturb(dice, world, unruly);
  return { world, text };
}

export function primitiveIds(world: World): string[] {
  return primitivesOf(world.configuration).map(({ primitive }) => primitive.id);
}

function primitive(dice: Dice, id: string, unruly: boolean): string {
  const meta = [`migration-threshold=${dice.pick([1, 2, 5])}`];
  if (dice.chance(7)) meta.push("target-role=Stopped");
  if (dice.chance(5)) meta.push("is-managed=false");
  if (dice.chance(10)) meta.push(`priority=${dice.below(10)}`);
  if (unruly && dice.chance(3)) meta.push("maintenance=true");
  if (unruly && dice.chance(20)) meta.push("failure-timeout=1m");
  if (unruly && dice.chance(20)) meta.push(`multiple-active=${dice.pick(["block", "stop_only", "stop_unexpected"])}`);
  const onFail = unruly ? dice.pick(["restart", "ignore", "block", "stop", "fence", "standby"]) : "restart";
  return `primitive ${id} ${DUMMY} meta ${meta.join(" ")} op monitor interval=10s on-fail=${onFail}`;
}

function constraints(dice: Dice, ids: string[], nodes: string[], unruly: boolean): string[] {
  const lines: string[] = [];
  const ranked = ids.map((id) => ({ id, rank: dice.below(1000) })).sort((a, b) => a.rank - b.rank);
  ranked.forEach(({ id }, index) => {
    for (const node of nodes) {
      const score = dice.pick(["inf", "-inf", "50", "200", "-50"]);
      if (dice.chance(15)) lines.push(`location ${id}-on-${node} ${id} ${score}: ${node}`);
    }
    for (const { id: other } of unruly && dice.chance(10) ? ranked.toSpliced(index, 1) : ranked.slice(0, index)) {
      const score = dice.pick(["inf", "inf", "inf", "-inf", "500", "-500"]);
      if (dice.chance(20)) lines.push(`colocation ${id}-with-${other} ${score}: ${id} ${other}`);
      if (!dice.chance(20)) continue;
      const [first, then] = [other, id].map((name) => (unruly && dice.chance(15) ? `${name}:stop` : `${name}:start`));
      const kind = dice.chance(20) ? "Optional" : "Mandatory";
      lines.push(`order ${other}-then-${id} ${kind}: ${first} ${then} symmetrical=${!dice.chance(10)}`);
    }
  });
  return lines;
}

function disturb(dice: Dice, world: World, unruly: boolean): void {
  const nodes = [...world.nodes.keys()];
  for (const id of primitiveIds(world)) {
    const [home] = world.where(id);
    const node = dice.pick(nodes);
    if (home && dice.chance(10)) world.fail(id, home, "monitor");
    else if (dice.chance(3)) world.run(id, node);
    if (!unruly) continue;
    if (dice.chance(15) && !world.where(id).includes(node)) world.forget(id, node);
    else if (dice.chance(10))
      world.fail(id, node, dice.pick(["probe", "start", "stop"]), { at: dice.pick([0, world.now]) });
    else if (home && dice.chance(11))
      world.set(id, home, dice.pick([{ parameters: { old: "1" } }, { agent: "ocf:a:b" }]));
    else if (home && dice.chance(12))
      world.set(id, home, { pending: [dice.pick(["stop", "refresh", "cleanup"] as const)] });
  }
  if (unruly && dice.chance(30)) {
    world.run("removed", dice.pick(nodes));
    const [first, then] = [dice.pick(primitiveIds(world)), dice.pick(primitiveIds(world))];
    world.formerDependencies = [
      { first, then: "removed" },
      { first: "removed", then },
    ];
  }
  const node = dice.pick(nodes);
  if (dice.chance(25)) world.mark(node, { state: unruly ? "lost" : "offline" });
  else if (unruly && dice.chance(20))
    world.mark(node, dice.pick([{ state: "pending" }, { leaving: true }, { fenceable: false }] as const));
}

export interface Service {
  readonly id: string;
  readonly kind: "primitive" | "group" | "clone" | "promotable";
  readonly members: string[];
  /** The services of which one must run, or be promoted, for it to start. */
  readonly needs: { anyOf: Service[]; promoted: boolean }[];
  readonly load: number;
}

export const CAPACITY = 4;

/** Clones, promotion, migration, sets and utilization. It has settled once, and then something has happened. */
export function generateServices(dice: Dice): { world: World; services: Service[]; text: string } {
  const nodes = ["n1", "n2", "n3"];
  const hasCapacity = dice.chance(30);
  const lines = [`rsc_defaults resource-stickiness=${dice.pick([0, 1, 100])}`];
  if (hasCapacity) lines.push(`property placement-strategy=${dice.pick(["utilization", "balanced"])}`);
  const services: Service[] = [];
  for (let count = 2 + dice.below(3); count > 0; count--) {
    const kind = dice.pick(["primitive", "primitive", "group", "clone", "promotable", "promotable"] as const);
    const id = `s${services.length}`;
    const isGroup = kind === "group" || (kind !== "primitive" && dice.chance(20));
    const members = isGroup ? [`${id}a`, `${id}b`] : [kind === "primitive" ? id : `${id}a`];
    const load = hasCapacity && (kind === "primitive" || kind === "group") ? 1 + dice.below(2) : 0;
    const service = { id, kind, members, needs: [], load };
    lines.push(...define(dice, service), ...tie(dice, service, services));
    services.push(service);
  }
  const textWith = (standby?: string) => {
    const entries = nodes.map(
      (node) => `node ${node} attributes standby=${node === standby} utilization cpu=${CAPACITY}`,
    );
    return [...entries, ...lines].join("\n");
  };
  const world = new World(textWith(), nodes.length);
  const drawScores = () => {
    const scored = services.flatMap(({ kind, members }) => (kind === "promotable" ? members : []));
    for (const node of nodes) {
      const score = String(1 + dice.below(1000));
      world.mark(node, { attributes: Object.fromEntries(scored.map((id) => [`master-${id}`, score])) });
    }
  };
  drawScores();
  if (dice.chance(85)) world.settle();
  if (dice.chance(40)) drawScores();
  const text = textWith(dice.chance(40) ? dice.pick(nodes) : undefined);
  world.configure(text);
  for (const id of primitiveIds(world)) {
    for (const node of world.where(id)) if (dice.chance(5)) world.fail(id, node, "monitor");
    if (dice.chance(5)) world.forget(id, nodes.find((node) => !world.where(id).includes(node)) ?? "n1");
  }
  if (dice.chance(25)) world.mark(dice.pick(nodes), { state: "lost" });
  return { world, services, text };
}

function define(dice: Dice, { id, kind, members, load }: Service): string[] {
  const isClone = kind === "clone" || kind === "promotable";
  const onFail = kind === "promotable" && dice.chance(30) ? "role=Promoted on-fail=demote" : "";
  const lines = members.map(
    (member) =>
      `primitive ${member} ${DUMMY} meta allow-migrate=${!isClone && dice.chance(60)} utilization cpu=${load} ` +
      `op monitor interval=10s ${onFail}`,
  );
  const inner = members.length === 1 ? members[0] : isClone ? `${id}g` : id;
  if (members.length > 1) lines.push(`group ${inner} ${members.join(" ")} meta ordered=${isClone || dice.chance(80)}`);
  const meta = `promotable=${kind === "promotable"} interleave=${dice.chance(50)} ordered=${dice.chance(30)}`;
  return isClone ? [...lines, `clone ${id} ${inner} meta ${meta} clone-max=${dice.pick([2, 3, 3])}`] : lines;
}

function tie(dice: Dice, { id, kind, needs }: Service, earlier: Service[]): string[] {
  if (earlier.length === 0 || dice.chance(20)) return [];
  if (earlier.length > 1 && dice.chance(25)) {
    const set = earlier.slice(-2);
    const all = dice.chance(50);
    needs.push(...(all ? set.map((one) => [one]) : [set]).map((anyOf) => ({ anyOf, promoted: false })));
    const [open, close] = all ? "()" : "[]";
    return [`order ${id}-after Mandatory: ${open} ${set.map((one) => one.id).join(" ")} ${close} ${id}`];
  }
  const first = dice.pick(earlier);
  const isSingle = (each: string) => each === "primitive" || each === "group";
  if (isSingle(kind) && isSingle(first.kind) && dice.chance(20))
    return [`colocation ${id}-apart -inf: ${id} ${first.id}`];
  const promoted = first.kind === "promotable" && dice.chance(70);
  const strength = dice.pick(["Mandatory", "Mandatory", "Mandatory", "Optional", "Serialize"]);
  if (strength === "Mandatory") needs.push({ anyOf: [first], promoted });
  const lines = [`order ${id}-after ${strength}: ${first.id}:${promoted ? "promote" : "start"} ${id}:start`];
  if (isSingle(kind) && dice.chance(60))
    lines.push(`colocation ${id}-with inf: ${id} ${first.id}${promoted ? ":Promoted" : ""}`);
  return lines;
}
