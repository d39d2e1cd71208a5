// The words that scenarios are written in. Time passes only in "wait", "settle" and "status".
import type { AgentCall } from "../../src/cib/definition.ts";
import { parseDurationMs } from "../../src/cib/values.ts";
import { settled } from "../../src/client/goals.ts";
import type { NodeEffect } from "../../src/node/events.ts";
import type { Conduct } from "./agents.ts";
import { cancelDrain, cordon, drain } from "./drains.ts";
import type { Machine } from "./machine.ts";
import type { Link } from "./network.ts";
import type { Task } from "./operator.ts";
import { promotedOn } from "./owners.ts";
import type { World } from "./world.ts";

type Action = (world: World, ...words: string[]) => void;

const SETTLE_LIMIT_MS = 120_000;

const ms = (duration: string) => parseDurationMs(duration) ?? NaN;

/** "old-node3" is the first machine that bore the name node3. */
function machineOf(world: World, word: string): Machine {
  return world.machines.find(({ name }) => word === `old-${name}`) ?? world.machine(word);
}

function linksOf(world: World, names: string): Link[] {
  if (names === "everyone") return world.network.links;
  const words = names.replace("the operator", "operator").split(" ");
  return words.map((word) => (word === "operator" ? world.operator : machineOf(world, word)).link);
}

function onMachines(act: (machine: Machine, ...words: string[]) => void): Action {
  return (world, names, ...words) => names.split(" ").forEach((name) => act(machineOf(world, name), ...words));
}

function onLinks(act: (link: Link, ...words: string[]) => void): Action {
  return (world, names, ...words) => linksOf(world, names).forEach((link) => act(link, ...words));
}

/** The command runs beside the following steps, as in another terminal. */
function command(task: (world: World, ...words: string[]) => Task<unknown>): Action {
  return (world, ...words) => world.operator.begin(task(world, ...words));
}

function complete<T>(world: World, task: Task<T>): T {
  let outcome: { value: T } | undefined;
  world.operator.begin(
    (function* () {
      outcome = { value: yield* task };
    })(),
  );
  world.clock.run(2 * SETTLE_LIMIT_MS, () => outcome !== undefined);
  return outcome!.value;
}

function settle(world: World): void {
  const verdict = complete(world, world.operator.afterSync(settled, world.clock.now + SETTLE_LIMIT_MS));
  if (verdict.type === "reached") return world.note("settled");
  world.checker.fail(
    "G6",
    `the cluster does not settle: ${verdict.type === "pending" ? verdict.waitingFor.join(", ") : verdict.why}`,
  );
}

function status(world: World): void {
  const overview = complete(world, world.operator.freshOverview(world.clock.now + SETTLE_LIMIT_MS));
  if (!overview) return world.checker.fail("G6", "no controller answers");
  for (const { name, state } of overview.nodes) world.note(`status: ${name} ${state}`);
  for (const { id, instances, failures, blocked } of overview.resources) {
    const where = instances.map(({ node }) => `on ${node}`).join(" and ") || "stopped";
    const count = failures.reduce((sum, failure) => sum + failure.count, 0);
    world.note(`status: ${id} ${blocked === undefined ? where : `blocked: ${blocked}`}, ${count} failures`);
  }
}

/** The id "*.create" stands for all that end so, as a provisioned volume's name is not known beforehand. */
function script(world: World, action: string, id: string, node: string | undefined, conduct: Conduct): void {
  const earlier = world.conductOf;
  const nameOf = ({ operation }: AgentCall) =>
    operation.action === "monitor" && operation.intervalMs === 0 ? "probe" : operation.action;
  const isMeant = (other: string) => (id.startsWith("*") ? other.endsWith(id.slice(1)) : other === id);
  world.conductOf = (call, machine) =>
    nameOf(call) === action && isMeant(call.resource.id) && (node ?? machine.name) === machine.name
      ? conduct
      : earlier(call, machine);
}

function crashLoop(world: World, name: string, gap: string, duration: string): void {
  const machine = world.machine(name);
  for (let atMs = 0; atMs < ms(duration); atMs += ms(gap)) {
    world.clock.after(atMs, () => machine.isOn && perform(world, `crash ${name}; boot ${name}`));
  }
}

function describeEffect(effect: NodeEffect): string {
  if (effect.type === "post") return `post of ${effect.notice.slot}`;
  return effect.type === "run" ? `run of ${effect.call.operation.action}` : effect.type;
}

function setTrap(world: World, node: string, catches: (effect: NodeEffect) => boolean, then: string): void {
  world.trap = {
    catches: (effect, { machine }) => machine.name === node && catches(effect),
    spring() {
      world.note("the trap springs");
      perform(world, then.replaceAll(" and ", "; "));
    },
  };
}

const PHRASES: [string, Action][] = [
  ["", () => undefined],
  ["wait (\\S+)", ({ clock }, duration) => clock.run(ms(duration))],
  ["settle", settle],
  ["status", status],

  ["boot (.+)", onMachines((machine) => machine.boot())],
  ["kill (.+)", onMachines((machine) => machine.powerOff())],
  ["crash (.+)", onMachines((machine) => machine.crash())],
  ["pause (.+)", onMachines((machine) => machine.pause())],
  ["resume (.+)", onMachines((machine) => machine.resume())],
  ["hang (.+)", onMachines(({ daemon }) => daemon?.hang())],
  ["shut down (.+)", onMachines((machine) => machine.shutDown())],
  ["restart (.+) every (\\S+) for (\\S+)", crashLoop],
  ["the clock of (.+) runs at (\\d+)%", onMachines((machine, percent) => machine.setRate(+percent / 100))],
  [
    "the watchdog of (.+) is (missing|back)",
    onMachines(({ watchdog }, how) => (watchdog.isMissing = how === "missing")),
  ],
  ["break the main connection of (.+)", onMachines((machine) => (machine.isMainConnectionBroken = true))],
  ["mend the main connection of (.+)", onMachines((machine) => (machine.isMainConnectionBroken = false))],
  ["fill the disk of (.+)", onMachines((machine) => (machine.isDiskFull = true))],
  ["slow the disk of (.+)", onMachines((machine) => (machine.diskDelayMs = 500))],
  ["ruin the disk of (.+)", onMachines((machine) => (machine.isDiskRuined = true))],
  ["free the disk of (.+)", onMachines((machine) => (machine.isDiskFull = false))],
  ["step the clock of (.+) by (-?\\d+)h", onMachines((machine, hours) => (machine.wallStepMs += 3.6e6 * +hours))],

  ["cut off (.+)", onLinks((link) => Object.assign(link, { sends: false, receives: false }))],
  ["mute (.+)", onLinks((link) => (link.sends = false))],
  ["deafen (.+)", onLinks((link) => (link.receives = false))],
  ["delay (.+) by up to (\\S+)", onLinks((link, duration) => (link.delayMs = ms(duration)))],
  ["garble (.+)", onLinks((link) => (link.loss = 0.3))],
  ["(.+) cannot hear (.+)", onLinks((link, others) => others.split(" ").forEach((name) => link.deafTo.add(name)))],
  ["(\\S+) cannot reach (\\S+)", (world, from, to) => linksOf(world, from)[0].severedFrom.add(linksOf(world, to)[0])],
  ["heal (.+)", onLinks((link) => link.heal())],
  ["reconnect (.+)", onLinks((link) => Object.assign(link, { sends: true, receives: true }))],

  ["a replica falls behind", ({ network }) => network.snapshot()],
  ["that replica is promoted", ({ network }) => network.rollBack()],
  ["that replica serves (.+)", (world, names) => world.network.split(linksOf(world, names), 1)],
  ["a second primary serves (.+)", (world, names) => world.network.split(linksOf(world, names))],
  ["the first primary serves (.+)", (world, names) => world.network.rejoin(linksOf(world, names))],
  ["the primary moves to (\\S+)", (world, name) => world.copies!.promote(world.machine(name))],
  ["the store is wiped", ({ network }) => network.wipe()],
  ["the store goes away", ({ network }) => (network.isAway = true)],
  ["the store comes back", ({ network }) => (network.isAway = false)],

  ["fences work", ({ fences }) => (fences.conduct = undefined)],
  ["device (\\S+) fails", ({ fences }, id) => fences.broken.add(id)],
  ["fenced machines reboot", (world) => (world.onFenced = (machine) => world.clock.after(2000, () => machine.boot()))],
  ["fences fail", ({ fences }) => (fences.conduct = { answersAfterMs: 200, confirms: false })],
  [
    "fences cut after (\\S+) and (confirm|fail) after (\\S+)",
    ({ fences }, cut, answer, after) =>
      (fences.conduct = { cutsAfterMs: ms(cut), answersAfterMs: ms(after), confirms: answer === "confirm" }),
  ],
  ["agents work", (world) => (world.conductOf = () => undefined)],
  [
    "(\\w+) of (\\S+) takes (\\S+)(?: on (\\S+))?",
    (world, action, id, takes, node) => script(world, action, id, node, { takesMs: ms(takes) }),
  ],
  [
    "(\\w+) of (\\S+) fails(?: on (\\S+))?",
    (world, action, id, node) => script(world, action, id, node, { fails: true }),
  ],
  ["somebody starts (\\S+) on (\\S+)", (world, id, node) => world.machine(node).agents.services.set(id, "v0")],
  [
    "(\\S+) scores (\\d+|nothing) on (\\S+)",
    (world, id, score, node) => world.machine(node).agents.setScore(id, score === "nothing" ? undefined : +score),
  ],
  ["the merit of (.+) is (\\d+)", onMachines(({ agents }, merit) => (agents.merit = +merit))],
  ["look at (\\S+)", (world, id) => world.note(`${id} is promoted on [${promotedOn(world.machines, id).join(" ")}]`)],
  ["(\\S+) dies", ({ machines }, id) => machines.forEach(({ agents }) => agents.die(id))],

  [
    "before (\\S+)'s next ([^,]+), (.+)",
    (world, node, what, then) => setTrap(world, node, (effect) => describeEffect(effect) === what, then),
  ],
  [
    "before (\\S+)'s effect number (\\d+), (.+)",
    (world, node, number, then) => {
      let left = Number(number);
      setTrap(world, node, ({ type }) => type !== "pulse" && --left === 0, then);
    },
  ],

  ["commands time out after (\\S+)", ({ commands }, duration) => (commands.timeoutMs = ms(duration))],
  ["resource stop (\\S+)", command(({ commands }, id) => commands.stop(id))],
  ["resource start (\\S+)", command(({ commands }, id) => commands.start(id))],
  ["resource ban (\\S+) (\\S+)", command(({ commands }, id, node) => commands.ban(id, node))],
  ["resource unmanage (\\S+)", command(({ commands }, id) => commands.manage(id, false))],
  ["give (\\S+) the claim (\\S+)", command(({ commands }, id, name) => commands.giveClaim(id, name))],
  ["resource param (\\S+)", command(({ commands }, id) => commands.changeParameter(id))],
  ["resource meta (\\S+) delete (\\S+)", command(({ commands }, id, name) => commands.deleteMeta(id, name))],
  ["resource (cleanup|refresh) (\\S+)", command(({ commands }, type, id) => commands.reprobe(type as "cleanup", id))],
  ["configure delete (\\S+)", command(({ commands }, id) => commands.delete(id))],
  ["configure primitive (\\S+)", command(({ commands }, id) => commands.create(id))],
  [
    "delete (pod|pvc) (\\S+)",
    command(({ commands }, kind, key) => commands.deleteItem(kind === "pod" ? "pods" : "claims", key)),
  ],
  ["property (\\S+)=(\\S+)", command(({ commands }, name, value) => commands.setProperty(name, value))],
  [
    "requests pour in for (\\S+)",
    command(function* ({ clock, operator }, duration) {
      for (const until = clock.now + ms(duration); clock.now < until; yield 20) {
        operator.begin(operator.request({ type: "sync" }, until));
      }
    }),
  ],
  ["node standby (\\S+)", command(({ commands }, node) => commands.setNode(node, "standby", true))],
  ["node maintenance (\\S+)", command(({ commands }, node) => commands.setNode(node, "maintenance", true))],
  ["node online (\\S+)", command(({ commands }, node) => commands.setNode(node, "standby", false))],
  ["node (un)?cordon (\\S+)", command((world, undo, node) => cordon(world, node, !undo))],
  [
    "node drain (\\S+)(?: --timeout (\\S+))?( --force)?",
    command((world, node, timeout = "100s", force) => drain(world, node, { timeoutMs: ms(timeout), force: !!force })),
  ],
  ["node drain (\\S+) --cancel", command(cancelDrain)],
  ["hold the budgets", ({ checker }) => (checker.drains.isUndisturbed = true)],
  ["node fence (\\S+)", command(({ commands }, node) => commands.fence(node))],
  ["node clearstate (\\S+)", command((world, node) => world.commands.clearState(world.machine(node)))],
  [
    "cluster join (\\S+)( --witness)?",
    command(({ members }, node, witness) => members.join(node, witness ? true : undefined)),
  ],
  ["cluster join (\\S+) --replace", command((world, node) => world.members.replace(world.machine(node)))],
  ["cluster leave (\\S+)", command(({ members }, node) => members.leave(node))],
  ["refound the cluster on (\\S+)", (world, node) => world.members.refound(world.machine(node))],
  ["somebody switches on (\\S+)", onMachines((machine) => Object.assign(machine, { isHeldOff: false }).boot())],
];

const PATTERNS = PHRASES.map(([phrase, action]) => [new RegExp(`^${phrase}$`), action] as const);

export function perform(world: World, sentences: string): void {
  for (const sentence of sentences.split("; ")) {
    const [pattern, action] = PATTERNS.find(([candidate]) => candidate.test(sentence)) ?? [];
    if (!pattern || !action) throw new SyntaxError(`No phrase fits "${sentence}".`);
    action(world, ...pattern.exec(sentence)!.slice(1));
  }
}
