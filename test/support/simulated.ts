// A settled cluster in the simulator, for tests that steer it in code. node1 is the controller.
import { expect } from "chai";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import type { AttributeCall, AttributeReply } from "../../src/cluster/attributes.ts";
import type { Wish } from "../../src/cluster/requests.ts";
import { readSource } from "../../src/formats/read.ts";
import type { Task } from "../simulator/operator.ts";
import { perform } from "../simulator/phrases.ts";
import { Random } from "../simulator/random.ts";
import { World } from "../simulator/world.ts";

const PATIENCE_MS = 200_000;

export function simulated(
  text: string,
  { seed = 1, before = (_world: World): void => undefined, settles = true } = {},
) {
  const draft = readSource({ name: "test", text });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  expect([...draft.problems, ...problems].filter(({ severity }) => severity === "error")).to.eql([]);
  const nodes = ["node1", "node2", "node3"];
  const world = new World({
    nodes,
    witnesses: [],
    ownsStore: false,
    configuration,
    random: new Random(seed),
    traced: true,
  });
  const when = (words: string) => perform(world, words);
  const until = (what: string, isDone: () => unknown) => {
    if (!world.clock.run(PATIENCE_MS, () => Boolean(isDone()))) throw new Error(`Never: ${what}\n${world.describe()}`);
  };
  const complete = <T>(task: Task<T>): T => {
    const outcomes: T[] = [];
    world.operator.begin(
      (function* () {
        outcomes.push(yield* task);
      })(),
    );
    until("the end of a command", () => outcomes.length);
    return outcomes[0];
  };
  before(world);
  when(`boot ${nodes.join(" ")}${settles ? "; settle" : ""}`);
  return {
    world,
    when,
    until,
    complete,
    ask: (wish: Wish) => complete(world.operator.ask(wish, world.clock.now + 60_000)),
    overview: () => complete(world.operator.freshOverview(world.clock.now + 60_000)),
    /** The machines on which it really runs. */
    hosts: (id: string) => world.machines.filter(({ agents }) => agents.services.has(id)).map(({ name }) => name),
    /** When each line of the timeline that begins so was written. */
    timesOf: (start: string) => world.timeline.filter(({ what }) => what.startsWith(start)).map(({ at }) => at),
    call(from: string, call: AttributeCall, node?: string): AttributeReply {
      const replies: AttributeReply[] = [];
      world.machine(from).daemon.callAttribute(call, (reply) => replies.push(reply), node);
      until("a reply", () => replies.length);
      return replies[0];
    },
  };
}
