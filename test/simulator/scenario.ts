// Plays a scenario: a history that is written down rather than drawn. The checker watches it like any other.
import { admit } from "../../src/cib/inventory/admission.ts";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { readSource } from "../../src/formats/read.ts";
import type { History } from "./history.ts";
import { perform } from "./phrases.ts";
import { Random } from "./random.ts";
import { World } from "./world.ts";

export interface Step {
  /** Something that happens or is done, in the words of `phrases.ts`. Several are joined by "; ". */
  readonly when: string;
  /** Time runs until the timeline has shown these, in this order. Each may be part of a line. */
  readonly expect?: readonly string[];
  /** From this step to the end, no line may hold any of these. */
  readonly never?: readonly string[];
  /** During this step, no line may hold any of these. */
  readonly notYet?: readonly string[];
}

export interface Scenario {
  /** The promise that it keeps. */
  readonly name: string;
  /** Default: three. All have booted and settled before the first step, with node1 as the controller. */
  readonly nodes?: number;
  readonly witnesses?: readonly string[];
  /** The store lives on the nodes, with its primary on node1. */
  readonly ownsStore?: true;
  /** crm text. A stickiness of 1 is added; and a fence device, unless it names one or a watchdog. */
  readonly configuration: string;
  /** It is played this many times, with # in its steps standing for 1, 2, 3 and so on. */
  readonly sweep?: number;
  readonly steps: readonly Step[];
}

/** The history did not go as it is written, though it broke no guarantee. */
export class Disappointment extends Error {}

const PATIENCE_MS = 150_000;
const USUAL_PLAYS = 3;
const POWER = "\nprimitive power stonith:fence_model";
const STICKINESS = "\nrsc_defaults resource-stickiness=1";

/** Plays it several times, with other timings, and gives the first play that fails, or else the last. */
export function playScenario(scenario: Scenario): History {
  for (let play = 1; ; play++) {
    const history = playOnce(scenario, play);
    if (history.failure || play === (scenario.sweep ?? USUAL_PLAYS)) return history;
  }
}

function playOnce(scenario: Scenario, play: number): History {
  const { nodes = 3, witnesses = [], ownsStore = false, configuration: text, steps } = scenario;
  const canFence = /primitive power |watchdog-device/.test(text);
  const draft = readSource({ name: "scenario", text: text + (canFence ? "" : POWER) + STICKINESS });
  const { configuration, problems } = draft.resolve(emptyConfiguration());
  const [problem] = [...draft.problems, ...problems];
  if (problem) throw new Error(`The scenario's configuration is wrong: ${problem.cause}`);
  const names = Array.from({ length: nodes }, (_, i) => `node${i + 1}`);
  const world = new World({
    nodes: names,
    witnesses,
    ownsStore,
    configuration: admit(emptyConfiguration(), configuration, { seed: "founding", now: 0 }).configuration,
    random: new Random(play),
    traced: true,
  });
  try {
    perform(world, `boot ${names.join(" ")}; settle`);
    const bans = steps.map((step) => ({ from: playStep(world, step, play), never: step.never }));
    for (const { from, never } of bans) forbid(world, from, never);
    return { world };
  } catch (failure) {
    return { world, failure: failure as Error };
  }
}

/** Gives the place in the timeline where the step began. */
function playStep(world: World, { when, expect = [], notYet }: Step, play: number): number {
  const { timeline } = world;
  const words = when.replaceAll("#", String(play));
  world.note(`── ${words}`);
  const from = timeline.length;
  perform(world, words);

  let [read, found] = [from, 0];
  const hasAll = () => {
    for (; found < expect.length && read < timeline.length; read++) if (shows(timeline[read], expect[found])) found++;
    return found === expect.length;
  };
  if (!world.clock.run(PATIENCE_MS, hasAll))
    throw new Disappointment(`After "${words}", "${expect[found]}" never happens.`);
  forbid(world, from, notYet);
  return from;
}

function forbid({ timeline }: World, from: number, forbidden: readonly string[] = []): void {
  const line = timeline.slice(from).find((each) => forbidden.some((part) => shows(each, part)));
  if (line) throw new Disappointment(`"${line.what}" should not happen, but does at ${(line.at / 1000).toFixed(3)}.`);
}

/** A command in quotes is only being talked about, so it does not count as the thing itself. */
function shows({ what }: { what: string }, part: string): boolean {
  return !what.startsWith("──") && (part.includes('"') ? what : what.replace(/".*"/, "")).includes(part);
}
