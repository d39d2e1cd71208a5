// Clients, as coroutines that yield how long to sleep. They ask as `src/client` does, and judge by its very goals.
import type { Configuration } from "../../src/cib/configuration.ts";
import { setNodeAttribute } from "../../src/cib/edits.ts";
import { admit } from "../../src/cib/inventory/admission.ts";
import { nodeSettings } from "../../src/cib/settings.ts";
import { anyOverview, judge, type Goal, type Verdict } from "../../src/client/goals.ts";
import type { Notice, Slot } from "../../src/cluster/messages.ts";
import type { Outcome, Wish } from "../../src/cluster/requests.ts";
import type { Link } from "./network.ts";
import type { World } from "./world.ts";

export type Task<T = void> = Generator<number, T, void>;
export type Done = Extract<Outcome, { type: "done" }>;

const POLL_MS = 100;
const POLLS_PER_REPEAT = 5;

/** Every edit signs the configuration, so that the checker can tell which edits a version holds, and how often. */
export function trailOf(configuration: Configuration): string {
  return nodeSettings(configuration, "node1").attributes.get("trail") ?? "";
}

export class Operator {
  readonly link: Link;
  /** How many tasks are under way. */
  busy = 0;
  readonly #world: World;
  #ids = 0;
  #sessions = 0;

  constructor(world: World) {
    this.#world = world;
    this.link = world.network.link("the operator");
  }

  begin(task: Task<unknown>): void {
    const session = this.#sessions;
    const step = (): void => {
      if (session !== this.#sessions) return;
      const { done, value } = task.next();
      if (done) this.busy--;
      else this.#world.clock.after(value, step);
    };
    this.busy++;
    step();
  }

  /** Gives up every task that is under way. */
  abandon(): void {
    this.#sessions++;
    this.busy = 0;
    this.link.heal();
  }

  /** Gives `undefined` at the deadline. */
  *ask(wish: Wish, deadline: number): Task<Outcome | undefined> {
    const request = { id: `request${++this.#ids}`, who: "operator", wish };
    let outcome: Outcome | undefined;
    for (let polls = 0; !outcome && this.#world.clock.now < deadline; polls++) {
      if (polls % POLLS_PER_REPEAT === 0) this.link.call((store) => store.submit(request));
      yield polls === 0 ? 25 : POLL_MS;
      this.link.call(
        (store) => store.readAnswer(request.id),
        (answer) => (outcome ??= answer),
      );
    }
    return outcome;
  }

  *request(wish: Wish, deadline: number): Task<Done | undefined> {
    const outcome = yield* this.ask(wish, deadline);
    return outcome?.type === "done" ? outcome : undefined;
  }

  *edit(
    what: string,
    change: (configuration: Configuration) => Configuration,
    deadline: number,
  ): Task<Done | undefined> {
    const mark = `<${++this.#ids}>`;
    const world = this.#world;
    while (world.clock.now < deadline) {
      const edition = (yield* this.#read("edition"))?.body;
      if (!edition) continue;
      const { version: base, configuration: before } = edition;
      const wanted = setNodeAttribute(change(before), "node1", "trail", trailOf(before) + mark);
      const { configuration, problems } = admit(before, wanted, { seed: `${mark} ${base}`, now: world.clock.now });
      const objection = problems.find(({ severity }) => severity === "error");
      if (objection) world.checker.fail("G4", `a valid edit was not admitted: ${objection.cause}`);
      const outcome = yield* this.ask({ type: "edit", base, configuration }, deadline);
      if (outcome?.type === "refused") world.checker.fail("G4", `a valid edit was refused: ${outcome.reason}`);
      if (outcome?.type === "conflict") world.happen("edit conflicts", `"${what}" meets a conflict`);
      if (outcome?.type !== "done") continue;
      world.happen("acknowledged edits", `"${what}" is acknowledged as version ${outcome.version}`);
      world.checker.acknowledged(mark, outcome.version);
      return outcome;
    }
    world.happen("edits that timed out", `"${what}" times out`);
    return undefined;
  }

  /** At the deadline it gives the last verdict, which is `pending`. */
  *waitFor(goal: Goal, { seenFrom }: Done, deadline: number): Task<Verdict> {
    let verdict: Verdict = { type: "pending", waitingFor: ["the store"] };
    while (verdict.type === "pending" && this.#world.clock.now < deadline) {
      const notice = yield* this.#read("overview");
      if (notice) verdict = judge(goal, notice.body, notice.revision, seenFrom) ?? verdict;
      if (verdict.type === "pending") yield POLL_MS;
    }
    this.#world.checker.waitEnded(goal, verdict);
    return verdict;
  }

  /** A goal, judged on an overview that is newer than this call. */
  *afterSync(goal: Goal, deadline: number): Task<Verdict> {
    const done = yield* this.request({ type: "sync" }, deadline);
    return done ? yield* this.waitFor(goal, done, deadline) : { type: "pending", waitingFor: ["a controller"] };
  }

  *freshOverview(deadline: number) {
    const verdict = yield* this.afterSync(anyOverview, deadline);
    return verdict.type === "reached" ? verdict.overview : undefined;
  }

  *#read<S extends Slot>(slot: S): Task<Notice<S> | undefined> {
    let notice: Notice<S> | undefined;
    this.link.call(
      (store) => store.fetch([slot]),
      (notices) => ([notice] = notices),
    );
    if (!notice) yield POLL_MS + 2 * this.link.delayMs;
    return notice;
  }
}
