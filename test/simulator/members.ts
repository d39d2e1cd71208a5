// What an operator does to change who belongs to the cluster.
import { applicantBallot, refounded } from "../../src/cluster/seats.ts";
import type { Machine } from "./machine.ts";
import type { Task } from "./operator.ts";
import type { World } from "./world.ts";

const POLL_MS = 500;
const JOIN_TIMEOUT_MS = 30_000;
/** Longer than any command that the operator has given up on is under way. */
const MOURNING_MS = 6000;

export class Members {
  /** Whether a sound member has been asked to leave, at any time. */
  hasShrunk = false;
  readonly #world: World;
  #tickets = 0;

  constructor(world: World) {
    this.#world = world;
  }

  /** A new machine asks for a seat, and starts from the ledger of any node that lists its ticket. */
  *join(name: string, witness?: true): Task {
    const world = this.#world;
    const [ticket, deadline] = [`ticket${++this.#tickets}`, world.clock.now + JOIN_TIMEOUT_MS];
    const outcome = yield* world.operator.ask({ type: "enrol", ticket, name, witness }, deadline);
    if (outcome?.type === "refused") world.note(`${name} is refused: ${outcome.reason}`);
    if (outcome?.type !== "done") return;
    const ballots = world.machines.flatMap(({ disk }) => applicantBallot(disk.ledger, ticket) ?? []);
    if (ballots.length === 0) return;
    const isReplacement = world.machines.some((machine) => machine.name === name);
    world.happen(isReplacement ? "names given to a new machine" : "enrolments", `${name} is enrolled`);
    world.addMachine(name, world.random.pick(ballots)).boot();
  }

  *leave(node: string, deadline = this.#world.clock.now + JOIN_TIMEOUT_MS): Task<boolean> {
    const outcome = yield* this.#world.operator.ask({ type: "dismiss", node }, deadline);
    if (outcome?.type === "refused") this.#world.note(`${node} is kept: ${outcome.reason}`);
    if (outcome?.type === "done") this.#world.note(`${node} is to leave`);
    return outcome?.type === "done";
  }

  /** Removes a machine, and gives its name to a new one. */
  *replace(old: Machine): Task {
    const { checker, commands } = this.#world;
    const witness = checker.memberFor(old)?.witness;
    while (checker.memberFor(old) && !(yield* this.leave(old.name, Infinity))) {
      // The cluster keeps a member that has left something running until it is known to be off.
      if (checker.memberFor(old)?.standing.state === "away") yield* commands.clearState(old);
      yield POLL_MS;
    }
    while (checker.memberFor(old)) yield POLL_MS;
    yield* this.join(old.name, witness);
  }

  /** The operator tells the truth: all the others are off, and no majority of them comes back. */
  refound(survivor: Machine): void {
    const world = this.#world;
    const others = world.machines.filter((machine) => machine !== survivor);
    world.operator.abandon();
    world.commands.abandon();
    for (const machine of others) machine.isHeldOff = true;
    for (const machine of others) machine.powerOff();
    survivor.resume();
    survivor.crash();
    survivor.isHeldOff = true;
    world.clock.run(MOURNING_MS);
    world.network.primary.data.requests.clear();

    world.happen("refoundings", `${survivor.name} founds the cluster again`);
    survivor.rewrite(refounded(survivor.disk, survivor.name));
    world.checker.refounded(survivor.disk.ledger);
    world.copies?.found(survivor);
    survivor.isHeldOff = false;
    survivor.boot();
  }
}
